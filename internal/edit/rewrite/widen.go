package rewrite

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// Widen computes some products, and declares some variables, in 64 bits. It fails unless it can for all, and no wider
// value then goes where its type could matter.
func (e Editor) Widen(all []source.Narrow, kernel *source.Callee) ([]patch.Edit, error) {
	var lists [][]patch.Edit
	functions, places := map[*syntax.Function]*function{}, map[*syntax.Function][]source.Narrow{}
	for _, narrow := range all {
		f, at, err := e.functionAround(narrow.At)
		if err != nil {
			return nil, err
		}
		var edits []patch.Edit
		isPlain := false
		switch {
		case f.file.IsPython:
			edits, isPlain = f.widenInTriton(at, narrow.Varying)
		case narrow.IsType:
			edits, isPlain = f.widenVariable(at)
		default:
			edits, isPlain = f.widenProduct(at)
		}
		if !isPlain {
			return nil, errNotPlain
		}
		lists, functions[f.parsed], places[f.parsed] = append(lists, edits), f, append(places[f.parsed], narrow)
	}
	for parsed, f := range functions {
		if !f.keepsMeaningWider(places[parsed], e.onlyDefinition(kernel)) {
			return nil, errNotPlain
		}
	}
	return patch.Merge(lists...)
}

// onlyDefinition returns nil for a kernel that has none, or is overloaded.
func (e Editor) onlyDefinition(kernel *source.Callee) *syntax.Function {
	file, err := e.Project.Text(kernel.File)
	if err != nil {
		return nil
	}
	all := slices.DeleteFunc(slices.Clone(file.Functions), func(f *syntax.Function) bool { return f.Name != kernel.Name })
	if len(all) != 1 {
		return nil
	}
	return all[0]
}

// wideType needs no header that the file may lack.
func (f *function) wideType(isUnsigned bool) string {
	switch {
	case isUnsigned:
		return "size_t"
	case countWord(f.file.Tokens, "int64_t") > 0:
		return "int64_t"
	}
	return "long long"
}

func (f *function) widenProduct(at int) (_ []patch.Edit, isPlain bool) {
	left := f.termBefore(at)
	operand := left.from
	if left.count() == 0 || !f.is(left.from-1, "=", "+=", "(", "[", ",", "+", "<", "<=", "return", "<<<", "&&", "||") {
		operand = at + 1
	}
	if !f.is(at, "*") && (!f.is(at, "<<") || operand > at) {
		return nil, false
	}
	return []patch.Edit{f.inserting(operand, "("+f.wideType(false)+")")}, true
}

func (f *function) widenVariable(at int) (_ []patch.Edit, isPlain bool) {
	written := span{at, at + 1}
	if f.is(at, "unsigned") && f.is(at+1, "int") {
		written.to++
	}
	name := written.to
	if !f.is(at, "int", "int32_t", "unsigned", "uint", "uint32_t", "auto") || !f.is(name+1, "=") {
		return nil, false
	}
	if f.is(at, "auto") {
		return nil, true
	}
	return []patch.Edit{f.replacing(written, f.wideType(!f.is(at, "int", "int32_t")))}, true
}

func (f *function) widenInTriton(at int, varying source.Operand) (_ []patch.Edit, isPlain bool) {
	operand := f.termAfter(at)
	if varying == source.Left {
		operand = f.termBefore(at)
	}
	isWhole := varying != source.Left || !f.is(operand.from-1, "*", "/", "//", "%", "**")
	if !f.is(at, "*") || operand.count() == 0 || !isWhole || f.is(operand.to, "**") || countWord(f.tokens, "tl") == 0 {
		return nil, false
	}
	if varying == source.Neither { // It may be a constexpr, which has no methods.
		return []patch.Edit{f.replacing(operand, "tl.cast("+f.text(operand)+", tl.int64)")}, true
	}
	_, end := f.file.Span(f.of(operand))
	return []patch.Edit{{File: f.file.Path, Start: end, End: end, Text: ".to(tl.int64)"}}, true
}
