package eval

import (
	"maps"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

type (
	node = syntax.Node
	expr = *formula.Expr
)

// value is one of the types below, or nil for a variable that was never set. None is changed once it is shared.
type value any

// number is the integer of, or the exact fraction of / over.
type number struct {
	of, over expr
	// floor is set while it is still the result of a division that rounds down.
	floor *quotient
	// hasSum says that it was computed with + or -, which folding to a constant would hide.
	hasSum bool
	typed  intType
}

type quotient struct {
	count, unit expr
	isCeiled    bool
	// mayBePadded says that the count may have been raised in order to round up.
	mayBePadded bool
	at          diag.Position
}

// class is what an object is known to be.
type class uint8

const (
	anything class = iota
	integer
	fraction
	shape // a dim3
)

// object is anything of which at most some members are known: a parameter, a struct, the result of a call.
type object struct {
	// key is the same for objects that are surely the same.
	key, text string
	kind      source.Kind
	class     class
	members   map[string]value
	record    *recordType
	// isParameter says that it comes from outside the function that is being run, so that a caller would know more.
	isParameter bool
	// isComplete says that all its members are known: it has no others.
	isComplete bool
	isArray    bool
	// pointer is nil except for one in a kernel.
	pointer *pointer
	// mayBeCount says that it is the result of a method whose name does not suggest a dim3.
	mayBeCount bool
	typed      intType
}

func (o *object) with(name string, member value) *object {
	changed := *o
	changed.members = map[string]value{}
	maps.Copy(changed.members, o.members)
	changed.members[name] = member
	return &changed
}

// either is a choice between two values that are not both numbers, so that no formula can express it.
type either struct {
	condition       expr
	then, otherwise value
	// asWhole is the value where it is used as a whole.
	asWhole *object
	depth   int
}

type tuple struct {
	items []value
	// mayLackItems says that it may lack any of the items.
	mayLackItems bool
	// isArray is true of a C array, which is passed as a pointer.
	isArray bool
	// key is set for a Python list, which can change under any of its names.
	key string
}

type text string

type none struct{}

// callable is a function with its overloads, or a lambda with the variables that it sees.
type callable struct {
	name      string
	functions []*syntax.Function
	templates []value
	// closure and maker are the variables that a lambda sees, and the frame that created it.
	closure *scope
	maker   *frame
	// receiver is the object of a method.
	receiver value
	// applied are the decorators that were called on it by hand, as in triton.jit(f).
	applied *decoration
}

type decoration struct {
	written *node
	inner   *decoration
}

// decorators returns those of its first function, outermost first.
func (c *callable) decorators() (all []*node) {
	for d := c.applied; d != nil; d = d.inner {
		all = append(all, d.written)
	}
	return append(all, c.functions[0].Signature().Decorators...)
}

// reference is the address of a variable, or of a part of one.
type reference struct{ place }

// builtInType is a type whose class or size is known.
type builtInType struct {
	class              class
	bytes              int64
	isBool, isUnsigned bool
}

func (t builtInType) intType() intType {
	if t.class != integer {
		return intType{}
	}
	return intType{uint8(8 * t.bytes), t.isUnsigned}
}

// recordType is a struct of the project, with its template arguments.
type recordType struct {
	*syntax.Declaration
	templates []value
}

// module is a Python module, or a dotted name in one. file is nil unless it is the project's.
type module struct {
	name string
	file *syntax.File
}

// configured is kernel[...] in Python, before it is called.
type configured struct {
	kernel, figures value
	form            source.Form
	written         *node
}

func whole(e expr) number { return number{of: e} }

func constant(v int64) number { return whole(formula.Const(v)) }

func truthOf(is bool) number {
	if is {
		return cInt.of(1)
	}
	return cInt.of(0)
}

func constantOf(v value) (int64, bool) {
	if n, is := v.(number); is && n.over == nil {
		return n.of.Small()
	}
	return 0, false
}

var axisNames = [3]string{"x", "y", "z"}

// newShape makes a dim3, whose missing sides are 1.
func (r *run) newShape(sides ...value) *object {
	o := r.opaque("dim3")
	o.class, o.isComplete, o.members = shape, true, map[string]value{}
	for axis, name := range axisNames {
		o.members[name] = cUnsigned.of(1)
		if axis < len(sides) {
			o.members[name] = r.side(sides[axis])
		}
	}
	return o
}

// side converts a value to a member of a dim3. A value that is too large does not wrap, so that it can be reported.
func (r *run) side(v value) number {
	n := r.integer(v)
	if v, isConstant := n.big(); isConstant && (v.Sign() < 0 || !v.IsInt64()) {
		return r.as(cUnsigned, n)
	}
	n.typed = cUnsigned
	return n
}

// sides returns the three sides of a grid or a block, with nil for those that are not known.
func (r *run) sides(v value) (all [3]value) {
	all = [3]value{constant(1), constant(1), constant(1)}
	switch v := r.pointee(v).(type) {
	case number:
		all[0] = r.integer(v)
	case *tuple:
		if v.mayLackItems || len(v.items) > len(all) || len(v.items) == 0 {
			return [3]value{}
		}
		for axis, item := range v.items {
			all[axis] = r.integer(item)
		}
	case *either:
		return r.eitherSides(v)
	case *object:
		isSize := r.traits().hasSequences && v.kind == source.Count && !isShape(v) && !hasAny(source.PlainName(v.text), "dims", "config")
		isOneNumber := v.class == anything && v.members == nil && (v.kind == source.Fixed || isSize || v.mayBeCount)
		if v.class == integer || v.class == fraction || isOneNumber {
			all[0] = r.integer(v)
			break
		}
		for axis, name := range axisNames {
			all[axis] = nil
			if member := v.members[name]; member != nil {
				all[axis] = r.integer(member)
			}
		}
	default:
		return [3]value{}
	}
	return all
}

func (r *run) eitherSides(v *either) (all [3]value) {
	if _, isNone := v.then.(none); isNone {
		return r.sides(v.otherwise)
	}
	if _, isNone := v.otherwise.(none); isNone {
		return r.sides(v.then)
	}
	then, otherwise := r.sides(v.then), r.sides(v.otherwise)
	for axis := range all {
		if then[axis] != nil && otherwise[axis] != nil {
			all[axis] = r.join(v.condition, then[axis], otherwise[axis], "")
		}
	}
	return all
}

// pointee returns what a reference points to, or any other value as it is.
func (r *run) pointee(v value) value {
	if ref, is := v.(reference); is {
		return r.load(ref.place)
	}
	return v
}
