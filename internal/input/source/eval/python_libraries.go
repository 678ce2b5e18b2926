package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func isPureInPython(builtIn string) bool {
	return slices.Contains([]string{
		"abs", "all", "any", "bool", "dict", "enumerate", "filter", "float", "getattr", "hasattr", "int", "isinstance",
		"len", "list", "map", "max", "min", "print", "range", "repr", "reversed", "set", "sorted", "str", "sum", "tuple",
		"type", "zip",
	}, builtIn)
}

func isPureMethodOfPython(method string) bool {
	return isSize(method) || slices.Contains([]string{
		"copy", "count", "format", "get", "index", "items", "keys", "values", // of containers and strings
		"debug", "info", "warning", "error", // of loggers
		"stride", "view", "reshape", // of tensors
	}, method)
}

func effectsInPython(file *syntax.File, callee *node, isDiscarded bool) callEffects {
	name, isMethod := callee.LastName(), callee.Kind == syntax.Member
	isImportedLibrary := slices.ContainsFunc(file.Declared[rootOf(callee).Text], func(d *syntax.Declaration) bool {
		return d.Imported != nil && isLibrary(d.Imported.Module)
	})
	// The few functions of these libraries that change a list, such as shuffle, return nothing.
	isForResult := isImportedLibrary && !isDiscarded
	isQuery := isMethod && isPureMethodOfPython(name)
	isBuiltIn := !isMethod && isPureInPython(name) && file.Declared[name] == nil
	if isForResult || isQuery || isBuiltIn {
		return callEffects{undeclared: reads, isLibrary: true, keepsReceiver: true}
	}
	return callEffects{undeclared: copies}
}
