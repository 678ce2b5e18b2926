package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// access is what code can do to a variable that is passed to it. Each level includes those before it.
type access uint8

const (
	reads    access = iota // nothing, even through a pointer
	copies                 // change what it points to
	mayRefer               // unknown, as there is no declaration, or a pack forwards it
	refers                 // change it
)

// mayAssign reports whether the variable itself may change, and not only what it points to.
func (a access) mayAssign() bool { return a == mayRefer || a == refers }

// callEffects is what a call may change, judging by its declaration or its name alone.
type callEffects struct {
	signatures []*syntax.Signature
	// undeclared is the access to each argument if there is no signature.
	undeclared access
	// isLibrary says that the callee keeps no reference to its arguments, and calls no code of the project.
	isLibrary bool
	// writesFirstOnly is true of memcpy and its kin.
	writesFirstOnly bool
	// keepsReceiver says that a method leaves its object unchanged.
	keepsReceiver bool
}

func effectsOf(p *project.Project, file *syntax.File, call *node, isDiscarded bool) callEffects {
	callee := call.Kids[0]
	if callee.Kind == syntax.Instance {
		callee = callee.Kids[0]
	}
	if file.IsPython {
		return effectsInPython(file, callee, isDiscarded)
	}
	t := effectsOfLibrary(callee)
	if isOfStandardLibrary(callee) {
		return t
	}
	declared := signaturesOf(p, file, callee, len(call.Kids)-1)
	if len(declared) == 0 {
		return t
	}
	isConst := !slices.ContainsFunc(declared, func(s *syntax.Signature) bool { return !s.IsConst })
	return callEffects{signatures: declared, isLibrary: isOfCInterface(callee.LastName()), keepsReceiver: isConst}
}

// signaturesOf returns the signatures of all functions and prototypes that have the callee's name.
func signaturesOf(p *project.Project, from *syntax.File, callee *node, arguments int) (all []*syntax.Signature) {
	for _, d := range p.Declared(from, callee.LastName()) {
		var s *syntax.Signature
		switch {
		case callee.Kind == syntax.Member && d.Owner == nil:
		case d.Prototype != nil:
			s = d.Prototype()
		case d.Function != nil:
			s = d.Function.Signature()
		}
		if s != nil && (arguments == 0 || parameterFor(s, arguments-1) != nil) {
			all = append(all, s)
		}
	}
	return all
}

func parameterFor(s *syntax.Signature, argument int) *syntax.Parameter {
	for i := range s.Parameters {
		if i == argument || s.Parameters[i].IsRest {
			return &s.Parameters[i]
		}
	}
	return nil
}

func (t *callEffects) accessTo(argument int) access {
	if t.writesFirstOnly && argument > 0 {
		return reads
	}
	if len(t.signatures) == 0 {
		return t.undeclared
	}
	most := reads
	for _, s := range t.signatures {
		most = max(most, accessBy(parameterFor(s, argument)))
	}
	return most
}

func accessBy(parameter *syntax.Parameter) access {
	if parameter == nil || parameter.Type == nil {
		return copies
	}
	switch t := parameter.Type; {
	case parameter.IsRest && t.IsForwarding:
		return mayRefer
	case isWritableReference(t):
		return refers
	case t.IsPointer && t.IsConst:
		return reads
	}
	return copies
}

// isWritableReference is also true of the views of the standard library, which refer to what they are made from.
func isWritableReference(t *syntax.Type) bool {
	if t == nil || t.IsConst {
		return false
	}
	return t.IsReference || slices.Contains([]string{"span", "mdspan", "reference_wrapper"}, t.Name.LastName())
}

func returnsReference(f *syntax.Function) bool {
	return f != nil && isWritableReference(f.Signature().Result)
}

func isReferenceField(field *syntax.Declaration) bool {
	return field.Variable != nil && isWritableReference(field.Variable().Type)
}

func rootOf(target *node) *node {
	for isPart(target) {
		target = target.Kids[0]
	}
	return target
}

func lastMember(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
