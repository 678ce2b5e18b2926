package app

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gpucfg/gpucfg/internal/artifact"
	"github.com/gpucfg/gpucfg/internal/spec"
)

// isUntrusted reports whether a value is a launch file's, and the user has not vouched for that.
func isUntrusted(asked spec.Spec, value spec.Value) bool {
	return value.Origin.File != "" && !asked.On("trust")
}

// discreet withholds an error that may quote a file which an untrusted value of key names.
func discreet(asked spec.Spec, key string, err error) error {
	value, _ := asked.Get(key)
	isNamedByFile := slices.ContainsFunc(asked.All(key), func(v spec.Value) bool { return isUntrusted(asked, v) })
	quotesNothing := err == nil || artifact.IsUnable(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
	if quotesNothing || !isNamedByFile || key == "args" && value.Text[0] != '@' {
		return err
	}
	return value.Errorf("what it names cannot be used; --trust shows the cause, which may quote that file")
}
