package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// A widened value equals the old one wherever that did not overflow, unless the code relies on its type. So it may go
// only to the uses that are listed here: arithmetic, comparisons, subscripts, offsets of pointers, and sizes.

// operand is what matters of a value to a widening.
type operand struct {
	// isWidened says that it has 64 bits only after the edit, and isLong that it had them before.
	isWidened, isLong, isPointer bool
	// isInteger says that its type is known to be one, and pointsToSigned that it points to signed integers.
	isInteger, pointsToSigned bool
	// mayBeUnsigned and mayBeNegative are of its type before the edit, and of its exact value.
	mayBeUnsigned, mayBeNegative bool
	// mayHaveWrapped says that it may be a negative number that is held in 32 unsigned bits.
	mayHaveWrapped bool
	// mayBeHash says that it has a factor which is written as unsigned, or is very large.
	mayBeHash, isLarge bool
	// isNamedConstant says that it is taken for a positive factor, but may be a negative term.
	isNamedConstant bool
	// isOfProgram says that it is a tensor of Triton whatever the arguments are.
	isOfProgram bool
}

var (
	unknownOperand = operand{mayBeUnsigned: true, mayBeNegative: true, mayBeHash: true}
	// unknownData may also be a difference or a marker, such as 0xFFFFFFFF.
	unknownData = operand{mayBeUnsigned: true, mayBeNegative: true, mayBeHash: true, mayHaveWrapped: true}
)

// either is a value that may be one of two, or is computed from them.
func either(a, b operand) operand {
	v := operand{
		isLong: a.isLong || b.isLong, isInteger: a.isInteger && b.isInteger, isOfProgram: a.isOfProgram || b.isOfProgram,
		mayBeUnsigned: a.mayBeUnsigned || b.mayBeUnsigned, mayBeNegative: a.mayBeNegative || b.mayBeNegative,
		mayBeHash: a.mayBeHash || b.mayBeHash,
	}
	v.mayHaveWrapped = a.mayHaveWrapped || b.mayHaveWrapped || (v.mayBeUnsigned && v.mayBeNegative && !v.isLong)
	return v
}

// keepsValueWider is false of what a variable of 32 bits could take for a negative number.
func (v operand) keepsValueWider() bool { return !v.mayHaveWrapped && (v.isWidened || !v.mayBeHash) }

// flow follows the widened values through one function.
type flow struct {
	*function
	narrow map[diag.Position]source.Narrow
	// launched is the kernel that the function may pass them to, or nil.
	launched *syntax.Function
	scopes   []map[string]operand
	settings map[string]changes
	// visits counts the uses of each name, and widened lists the variables that get wider.
	visits   map[string]int
	widened  []string
	reached  map[diag.Position]bool
	isUnsafe bool
}

// keepsMeaningWider reports whether all of some places can be widened together.
func (f *function) keepsMeaningWider(places []source.Narrow, launched *syntax.Function) bool {
	body, err := f.parsed.Body()
	if err != nil {
		return false
	}
	w := &flow{
		function: f, launched: launched, narrow: map[diag.Position]source.Narrow{}, scopes: []map[string]operand{{}},
		settings: settingsIn(body), visits: map[string]int{}, reached: map[diag.Position]bool{},
	}
	for _, place := range places {
		w.narrow[place.At] = place
	}
	for _, parameter := range f.parsed.Signature().Parameters {
		w.scopes[0][parameter.Name] = w.ofType(parameter.Type)
	}
	// With a pointer that is cast from an integer, a parameter in its address may be an integer too.
	if f.file.IsPython && countWord(f.tokens, "pointer_type") == 0 {
		w.findPointers(body)
	}
	w.value(body)
	return !w.isUnsafe && len(w.reached) == len(w.narrow) && !slices.ContainsFunc(w.widened, w.hasUnvisitedUse)
}

// changes are the assignments to a name, apart from its declaration.
type changes struct {
	count int
	// mayFall says that one does more than add a step.
	mayFall bool
}

func settingsIn(body *syntax.Node) map[string]changes {
	all := map[string]changes{}
	var visit func(*syntax.Node) bool
	visit = func(n *syntax.Node) bool {
		if n.Kind == syntax.Lambda {
			inner, _ := n.Function.Body() // What does not parse has unvisited uses.
			inner.Walk(visit)
		}
		if n.Kind == syntax.Assign || n.Kind == syntax.Each || (n.Kind == syntax.Unary && n.Text == "&") {
			n.Kids[0].Walk(func(target *syntax.Node) bool {
				if old := all[target.Text]; target.Kind == syntax.Name {
					all[target.Text] = changes{old.count + 1, old.mayFall || n.Text != "+" || !isStep(n.Kids[1])}
				}
				return target.Kind == syntax.Tuple
			})
		}
		return true
	}
	body.Walk(visit)
	return all
}

// isStep is true of what cannot be negative by its spelling: a product of numerals, constants and the launch's sizes.
func isStep(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Binary:
		return n.Text == "*" && isStep(n.Kids[0]) && isStep(n.Kids[1])
	case syntax.Member:
		return builtIns.MatchString(n.Kids[0].Text)
	}
	return n.Kind == syntax.Number || (n.Kind == syntax.Name && constantNames.MatchString(n.Text))
}

// hasUnvisitedUse looks for a name in code that did not parse, or that an #if leaves out.
func (w *flow) hasUnvisitedUse(name string) bool {
	all, first := w.file.Tokens, w.tokens[0]
	start := slices.IndexFunc(all, func(t syntax.Token) bool { return t.Line == first.Line && t.Column == first.Column })
	if start < 1 || !all[start-1].Is("{") {
		return true
	}
	count := 0
	for i, depth := start, 0; i < len(all) && depth >= 0; i++ {
		switch {
		case all[i].Is("{"):
			depth++
		case all[i].Is("}"):
			depth--
		case all[i].Is(name) && !all[i-1].Is(".") && !all[i-1].Is("->"):
			count++
		}
	}
	return count > w.visits[name]
}

func (w *flow) require(holds bool) { w.isUnsafe = w.isUnsafe || !holds }

var (
	signedTypes   = regexp.MustCompile(`^(int|int32_t|short|int16_t|int8_t)$`)
	unsignedTypes = regexp.MustCompile(`^(unsigned( short| char)?|uint|uint(8|16|32)_t)$`)
	longTypes     = regexp.MustCompile(`^((unsigned )?long|u?int64_t|s?size_t|ptrdiff_t)$`)
	constantNames = regexp.MustCompile(`^(k[A-Z]\w*|[A-Z][A-Z0-9_]+|warpSize)$`)
	builtIns      = regexp.MustCompile(`^(threadIdx|blockIdx|blockDim|gridDim)$`)
	givesSize     = regexp.MustCompile(`^(size|stride|numel)$`)
	takesSizes    = regexp.MustCompile(`^(dim3|[mc]alloc|cudaMalloc(Host|Managed|Async)?|cudaMem(cpy|set)(Async)?)$`)
)

func (w *flow) ofType(t *syntax.Type) operand {
	switch {
	case w.file.IsPython:
		return operand{}
	case t == nil:
	case t.IsPointer || t.IsArray:
		name := t.Name.LastName()
		return operand{isPointer: true, pointsToSigned: signedTypes.MatchString(name) || longTypes.MatchString(name)}
	case signedTypes.MatchString(t.Name.LastName()):
		return operand{isInteger: true, mayBeNegative: true}
	case unsignedTypes.MatchString(t.Name.LastName()):
		return operand{isInteger: true, mayBeUnsigned: true, mayBeHash: true}
	case longTypes.MatchString(t.Name.LastName()):
		return operand{isInteger: true, isLong: true}
	}
	return unknownOperand
}

// plain takes code to which no widened value may go, and joins its values.
func (w *flow) plain(nodes ...*syntax.Node) operand {
	all := operand{isInteger: true}
	for _, n := range nodes {
		v := w.value(n)
		w.require(!v.isWidened)
		all = either(all, v)
	}
	all.isOfProgram = false
	return all
}

// orPython is a value of C++, whose doubts Triton's signed integers do not share.
func (w *flow) orPython(v operand) operand {
	if w.file.IsPython {
		return operand{}
	}
	return v
}

// exact takes values that may be widened, and go to a size or an address.
func (w *flow) exact(nodes ...*syntax.Node) {
	for _, n := range nodes {
		w.value(n)
	}
}

func (w *flow) value(n *syntax.Node) operand {
	if n == nil {
		return operand{}
	}
	switch n.Kind {
	case syntax.Name:
		return w.named(n.Text)
	case syntax.Number:
		return numeral(n.Text)
	case syntax.Member:
		if builtIns.MatchString(n.Kids[0].Text) {
			return operand{isInteger: true, mayBeUnsigned: true}
		}
		w.plain(n.Kids...)
		return w.orPython(unknownOperand)
	case syntax.Choice:
		w.exact(n.Kids[0])
		return w.plain(n.Kids[1:]...)
	case syntax.Index:
		return w.item(n)
	case syntax.Binary:
		return w.operation(n, w.value(n.Kids[0]), w.value(n.Kids[1]))
	case syntax.Unary:
		if n.Text == "*" {
			w.exact(n.Kids...)
			return unknownData
		}
		return either(w.plain(n.Kids...), operand{mayBeNegative: true})
	case syntax.Cast:
		return w.converted(w.value(n.Kids[0]), w.ofType(n.Type))
	case syntax.SizeOf:
		w.plain(n.Kids...)
		return operand{isInteger: true, isLong: true}
	case syntax.Declare:
		w.declare(n)
		return operand{}
	case syntax.Assign:
		return w.assign(n)
	case syntax.Call:
		return w.call(n)
	case syntax.Chevron:
		w.launch(n)
		return operand{}
	case syntax.Lambda:
		body, _ := n.Function.Body() // What does not parse has unvisited uses.
		w.plain(append(slices.Clip(n.Function.Captures), body)...)
	case syntax.Block, syntax.Sequence, syntax.If, syntax.Loop:
		if n.Kind == syntax.Block && !w.file.IsPython {
			w.scopes = append(w.scopes, map[string]operand{})
			defer func() { w.scopes = w.scopes[:len(w.scopes)-1] }()
		}
		w.exact(n.Kids...)
		return operand{}
	}
	w.plain(n.Kids...)
	return w.orPython(unknownData)
}

func (w *flow) named(name string) operand {
	w.visits[name]++
	for _, scope := range slices.Backward(w.scopes) {
		if v, isDeclared := scope[name]; isDeclared {
			return v
		}
	}
	v := w.orPython(unknownOperand)
	v.isNamedConstant = constantNames.MatchString(name)
	v.mayBeNegative = v.mayBeNegative && !v.isNamedConstant
	return v
}

func numeral(text string) operand {
	const largestFactor = 1 << 24
	digits := strings.TrimRight(strings.ToLower(text), "ul")
	suffix := strings.ToLower(text[len(digits):])
	size, err := strconv.ParseUint(digits, 0, 64)
	isUnsigned := strings.Contains(suffix, "u")
	return operand{
		isInteger: err == nil, isLong: strings.Contains(suffix, "l"), mayBeUnsigned: isUnsigned, mayBeHash: isUnsigned,
		isLarge: err != nil || size > largestFactor, // A float is no part of an index either.
	}
}

func (w *flow) item(n *syntax.Node) operand {
	if w.file.IsPython {
		w.plain(n.Kids[1:]...)
		return w.value(n.Kids[0]) // as in rows[:, None]
	}
	// A class may have a subscript for each width.
	array, index := w.value(n.Kids[0]), w.value(n.Kids[len(n.Kids)-1])
	w.require(len(n.Kids) == 2 && (!index.isWidened || array.isPointer || n.Kids[0].Kind != syntax.Name))
	if array.pointsToSigned {
		return operand{isInteger: true, mayBeNegative: true}
	}
	return unknownData
}

func (w *flow) operation(n *syntax.Node, a, b operand) operand {
	place, isNarrow := w.narrow[n.At]
	if isNarrow {
		w.reached[n.At] = true
		hasMethods := map[source.Operand]bool{source.Neither: true, source.Left: a.isOfProgram, source.Right: b.isOfProgram}
		w.require(!w.file.IsPython || hasMethods[place.Varying])
	}
	mayLower := n.Text == "-" || (n.Text == "+" && (a.isNamedConstant || b.isNamedConstant))
	v := either(either(a, b), operand{isInteger: true, mayBeNegative: mayLower})
	v.isWidened = a.isWidened || b.isWidened || isNarrow
	isPointer := (a.isPointer != b.isPointer) && (n.Text == "+" || n.Text == "-")
	isComparison := slices.Contains([]string{"<", "<=", ">", ">=", "==", "!="}, n.Text)
	// A negative number means another in unsigned bits, wherever more than its low bits count.
	changesSign := v.mayBeUnsigned && ((a.isWidened && a.mayBeNegative) || (b.isWidened && b.mayBeNegative))
	switch {
	case isPointer:
		return operand{isPointer: true, pointsToSigned: a.pointsToSigned || b.pointsToSigned}
	case !v.isWidened:
		return v
	case isComparison:
		w.require(!changesSign && !a.mayHaveWrapped && !b.mayHaveWrapped)
		return operand{isInteger: true}
	case n.Text == "/" || n.Text == "//" || n.Text == "%":
		w.require(!changesSign && (n.Text != "%" || !a.mayBeHash))
	default:
		w.require(n.Text == "+" || n.Text == "-" || n.Text == "*" || isNarrow)
	}
	w.require(!a.mayHaveWrapped && !b.mayHaveWrapped && !a.isLarge && !b.isLarge)
	v.isWidened, v.mayHaveWrapped = !v.isLong, false
	return v
}

// converted is a value in a variable or a cast whose type stays.
func (w *flow) converted(v, to operand) operand {
	changesSign := to.isLong && v.mayBeUnsigned && v.mayBeNegative
	w.require(!v.isWidened || to.isPointer || (to.isInteger && !changesSign))
	to.mayBeNegative, to.isLarge = v.mayBeNegative, v.isLarge
	to.mayHaveWrapped = to.mayBeUnsigned && v.mayBeNegative
	return to
}

func (w *flow) declare(n *syntax.Node) {
	w.visits[n.Text]++
	v, declared := unknownOperand, w.ofType(n.Type)
	if len(n.Kids) > 0 {
		v = w.initial(n)
	}
	isNarrow := false
	if n.Type != nil && n.Type.Name != nil {
		_, isNarrow = w.narrow[n.Type.Name.At]
		w.require(!n.Type.IsReference || !v.isWidened)
		w.plain(n.Type.Lengths...)
	}
	if isNarrow {
		w.reached[n.Type.Name.At] = true
	}
	switch {
	case n.Type != nil && n.Type.Name.LastName() == "auto" && !declared.isPointer:
		declared = v
	case isNarrow:
		w.require(declared.isInteger && !n.Type.IsReference && v.keepsValueWider() && len(n.Kids) > 0)
		declared.isWidened, declared.mayBeNegative = true, v.mayBeNegative
	default:
		declared = w.converted(v, declared)
	}
	if w.settings[n.Text].mayFall && !declared.isPointer {
		declared.mayBeNegative, declared.mayHaveWrapped = true, declared.mayBeUnsigned && !declared.isWidened
	}
	w.set(n.Text, declared)
}

func (w *flow) initial(n *syntax.Node) operand {
	value := n.Kids[0]
	switch {
	case n.Type == nil || n.Type.Name.LastName() != "dim3":
		return w.value(value)
	case value.Kind == syntax.Tuple && value.Text == "(":
		w.exact(value.Kids...)
	default:
		w.exact(value)
	}
	return operand{}
}

func (w *flow) set(name string, v operand) {
	w.scopes[len(w.scopes)-1][name] = v
	if v.isWidened {
		w.widened = append(w.widened, name)
	}
}

func (w *flow) assign(n *syntax.Node) operand {
	target, v := w.value(n.Kids[0]), w.value(n.Kids[1])
	if n.Text != "" {
		v = w.operation(n, target, v)
	}
	switch name := n.Kids[0]; {
	case w.file.IsPython && name.Kind == syntax.Name:
		// Triton refuses a variable whose type differs by branch or by turn of a loop.
		isOnce := w.settings[name.Text].count == 1 && !slices.Contains(w.parameters, name.Text)
		w.require(!v.isWidened || isOnce)
		v.isOfProgram = v.isOfProgram && isOnce
		w.set(name.Text, v)
	case target.isWidened:
		w.require(v.keepsValueWider() && name.Kind == syntax.Name)
	default:
		w.converted(v, target)
	}
	return target
}

func (w *flow) call(n *syntax.Node) operand {
	callee, arguments := n.Kids[0], n.Kids[1:]
	switch written := callee.String(); {
	case written == "tl.program_id":
		return operand{isOfProgram: true}
	case isAccess(n):
		w.exact(arguments[0])
		w.plain(arguments[1:]...)
		return operand{}
	case callee.LastName() == "min" || callee.LastName() == "max":
		w.plain(callee)
		return w.plain(arguments...)
	case givesSize.MatchString(callee.LastName()):
		w.plain(n.Kids...)
		return w.orPython(unknownOperand)
	case takesSizes.MatchString(written) && !w.file.IsPython:
		w.exact(arguments...)
		return unknownOperand
	}
	w.plain(n.Kids...)
	return w.orPython(unknownData)
}

// launch lets a widened value go only to a parameter whose type is not deduced from it.
func (w *flow) launch(n *syntax.Node) {
	w.plain(n.Kids[0])
	w.exact(n.Kids[1].Kids...)
	var parameters []syntax.Parameter
	if w.launched != nil && w.launched.Name == n.Kids[0].LastName() {
		parameters = w.launched.Signature().Parameters
	}
	for i, argument := range n.Kids[2].Kids {
		if i < len(parameters) {
			w.converted(w.value(argument), w.ofType(parameters[i].Type))
		} else {
			w.plain(argument)
		}
	}
}

// isAccess is true of a load, a store or an atomic of Triton.
func isAccess(n *syntax.Node) bool {
	if n.Kind != syntax.Call || len(n.Kids) < 2 {
		return false
	}
	name := n.Kids[0].String()
	return name == "tl.load" || name == "tl.store" || strings.HasPrefix(name, "tl.atomic_")
}

// findPointers marks each parameter of a Triton kernel that is the only one among the terms of some address.
func (w *flow) findPointers(body *syntax.Node) {
	values := map[string][]*syntax.Node{}
	body.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Assign && (n.Text == "" || n.Text == "+") {
			values[n.Kids[0].Text] = append(values[n.Kids[0].Text], n.Kids[1])
		}
		return true
	})
	body.Walk(func(access *syntax.Node) bool {
		if !isAccess(access) {
			return true
		}
		var terms []string
		var visit func(*syntax.Node) bool
		visit = func(n *syntax.Node) bool {
			if n.Kind == syntax.Name && !slices.Contains(terms, n.Text) {
				terms = append(terms, n.Text)
				for _, value := range values[n.Text] {
					value.Walk(visit)
				}
			}
			return n.Kind == syntax.Index || (n.Kind == syntax.Binary && n.Text == "+")
		}
		access.Kids[1].Walk(visit)
		if terms = slices.DeleteFunc(terms, func(name string) bool { return !slices.Contains(w.parameters, name) }); len(terms) == 1 {
			w.scopes[0][terms[0]] = operand{isPointer: true}
		}
		return true
	})
}
