package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// device runs the C++ of a kernel.
type device struct{ cpp }

func (r device) bindKernel(kernel *syntax.Function, s launchCall) {
	callee, _ := s.kernel.(*callable) // That is how the kernel was found.
	r.bindTemplates(kernel.Signature().Templates, callee.templates)
	for i, parameter := range kernel.Signature().Parameters {
		var passed value
		if i < len(s.arguments) && !parameter.IsRest {
			passed = s.arguments[i].value
		} else if parameter.Default != nil {
			passed = r.value(parameter.Default)
		}
		passed = r.onDevice(passed, parameter.Name)
		r.declare(r.variableOf(parameter.Name, parameter.Type), r.convertTo(passed, parameter.Type, parameter.Name))
	}
	for _, parameter := range kernel.Signature().Templates {
		r.checkTemplate(kernel, parameter)
	}
}

// asPointer is a value that a kernel holds in a variable, a member or a cast of a pointer's type.
func (r *run) asPointer(v value, name string) value {
	if _, isAddress := v.(reference); isAddress {
		return v
	}
	if p := pointerOf(v); p != nil {
		moved := *p
		moved.lengths = nil // Its elements may be others.
		return r.newPointer(moved)
	}
	return r.newPointer(pointer{name: name, offset: formula.Const(0)})
}

func (r device) nonLocal(n *node) value {
	l := r.kernel.launch
	var sideAlong func(axis int) expr
	switch n.Text {
	case "threadIdx":
		sideAlong = func(axis int) expr {
			return r.newID("thread."+axisNames[axis], "threadIdx."+axisNames[axis], id{axis: axis, count: l.Block[axis]})
		}
	case "blockIdx":
		sideAlong = r.blockID
	case "blockDim":
		sideAlong = func(axis int) expr { return r.sideOrUnknown(l.Block[axis]) }
	case "gridDim":
		sideAlong, r.kernel.strides = func(axis int) expr { return r.sideOrUnknown(l.Grid[axis]) }, true
	case "warpSize":
		return cInt.of(launch.WarpSize)
	default:
		return r.cpp.nonLocal(n)
	}
	if r.kernel.builtIns[n.Text] == nil {
		r.kernel.builtIns[n.Text] = r.newShape(whole(sideAlong(0)), whole(sideAlong(1)), whole(sideAlong(2)))
	}
	return r.kernel.builtIns[n.Text]
}

func (r device) ownExpression(n *node) (_ located, isOwn bool) {
	switch {
	case n.Kind == syntax.Index:
		return r.subscript(n), true
	case n.Kind == syntax.Unary && n.Text == "&" && n.Kids[0].Kind == syntax.Index:
		r.kernel.addressing++
		defer func() { r.kernel.addressing-- }()
		owner, index := r.locate(n.Kids[0].Kids[0]), r.value(n.Kids[0].Kids[1])
		if p := pointerOf(owner.value); p != nil {
			return located{value: r.moved(p, "+", index)}, true
		}
		return located{value: r.operate("+", r.decayed(owner), index, n)}, true
	case n.Kind == syntax.Unary && n.Text == "*":
		target := r.locate(n.Kids[0])
		if p := pointerOf(target.value); p != nil {
			r.noteAccess(p, nil, n.Kids[0].At)
			return located{}, true
		}
		return r.dereference(target, n.Kids[0]), true
	case n.Kind == syntax.Instance:
		r.checkPrimitive(n)
	}
	return r.cpp.ownExpression(n)
}

func (r device) subscript(n *node) located {
	owner, index := r.locate(n.Kids[0]), r.value(n.Kids[1])
	p := pointerOf(owner.value)
	_, isNumbered := constantOf(index)
	o, isObject := owner.value.(*object)
	switch {
	case p != nil && len(p.lengths) > 0:
		if !p.isFlat {
			r.noteSharedIndex(p, r.integer(index).of, n)
		}
		if len(p.lengths) > 1 {
			row := *p
			row.lengths, row.isFlat = p.lengths[1:], isNumbered
			return located{value: r.newPointer(row)}
		}
	case p != nil:
		r.noteAccess(r.moved(p, "+", index).pointer, nil, n.At)
	case isObject && !isNumbered && o.members == nil && !o.isArray: // It may be an accessor, or a pointer of an unknown type.
		r.noteIndex(r.integer(index).of)
		r.kernel.noteSeen(index)
	default:
		return r.itemOf(owner, index)
	}
	return located{}
}

func (r device) ownStatement(n *node) bool {
	if n.Kind != syntax.Declare || n.Type == nil || !n.Type.IsShared || !n.Type.IsArray {
		return r.cpp.ownStatement(n)
	}
	array := pointer{name: n.Text, isShared: true}
	for _, length := range n.Type.Lengths {
		if length.Kind == syntax.Unread {
			array.lengths = nil
			break
		}
		array.lengths = append(array.lengths, r.integer(r.value(length)).of)
	}
	isSure := array.lengths != nil && !n.Type.IsPointer && len(r.state.path) == 0 && r.frame.helpers == 1 && r.loops == 0
	if isSure && r.state.reach == live {
		each := r.integer(r.sizeOf(syntax.New(syntax.SizeOf, "", n.Type.Name))).of
		bytes, _ := formula.Mul(append(slices.Clip(array.lengths), each)...).Small()
		r.kernel.sharedBytes += bytes
	}
	r.declare(variable{name: n.Text, isConst: true}, r.newPointer(array))
	return true
}

func (r device) compute(operator string, a, b number) number {
	if isComparison(operator) && a.of != nil && b.of != nil {
		r.noteComparison(a, b)
	}
	return r.cpp.compute(operator, a, b)
}

var accessesThroughPointer = regexp.MustCompile(`^(atomic[A-Z]|__ld|__st)`)

func (r device) builtIn(name string, c *invocation) value {
	if p := pointerOf(c.at(0, "")); p != nil && accessesThroughPointer.MatchString(name) {
		r.noteAccess(p, nil, c.At)
		return r.opaque(c.String())
	}
	if strings.HasSuffix(name, "mul24") && len(c.arguments) == 2 {
		return r.operate("*", c.at(0, ""), c.at(1, ""), c.node)
	}
	result := r.cpp.builtIn(name, c)
	if result != nil {
		r.kernel.noteAllSeen(c)
	}
	return result
}

// blockPrimitives are those of CUB whose second template argument is the block's side along x.
var blockPrimitives = regexp.MustCompile(
	`^Block(Reduce|Scan|Load|Store|RadixSort|MergeSort|Exchange|Discontinuity|AdjacentDifference|Histogram|Shuffle)$`)

func (r device) checkPrimitive(n *node) {
	name := n.LastName()
	scopes := qualifiers(n.Kids[0])
	isOfCUB := len(scopes) > 0 && strings.HasSuffix(scopes[len(scopes)-1], "cub")
	if len(scopes) == 0 && blockPrimitives.MatchString(name) && r.project.Mentions(r.frame.file, "cub") {
		_, isOwn := r.value(n.Kids[0]).(*recordType)
		isOfCUB = !isOwn
	}
	if !isOfCUB || !blockPrimitives.MatchString(name) || len(n.Kids) < 3 || r.frame.function == nil {
		return
	}
	threads, built := r.kernel.launch.Block[0], r.integer(r.value(n.Kids[2])).of
	if threads == nil {
		return
	}
	differs := formula.Operate("!=", threads, built)
	if name == "BlockReduce" && !reducesAllThreads(r.frame.function) {
		differs = formula.Less(built, threads)
	}
	r.noteOtherBlock(source.Hazard{Value: threads, Limit: built, When: differs, At: n.At, Text: "cub::" + name})
}

// reducesAllThreads is false unless a function has a reduction that is not told how many threads take part.
func reducesAllThreads(f *syntax.Function) (reduces bool) {
	body, _ := f.Body() // It is being run.
	body.Walk(func(n *node) bool {
		if n.Kind == syntax.Call {
			name, arguments := n.Kids[0].LastName(), len(n.Kids)-1
			reduces = reduces || (name == "Sum" && arguments == 1) || (name == "Reduce" && arguments == 2)
		}
		return true
	})
	return reduces
}

var namesThreads = regexp.MustCompile(`^k?((num|n|block|cta)?threads?(num|count|perblock|percta)?|tpb|block(size|dim)x?)$`)

// checkTemplate looks at a template parameter that is named for the block's threads, if a loop steps by it.
func (r device) checkTemplate(kernel *syntax.Function, parameter syntax.Parameter) {
	block := r.kernel.launch.Block
	if parameter.Type == nil || !namesThreads.MatchString(source.PlainName(parameter.Name)) || slices.Contains(block[:], nil) {
		return
	}
	var step *node
	body, _ := kernel.Body() // It is about to be run.
	isTested := false
	body.Walk(func(n *node) bool {
		isTested = isTested || (n.Kind == syntax.Binary && isComparison(n.Text) && n.Kids[1].Text == parameter.Name)
		if n.Kind == syntax.Block && len(n.Kids) == 2 && n.Kids[1].Kind == syntax.Loop && startsAtThread(n.Kids[0]) {
			if last := n.Kids[1].Kids[2]; last != nil && last.Kind == syntax.Assign && last.Kids[1].Text == parameter.Name {
				step = last
			}
		}
		return step == nil
	})
	if step == nil || isTested { // Further threads may have other work.
		return
	}
	built, threads := r.integer(r.value(step.Kids[1])).of, formula.Mul(block[:]...)
	differs := formula.And(formula.Operate("!=", block[0], built), formula.Operate("!=", threads, built))
	r.noteOtherBlock(source.Hazard{
		Value: threads, Limit: built, When: formula.And(differs, formula.Less(formula.Const(0), built)),
		At: step.At, Text: "the loop that steps by " + parameter.Name,
	})
}

func startsAtThread(start *node) (starts bool) {
	start.Walk(func(n *node) bool {
		if n.Kind == syntax.Declare && len(n.Kids) == 1 {
			starts = slices.Contains([]string{"threadIdx.x", "tid", "tx"}, n.Kids[0].String())
		}
		return true
	})
	return starts
}

func (r device) noteOtherBlock(h source.Hazard) {
	h.Kind, h.When = source.OtherBlock, formula.And(append(r.guards(), h.When)...)
	if r.state.reach == live && r.isUniform(h.When) && r.isUniform(h.Limit) && r.kernel.has(h.Kind, h.Text) == 0 {
		r.kernel.hazards = append(r.kernel.hazards, h)
	}
}
