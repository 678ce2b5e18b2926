package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r cpp) nonLocal(n *node) value {
	if v := literal(n); v != nil {
		return v
	}
	if of, isType := builtInTypeOf(n.Text); isType {
		return of
	}
	if n.Kind == syntax.Scoped {
		switch owner := r.value(n.Kids[0]).(type) {
		case *recordType:
			return r.staticMember(owner, n.Text)
		case number:
			return r.member(owner, n.Text)
		case *object:
			if owner.isParameter || n.Kids[0].Kind == syntax.Instance || r.isVariable(n.Kids[0]) {
				part := owner.part("::"+n.Text, "")
				part.kind = source.Fixed
				return part
			}
		}
	} else if this, isKnown := r.this(); isKnown && this.record != nil && this.record.declares(n.Text) {
		return r.member(this, n.Text)
	}
	if v := r.declared(r.candidates(n.Text, qualifiers(n))); v != nil {
		return v
	}
	return unresolved(n)
}

// unresolved returns the unknown value of a name that the project does not declare.
func unresolved(n *node) *object {
	o := &object{key: n.String(), text: n.String(), kind: source.Opaque}
	if n.Kind == syntax.Scoped || looksConstant(n.Text) {
		o.kind = source.Fixed
	}
	if n.Text == "blockDim" || n.Text == "gridDim" {
		o.class, o.kind = shape, source.Fixed
	}
	return o
}

// qualifiers returns a and b of a::b::c.
func qualifiers(n *node) (all []string) {
	for n.Kind == syntax.Scoped {
		if n = n.Kids[0]; n.Kind == syntax.Instance {
			n = n.Kids[0]
		}
		all = append(all, n.Text)
	}
	slices.Reverse(all)
	return all
}

// candidates returns the declarations that a name of C++ most likely means.
func (r *run) candidates(name string, scopes []string) []*syntax.Declaration {
	all := slices.Clone(r.project.Declared(r.frame.file, name))
	isPrototype := func(d *syntax.Declaration) bool { return d.Prototype != nil }
	isDefined := slices.ContainsFunc(all, func(d *syntax.Declaration) bool { return d.Function != nil })
	if at := slices.IndexFunc(all, isPrototype); at >= 0 && !isDefined {
		all = append(all, r.project.Definitions(all[at].File, name)...)
	}
	return bestFitting(slices.DeleteFunc(all, isPrototype), func(d *syntax.Declaration) int { return r.fit(d, scopes) })
}

// fit is 0 if a name with these scopes cannot mean a declaration, and higher the nearer that is.
func (r *run) fit(d *syntax.Declaration, scopes []string) int {
	outer := len(d.Scope) - len(scopes)
	if outer < 0 || !slices.Equal(d.Scope[outer:], scopes) {
		return 0
	}
	within := r.frame.within
	if outer <= len(within) && slices.Equal(d.Scope[:outer], within[:outer]) {
		return 2 + outer
	}
	if d.Owner != nil && len(scopes) == 0 && !slices.Contains(within, d.Owner.Name) {
		return 0
	}
	return 1 // It may be brought in by using.
}

func (r cpp) namedType(name *node) value {
	if name == nil || name.Text == "auto" {
		return nil
	}
	switch of := r.value(name).(type) {
	case builtInType, *recordType:
		return of
	}
	return nil
}
