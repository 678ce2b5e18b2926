// Package diag holds findings, fixes, notes and errors as data, and the names that scripts match on.
// Words are made from them last, and never read back.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Position is a place in a file. It is empty for what no file gave.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// Where returns "file:line:column", or as much of it as is known.
func (p Position) Where() string {
	text := p.File
	for _, number := range []int{p.Line, p.Column} {
		if number > 0 {
			text += ":" + strconv.Itoa(number)
		}
	}
	return text
}

// WholeLine is the position without its column.
func (p Position) WholeLine() Position { return Position{File: p.File, Line: p.Line} }

// Origin is where a value was given. The zero Origin is a flag.
type Origin struct {
	Position
	// Setting names the environment variable or config file that gave a default.
	Setting string
	// IsField says that a caller of pkg/ gave it.
	IsField bool
}

// IsFile reports whether a launch file or a profile gave the value.
func (o Origin) IsFile() bool { return o.File != "" }

// IsSetting reports whether the value is only a default.
func (o Origin) IsSetting() bool { return o.Setting != "" }

// Error is a fault in the input, with the place to mend it.
type Error struct {
	Origin
	// Key is the flag, without its dashes, that the fault is about. It is empty for a whole launch or file.
	Key   string
	Cause error
}

func (e *Error) Error() string {
	switch {
	case e.Key == "" || e.IsFile():
		return e.Where() + ": " + e.WithoutPlace()
	case e.IsSetting():
		return fmt.Sprintf("%s (from %s): %v", e.Key, e.Setting, e.Cause)
	case e.IsField:
		return fmt.Sprintf("%s: %v", e.Key, e.Cause)
	default:
		return fmt.Sprintf("--%s: %v", e.Key, e.Cause)
	}
}

func (e *Error) Unwrap() error { return e.Cause }

// FileKey is a flag's name as launch files write it.
func FileKey(key string) string {
	if key == "var" {
		return "vars"
	}
	return strings.ReplaceAll(key, "-", "_")
}

// At gives a position to an error that does not yet say where to mend it.
func At(position Position, err error) error {
	if _, isLocated := errors.AsType[*Error](err); err == nil || isLocated || position.File == "" {
		return err
	}
	return &Error{Origin: Origin{Position: position}, Cause: err}
}

// JoinDistinct joins errors, leaving out repeats such as a bad default causes.
func JoinDistinct(errs ...error) error {
	const mostShown = 50
	var kept []error
	for _, err := range errs {
		isRepeat := func(other error) bool { return other.Error() == err.Error() }
		if err != nil && len(kept) < mostShown && !slices.ContainsFunc(kept, isRepeat) {
			kept = append(kept, err)
		}
	}
	return errors.Join(kept...)
}

type unableError struct{ error }

func (e unableError) Unwrap() error { return e.error }

// Unable marks err as work that could not be done, as against bad input.
func Unable(err error) error { return unableError{err} }

// IsUnable reports whether Unable marked err.
func IsUnable(err error) bool { return errors.As(err, new(unableError)) }

// WithoutPlace words a fault in a file for a reader who knows where it is.
func (e *Error) WithoutPlace() string {
	if e.Key == "" {
		return e.Cause.Error()
	}
	return fmt.Sprintf("%s: %v", FileKey(e.Key), e.Cause)
}
