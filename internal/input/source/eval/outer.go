package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// outerVariable is a global, or a member of an object that is not known, to which the run has assigned.
type outerVariable struct {
	cell int
	// declaration is nil if the project has none.
	declaration *syntax.Declaration
}

// isOuterName is true of what can name such a variable: a name, or this->name where this is not known.
func (r *run) isOuterName(n *node) bool {
	if n.Kind == syntax.Member && isThis(n.Kids[0]) && r.traits().hasPointers {
		_, isKnown := r.frame.scope.find("this")
		return !isKnown
	}
	return n.Kind == syntax.Name || n.Kind == syntax.Scoped
}

func (r *run) declarationOf(n *node) *syntax.Declaration {
	all := r.frame.file.Declared[n.Text]
	if !r.frame.file.IsPython {
		all = r.candidates(n.Text, qualifiers(n))
	}
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

func (r *run) outerAt(n *node) (_ place, isAssigned bool) {
	outer, isAssigned := r.outer[n.Text]
	if !isAssigned || !r.isOuterName(n) || outer.declaration != r.declarationOf(n) {
		return place{}, false
	}
	return place{cell: outer.cell}, true
}

// outerFor gives a cell to a global or a member, which all the functions of the run then share.
func (r *run) outerFor(n *node) (_ place, isVariable bool) {
	if p, isAssigned := r.outerAt(n); isAssigned {
		return p, true
	}
	before, d := r.value(n), r.declarationOf(n)
	if _, isModule := before.(module); isModule && (d == nil || d.Imported != nil) {
		return place{}, false
	}
	if this, isInMethod := r.frame.scope.find("this"); isInMethod && d == nil && n.Kind == syntax.Name {
		inherited := this.part(selector{byMember, n.Text})
		r.put(inherited, before)
		return inherited, true
	}
	v := variable{name: n.Text, outside: before}
	if o, isObject := before.(*object); isObject && o.class != anything {
		v.of = builtInType{class: o.class, bytes: int64(o.typed.bits / 8), isUnsigned: o.typed.isUnsigned}
	}
	if d != nil && d.Variable != nil {
		v.describe(d.Variable().Type)
	}
	p := r.addressOf(r.newCell(v, before)).place
	r.outer[n.Text] = outerVariable{p.cell, d}
	isAliased := d != nil && d.IsChanged != nil && d.IsChanged()
	if isAliased || !isPrivate(d) || r.hasWriter(d, true, r.frame.owner().function) {
		r.expose(p, isAliased)
	}
	return p, true
}

// isPrivate reports whether all the code that can write to a variable is likely to be in the project.
func isPrivate(d *syntax.Declaration) bool {
	if d == nil || d.Variable == nil {
		return false
	}
	// That is a static global or a member of an object, but not a plain global or a static member.
	return d.File.IsPython || isStatic(d) == (d.Owner == nil)
}

// hasWriter reports whether any function but one may change a global or a member.
func (r *run) hasWriter(d *syntax.Declaration, isIndirect bool, except *syntax.Function) bool {
	writers, _ := r.summaries.writers.Get(writersKey{d, isIndirect}, func() (all []*syntax.Function, _ error) {
		for _, file := range r.project.Sharing(d) {
			for _, f := range file.Functions {
				if r.writes(f, d, isIndirect) {
					all = append(all, f)
				}
				if len(all) > 1 { // One of them is not the exception.
					return all, nil
				}
			}
		}
		return all, nil
	})
	return slices.ContainsFunc(writers, func(f *syntax.Function) bool { return f != except })
}

type writersKey struct {
	declaration *syntax.Declaration
	isIndirect  bool
}

func (r *run) writes(f *syntax.Function, d *syntax.Declaration, isIndirect bool) bool {
	if !f.Mentions(func(word string) bool { return word == d.Name }) {
		return false
	}
	c := r.changesBy(f)
	isOtherModule := d.File.IsPython && f.File != d.File
	isMember := d.Owner != nil || isOtherModule
	if isMember && c.mayChange("."+d.Name, isIndirect) {
		return true
	}
	isInSight := !isOtherModule || slices.ContainsFunc(f.File.Declared[d.Name], isImported)
	return isInSight && !slices.Contains(ParameterNames(f), d.Name) && c.mayChange(d.Name, isIndirect)
}

func isImported(d *syntax.Declaration) bool { return d.Imported != nil }
