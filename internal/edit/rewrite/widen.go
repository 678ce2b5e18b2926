package rewrite

import (
	"regexp"
	"slices"

	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// Widen computes some products, and declares some variables, in 64 bits. It fails unless it can for all, and no wider
// value then goes where its type could matter.
func (e Editor) Widen(all []source.Narrow) ([]patch.Edit, error) {
	var lists [][]patch.Edit
	for _, narrow := range all {
		f, at, err := e.functionAround(narrow.At)
		if err != nil {
			return nil, err
		}
		var edits []patch.Edit
		isSafe := false
		switch {
		case f.file.IsPython:
			edits, isSafe = f.widenInTriton(at, narrow.Varying)
		case narrow.IsType:
			edits, isSafe = f.widenVariable(at)
		default:
			edits, isSafe = f.widenProduct(at)
		}
		if !isSafe {
			return nil, errNotPlain
		}
		lists = append(lists, edits)
	}
	return patch.Merge(lists...)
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

func (f *function) widenProduct(at int) (_ []patch.Edit, isSafe bool) {
	left := f.termBefore(at)
	operand := left.from
	if left.count() == 0 || !f.is(left.from-1, "=", "+=", "(", "[", ",", "+", "<", "<=", ">", "return", "<<<", "&&", "||") {
		operand = at + 1
	}
	isPlain := f.is(at, "*") || (f.is(at, "<<") && operand < at)
	if !isPlain || !f.takesAnyWidth(at) || f.mayWrapOnPurpose([]int{at}) {
		return nil, false
	}
	return []patch.Edit{f.inserting(operand, "("+f.wideType(false)+")")}, true
}

func (f *function) widenVariable(at int) (_ []patch.Edit, isSafe bool) {
	written := span{at, at + 1}
	if f.is(at, "unsigned") && f.is(at+1, "int") {
		written.to++
	}
	name := written.to
	if !f.is(at, "int", "int32_t", "unsigned", "uint", "uint32_t", "auto") || !f.is(name+1, "=") {
		return nil, false
	}
	declaration := span{name, name + syntax.Find(f.tokens[name:], ";")}
	var uses []int
	for _, declarator := range f.items(declaration) {
		for i := declarator.from; i < len(f.tokens); i++ {
			if f.is(i, f.tokens[declarator.from].Text) && f.isName(i) {
				uses = append(uses, i)
			}
		}
	}
	isNarrowUse := func(use int) bool { return !f.takesAnyWidth(use) || f.is(use-1, "&", "~", "sizeof") }
	if uses == nil || slices.ContainsFunc(uses, isNarrowUse) || f.mayWrapOnPurpose(uses) {
		return nil, false
	}
	if f.is(at, "auto") {
		return nil, true
	}
	return []patch.Edit{f.replacing(written, f.wideType(!f.is(at, "int", "int32_t")))}, true
}

// takesIntegers matches what may stand before a bracket in which any integer's type will do.
var takesIntegers = regexp.MustCompile(`^(if|for|while|return|dim3|[mc]alloc|cudaM[a-zA-Z]+)$`)

// takesAnyWidth is false of a token in the arguments of a call, in braces or in a macro, where a type may pick an overload
// or a format.
func (f *function) takesAnyWidth(at int) bool {
	for bracket := f.parents[at]; bracket >= 0 && !f.is(bracket, "["); bracket = f.parents[bracket] {
		if f.is(bracket, "{") {
			return bracket == 0 || f.is(bracket-1, ")", "else", "do", ";", "{", "}", ":", "]") || f.tokens[bracket].Column == 0
		}
		isOfKernel := f.is(bracket-1, ">") && f.is(bracket-2, ">") && f.is(bracket-3, ">")
		isCall := bracket > 0 && (f.tokens[bracket-1].Kind == syntax.Word || f.is(bracket-1, ">", ")", "]"))
		if isCall && !isOfKernel && !takesIntegers.MatchString(f.tokens[bracket-1].Text) && !f.is(bracket-2, "dim3") {
			return false
		}
	}
	return true
}

// mayWrapOnPurpose reports whether the statements of some tokens mix a difference with unsigned values, as in
// threadIdx.x - 1. That gives -1 only by wrapping.
func (f *function) mayWrapOnPurpose(tokens []int) bool {
	var subtracts, isUnsigned bool
	for _, at := range tokens {
		statement := f.expressionAround(at)
		hasMinus := f.subtractsIn(statement)
		subtracts = subtracts || hasMinus
		for i := statement.from; i < statement.to; i++ {
			if hasMinus && f.is(i, "threadIdx", "blockIdx", "blockDim", "gridDim") {
				return true
			}
			if f.isName(i) && f.mayBeUnsigned(i) {
				v := f.variableAt(i)
				isUnsigned, subtracts = true, subtracts || (v != nil && f.subtractsIn(f.statement(v.declared)))
			}
		}
	}
	return subtracts && isUnsigned
}

// expressionAround is the innermost subscript around a token, or else its statement.
func (f *function) expressionAround(at int) span {
	for bracket := f.parents[at]; f.is(bracket, "(", "["); bracket = f.parents[bracket] {
		if f.is(bracket, "[") || f.is(bracket-1, "if", "for", "while") {
			return f.inside(bracket)
		}
	}
	return f.statement(at)
}

func (f *function) subtractsIn(s span) bool {
	return slices.ContainsFunc(f.of(s), func(t syntax.Token) bool { return t.Is("-") || t.Is("--") || t.Is("-=") })
}

func (f *function) mayBeUnsigned(at int) bool {
	if v := f.variableAt(at); v != nil {
		return !f.is(v.declared-1, "*") && !f.is(f.statement(v.declared).from, "float", "double") && !isPlainInt(f.specifiersOf(v))
	}
	return slices.Contains(f.unsignedParameters, f.tokens[at].Text)
}

func (f *function) widenInTriton(at int, varying source.Operand) (_ []patch.Edit, isSafe bool) {
	operand := f.termAfter(at)
	if varying == source.Left {
		operand = f.termBefore(at)
	}
	isWhole := varying == source.Right || !f.is(operand.from-1, "*", "/", "//", "%", "**")
	if varying == source.Neither || operand.count() == 0 || !isWhole || countWord(f.tokens, "tl") == 0 ||
		!f.staysAnOffset(at, map[string]bool{}) {
		return nil, false
	}
	_, end := f.file.Span(f.of(operand))
	return []patch.Edit{{File: f.file.Path, Start: end, End: end, Text: ".to(tl.int64)"}}, true
}

var takesOffsets = regexp.MustCompile(`^(load|store|atomic_\w+|multiple_of|max_contiguous)$`)

// staysAnOffset follows a value of Triton through variables. Triton refuses one whose type differs by branch or by turn
// of a loop, and block pointers take only 32 bits.
func (f *function) staysAnOffset(at int, followed map[string]bool) bool {
	for bracket := f.parents[at]; f.is(bracket, "(", "["); bracket = f.parents[bracket] {
		if f.is(bracket, "(") && bracket > 0 && f.tokens[bracket-1].Kind == syntax.Word && !f.is(bracket-1, "if", "and", "or") {
			isAccess := f.is(bracket-1, "load", "store")
			if isAccess || !takesOffsets.MatchString(f.tokens[bracket-1].Text) {
				return isAccess
			}
		}
	}
	start := f.statement(at).from
	name := f.tokens[start].Text
	switch {
	case f.is(start, "if", "elif"), followed[name]:
		return true
	case !f.is(start+1, "=", "+="):
		return false
	}
	followed[name] = true
	if isParameter := slices.Contains(f.parameters, name); isParameter && (f.is(start+1, "+=") || f.is(start+2, name)) {
		return !f.isMultiplied(name) // It is a pointer, and stays one.
	}
	for i := range f.tokens {
		switch {
		case !f.is(i, name) || !f.isName(i) || i == start:
		case f.is(i+1, "=") || f.is(start+1, "+=") || (!f.is(i+1, "+=") && !f.staysAnOffset(i, followed)):
			return false
		}
	}
	return true
}

func (f *function) isMultiplied(name string) bool {
	for i := range f.tokens {
		if f.is(i, name) && (f.is(i-1, "*", "<") || f.is(i+1, "*", "<", "//", "%")) {
			return true
		}
	}
	return false
}
