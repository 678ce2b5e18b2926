package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// launchCall is the evaluated operands of a launch. A figure that is nil is not known.
type launchCall struct {
	at                       diag.Position
	form                     source.Form
	kernel                   value
	written                  *node
	grid, block, smem        value
	cluster                  []value
	arguments                []argument
	isCooperative, isOptedIn bool
	hasOpenAttribute         bool
	// meta has the arguments and the options of a Triton kernel, by name.
	meta *object
	// isTile reports whether a divisor is the elements that one block covers. If it is nil, the block's sides decide.
	isTile func(unit expr) bool
}

// found is a launch with its site. Until the run ends, its formulas name inputs by their keys.
type found struct {
	source.Place
	source.Launch
	file *syntax.File
	// path is the conditions under which it happens, and choices those by which it was split from its siblings.
	path, choices []expr
	// shapeOwner is the function that computes its grid and block. isCall says that this was inlined into a caller.
	shapeOwner *syntax.Function
	isCall     bool
	// forwards is what the root only forwards to it, and through lists the forwarding functions that were inlined.
	forwards forwarding
	through  []siteKey
	// inlined has the function that each of its Callers calls.
	inlined []*syntax.Function
}

// forwarding is how much of a launch a function takes unchanged from its parameters. A later value includes an earlier.
type forwarding uint8

const (
	forwardsShape forwarding = iota + 1
	forwardsKernelAndShape
)

// siteKey is a launch, or a call of a wrapper, within one function.
type siteKey struct {
	function *syntax.Function
	at       diag.Position
}

// outcome is what the run of one function found.
type outcome struct {
	found  []*found
	optIns []optIn
	// unfollowed counts how often each function with a role was named, but not inlined.
	unfollowed map[string]int
	role       role
	failure    error
}

// countUnfollowed counts a use of a function whose arguments are not seen. A call that is then inlined subtracts it again.
// Uses inside inlined functions do not count, as each of those is run as a root too.
func (r *run) countUnfollowed(name string, times int) {
	if r.summaries.names[name] && (r.isInRoot() || r.frame.function == nil) {
		r.unfollowed[name] += times
	}
}

func kernelName(kernel value, written *node) string {
	switch kernel := kernel.(type) {
	case *callable:
		return kernel.name
	case *either:
		return kernelName(kernel.then, written)
	case *object:
		if name, isNamed := kernel.members[rawKernelName].(text); isNamed && name != "" {
			return string(name)
		}
		if kernel.kind != source.Count && formula.IsName(lastPart(kernel.text)) && written.LastName() == "" {
			return lastPart(kernel.text)
		}
	}
	for written != nil && written.LastName() == "" && len(written.Kids) > 0 {
		written = written.Kids[len(written.Kids)-1] // through casts, & and HIP_KERNEL_NAME
	}
	return cmp.Or(written.LastName(), "kernel")
}

func lastPart(qualified string) string { return qualified[strings.LastIndexByte(qualified, ':')+1:] }

func (r *run) record(s launchCall) {
	defer r.passToKernel(s.arguments)
	if r.frame.helpers > 0 || !r.hasFuel() {
		return
	}
	f := r.placed(s)
	if f == nil {
		return
	}
	l := &f.Launch
	grid, block := r.sides(s.grid), r.sides(s.block)
	for axis := range grid {
		l.Grid[axis], l.Block[axis] = r.figure(grid[axis]), r.figure(block[axis])
	}
	if !r.traits().isTyped && hasFraction(s.grid) {
		l.Grid, l.Obstacle = [3]expr{}, "a side is a float, as / gives, and a launch needs integers; use //"
	}
	for _, side := range s.cluster {
		l.Cluster = append(l.Cluster, r.figure(side))
	}
	l.DynamicSmem, l.IsCooperative, l.IsRuledOut = r.figure(s.smem), s.isCooperative, r.state.reach == ruledOut
	l.When, l.HasOpenAttribute = one, s.hasOpenAttribute
	for _, step := range r.state.path {
		f.path = append(f.path, conjuncts(step.holds)...)
	}
	kernel := r.describeKernel(l, s)
	l.Kernel.IsOptInDoubtful, l.Kernel.MayBeNonPortable = true, l.Cluster != nil && r.mayAllowLargeClusters()
	if bytes := r.coveringOptIn(s.kernel, l.DynamicSmem); bytes != nil {
		l.Kernel.OptsIn = true
		l.Kernel.OptIn, _ = bytes.Small()
		l.Kernel.IsOptInDoubtful = l.Kernel.OptIn == 0 && (l.DynamicSmem == nil || !bytes.Same(l.DynamicSmem))
	}
	for _, a := range s.arguments {
		if a.isSpread {
			break
		}
		l.Arguments = append(l.Arguments, r.argumentOf(a.value))
	}
	if r.summaries.depth == ForAdvice {
		cpp{r}.describeCall(l, s, kernel)
	} else if r.isWorthReading(f) {
		r.findHazards(l, s, kernel)
	}
	if kernel == nil || !strides(kernel) {
		l.Floors = floorsOf(grid, l, s.isTile)
	}
	if !f.isCall {
		f.forwards = r.forwardingOf(s)
	}
	r.found = append(r.found, f)
}

// mayAllowLargeClusters does not follow the attribute to its kernel. Python's libraries set it themselves.
func (r *run) mayAllowLargeClusters() bool {
	isNamed := func(word string) bool { return r.project.MentionsAnywhere(r.frame.file, word) }
	return r.frame.file.IsPython ||
		isNamed("cudaFuncAttributeNonPortableClusterSizeAllowed") || isNamed("CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED")
}

// hasFraction looks for the result of a true division in a grid.
func hasFraction(grid value) bool {
	if sides, isTuple := grid.(*tuple); isTuple {
		return slices.ContainsFunc(sides.items, hasFraction)
	}
	n, _ := grid.(number)
	return n.over != nil && !n.over.Same(one)
}

func (r *run) figure(v value) expr {
	if v == nil {
		return nil
	}
	return r.integer(v).of
}

func (r *run) argumentOf(v value) expr {
	n, isNumber := v.(number)
	o, isObject := v.(*object)
	isInteger := isNumber && n.over == nil
	if isObject {
		isUsedAsNumber := o.class == anything && r.inputs[o.key] != nil
		isInteger = o.class == integer || isUsedAsNumber
	}
	if isInteger {
		return r.integer(v).of
	}
	return nil
}

// placed finds a launch's site: the outermost call of a wrapper, or else the launch itself. It returns nil for one
// in an inlined call that is never reached.
func (r *run) placed(s launchCall) *found {
	f := &found{Place: source.Place{Position: s.at, Form: s.form, Lines: r.frame.lines}}
	at := r.frame.owner()
	for at.parent != nil && r.summaries.forwardings[siteKey{at.function, f.Position}] == forwardsKernelAndShape {
		f.through = append(f.through, siteKey{at.function, f.Position})
		f.Position, f.Form, f.Lines = at.call, source.Wrapper, at.parent.lines
		at = at.parent.owner()
	}
	f.Function, f.file = at.function.Name, at.file
	for at.parent != nil && r.summaries.forwardings[siteKey{at.function, f.Position}] == forwardsShape {
		f.through, f.Caller = append(f.through, siteKey{at.function, f.Position}), at.call
		at = at.parent.owner()
	}
	f.shapeOwner, f.isCall = at.function, at.parent != nil
	if f.isCall {
		f.Caller = at.call
	}
	for caller := r.frame.owner(); caller.parent != nil; caller = caller.parent.owner() {
		f.Callers, f.inlined = append(f.Callers, caller.call), append(f.inlined, caller.function)
	}
	if f.Caller.Line > 0 && r.state.reach != live {
		return nil
	}
	if f.Position.Line < f.Lines[0] || f.Position.Line > f.Lines[1] {
		f.Lines = [2]int{f.Position.Line, f.Position.Line}
	}
	return f
}

func (r *run) forwardingOf(s launchCall) forwarding {
	isParameter := func(v value) bool {
		if t, isTuple := v.(*tuple); isTuple && len(t.items) > 0 && !r.traits().hasSequences {
			v = t.items[0]
		}
		if n, isNumber := v.(number); isNumber {
			in := r.inputs[n.of.Variable()]
			return in != nil && in.isParameter
		}
		o, isObject := v.(*object)
		return isObject && o.isParameter
	}
	isWhole := func(v value) bool { return isParameter(v) && r.sides(v)[0] == nil }
	isAnyWhole := isWhole(s.grid) || isWhole(s.block)
	switch {
	case isParameter(s.kernel) && (isAnyWhole || isParameter(s.grid) || isParameter(s.block)):
		return forwardsKernelAndShape
	case isAnyWhole:
		return forwardsShape
	}
	return 0
}

func templateText(v value) string {
	if t, isType := v.(builtInType); isType && t.class == fraction {
		return map[int64]string{4: "float", 8: "double"}[t.bytes]
	}
	if number, isConstant := constantOf(v); isConstant {
		return strconv.FormatInt(number, 10)
	}
	return ""
}

// describeKernel fills in the launch's callee, and returns the kernel's definition or nil.
func (r *run) describeKernel(l *source.Launch, s launchCall) *syntax.Function {
	l.Kernel = source.Callee{Name: kernelName(s.kernel, s.written), OptsIn: s.isOptedIn}
	if o, isObject := s.kernel.(*object); isObject {
		code, _ := o.members[rawKernelCode].(text)
		l.Kernel.Code = string(code)
	}
	c, isKnown := s.kernel.(*callable)
	if !isKnown {
		return nil
	}
	for _, v := range c.templates {
		l.Kernel.Templates = append(l.Kernel.Templates, templateText(v))
	}
	functions := c.functions
	if len(functions) > 1 {
		functions = r.overloads(c, s.arguments)
	}
	if len(functions) != 1 {
		return nil
	}
	f := functions[0]
	l.Kernel.File, l.Kernel.Scope, l.Kernel.Parameters = f.File.Path, f.Scope, ParameterNames(f)
	if !f.File.IsPython {
		cpp{r}.readKernelAttributes(l, f, c.templates)
	}
	return f
}

// ParameterNames lists the names of a function's parameters.
func ParameterNames(f *syntax.Function) (names []string) {
	for _, parameter := range f.Signature().Parameters {
		names = append(names, parameter.Name)
	}
	return names
}

// unwrapNumbers takes NumPy's int32(n) and the like for what they hold.
func (r *run) unwrapNumbers(l *source.Launch, arguments []argument) {
	for position, a := range arguments[:len(l.Arguments)] {
		isWrapped := a.written != nil && a.written.Kind == syntax.Call && len(a.written.Kids) == 2
		if isWrapped && slices.Contains([]string{"int32", "int64", "uint32", "uint64"}, a.written.Kids[0].LastName()) {
			l.Arguments[position] = r.integer(r.value(a.written.Kids[1])).of
		}
	}
}
