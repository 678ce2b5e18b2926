package rewrite

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// readsOption reports whether a value is a number that is read from text, as atoi(argv[1]) is.
func (f *function) readsOption(value span) bool {
	name := value.from
	if f.is(name, "std") {
		name += 2
	}
	return f.is(name, "atoi", "atol", "stoi", "strtol") && f.isCall(span{name, value.to})
}

func (f *function) isCall(value span) bool {
	return f.is(value.from+1, "(") && f.inside(value.from+1).to == value.to-1
}

// defaultOf narrows a value to what it is when no option is given: the other arm of a ?: that reads one, or the
// argument that a helper hands back. It leaves any other value whole.
func (f *function) defaultOf(value span) span {
	if slices.ContainsFunc(f.of(value), isAssignment) {
		return value
	}
	question, colon := value.from+syntax.Find(f.of(value), "?"), value.from+syntax.Find(f.of(value), ":")
	if value.from < question && question < colon {
		then, otherwise := span{question + 1, colon}, span{colon + 1, value.to}
		switch {
		case f.readsOption(then):
			return otherwise
		case f.readsOption(otherwise):
			return then
		}
	}
	if !f.isCall(value) {
		return value
	}
	helpers := f.file.Declared[f.tokens[value.from].Text]
	if len(helpers) != 1 || helpers[0].Function == nil {
		return value
	}
	helper, arguments := helpers[0].Function, f.items(f.inside(value.from+1))
	for i, parameter := range helper.Signature().Parameters {
		if i < len(arguments) && newFunction(f.file, helper.Tokens).onlyHandsBack(parameter.Name) {
			return arguments[i]
		}
	}
	return value
}

// onlyHandsBack reports whether a function returns a parameter, and otherwise does no more than replace it.
func (f *function) onlyHandsBack(name string) (isReturned bool) {
	for at := range f.tokens {
		if !f.tokens[at].Is(name) || !f.isName(at) {
			continue
		}
		statement := f.statement(at)
		isPlainReturn := f.is(statement.from, "return") && !slices.ContainsFunc(f.of(statement), isAssignment)
		isArm := isPlainReturn && f.is(at-1, "?", ":") && !statement.has(f.parents[at])
		isResult := (f.is(at-1, "return") || isArm) && f.is(at+1, ";", ":")
		isScanned := f.is(at-1, "&") && f.is(f.parents[at]-1, "scanf", "fscanf", "sscanf")
		if !isResult && !isScanned && !f.is(at+1, "=") {
			return false
		}
		isReturned = isReturned || isResult
	}
	return isReturned
}
