package eval

import (
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// place is a variable, or a part of one.
type place struct {
	cell int
	// path has a selector for each member or item on the way. It is a string so that places can be compared.
	path string
	// isInexact says that the place is some unknown part of that, such as the item at an unknown index.
	isInexact bool
}

// selector picks a part of a value.
type selector struct {
	by   selection
	name string
}

type selection byte

const (
	byMember selection = '.'
	byArrow  selection = '>'
	byIndex  selection = '['
)

const selectorMark = "\x00"

func itemSelector(index int64) selector { return selector{byIndex, strconv.FormatInt(index, 10)} }

func (s selector) index() (_ int64, isItem bool) {
	index, err := strconv.ParseInt(s.name, 10, 64)
	return index, s.by == byIndex && err == nil
}

func (p place) part(s selector) place {
	if !p.isInexact {
		p.path += selectorMark + string(s.by) + strings.ReplaceAll(s.name, selectorMark, " ")
	}
	return p
}

func (p place) somewhere() place {
	p.isInexact = true
	return p
}

// split takes the last selector off a place that is a part.
func (p place) split() (owner place, last selector, isPart bool) {
	at := strings.LastIndex(p.path, selectorMark)
	if at < 0 || p.isInexact {
		return p, selector{}, false
	}
	return place{cell: p.cell, path: p.path[:at]}, selector{selection(p.path[at+1]), p.path[at+2:]}, true
}

// extent is all that a pointer to the place can reach: for an item, its array.
func (p place) extent() place {
	for {
		owner, last, isPart := p.split()
		if !isPart || last.by != byIndex {
			return place{cell: p.cell, path: p.path}
		}
		p = owner
	}
}

// moved is the place of a pointer to which a value is added.
func (p place) moved(by value) place {
	distance, isKnown := constantOf(by)
	owner, last, _ := p.split()
	switch index, isItem := last.index(); {
	case isKnown && distance == 0:
		return p
	case isKnown && isItem:
		return owner.part(itemSelector(index + distance))
	}
	return p.extent().somewhere()
}

// spell names a place as the source would.
func (r *run) spell(p place) string {
	owner, last, isPart := place{cell: p.cell, path: p.path}.split()
	if !isPart {
		return r.variables[p.cell].name
	}
	return partName(r.spell(owner), last.name)
}

func partName(owner, part string) string {
	if part != "" && syntax.IsDigit(part[0]) {
		return owner + "[" + part + "]"
	}
	return owner + "." + part
}

func (r *run) load(p place) value {
	owner, last, isPart := p.split()
	switch index, isItem := last.index(); {
	case p.isInexact:
		return r.opaque(r.spell(p) + "[...]")
	case !isPart:
		return r.read(p.cell)
	case isItem:
		return r.item(r.load(owner), constant(index), 0)
	}
	return r.member(r.load(owner), last.name)
}

// located is the value of an expression, with the place that holds it if there is one.
type located struct {
	value   value
	place   place
	isPlace bool
}

func (r *run) locatedAt(p place) located { return located{r.load(p), p, true} }

// locate evaluates an expression. The value is never nil, and an array has not decayed to a pointer.
func (r *run) locate(n *node) (l located) {
	if r.enter() {
		l = r.locateAny(n)
		r.leave()
	}
	if l.value == nil {
		l.value = r.opaque(n.String())
	}
	return l
}

func (r *run) locateAny(n *node) located {
	if l, isOwn := r.language().ownExpression(n); isOwn {
		return l
	}
	if p, isVariable := r.variableAt(n); isVariable {
		return r.locatedAt(p)
	}
	switch n.Kind {
	case syntax.Member:
		return r.memberOf(r.locate(n.Kids[0]), n)
	case syntax.Index:
		return r.itemOf(r.locate(n.Kids[0]), r.value(n.Kids[1]))
	}
	return located{value: r.evaluate(n)}
}

// variableAt finds the variable that an expression names: a local, a member of this, or one outside functions.
func (r *run) variableAt(n *node) (_ place, isVariable bool) {
	if n.Kind == syntax.Name {
		if p, isLocal := r.frame.scope.find(n.Text); isLocal {
			return p, true
		}
		if p, isField := r.fieldOfThis(n.Text); isField {
			return p, true
		}
	}
	return r.outerAt(n)
}

func (r *run) isVariable(n *node) bool {
	_, is := r.variableAt(n)
	return is
}

func (r *run) this() (*object, bool) {
	p, found := r.frame.scope.find("this")
	if !found {
		return nil, false
	}
	this, isObject := r.load(p).(*object)
	return this, isObject
}

func (r *run) fieldOfThis(name string) (_ place, isField bool) {
	this, isKnown := r.this()
	if !isKnown || this.record == nil {
		return place{}, false
	}
	field := this.record.field(name)
	isOwn := field != nil && !isStatic(field)
	if !isOwn && this.members[name] == nil {
		return place{}, false
	}
	p, _ := r.frame.scope.find("this")
	return p.part(selector{byMember, name}), true
}

func isStatic(field *syntax.Declaration) bool {
	written := field.Variable().Type
	return written == nil || written.IsStatic
}

func isArray(v value) bool {
	switch v := v.(type) {
	case *tuple:
		return v.isArray
	case *object:
		return v.isArray
	}
	return false
}

// decayed is a value as C passes it on: for an array, a pointer to its first item.
func (r *run) decayed(l located) value {
	if l.isPlace && isArray(l.value) {
		return r.addressOf(l.place.part(itemSelector(0)))
	}
	return l.value
}

func (r *run) addressOf(p place) reference {
	r.heldCells = max(r.heldCells, p.cell+1)
	return reference{p}
}

// pointedTo follows a pointer that is known, and leaves anything else as it is.
func (r *run) pointedTo(l located) (_ located, isPointer bool) {
	if ref, isReference := r.decayed(l).(reference); isReference {
		return r.locatedAt(ref.place), true
	}
	return l, false
}

func (r *run) memberOf(owner located, n *node) located {
	owner, isPointer := r.pointedTo(owner)
	by := byMember
	if n.IsArrow && !isPointer && !isThis(n.Kids[0]) {
		by = byArrow
	}
	v := r.member(owner.value, n.Text)
	if _, isList := owner.value.(*tuple); isList || n.Text == "__dict__" {
		r.uniteWith(v, owner.value) // It is a bound method, or the object itself.
	}
	return located{v, owner.place.part(selector{by, n.Text}), owner.isPlace}
}

func isThis(n *node) bool { return n.Kind == syntax.Name && n.Text == "this" }

func (r *run) itemOf(owner located, index value) located {
	if ref, isReference := owner.value.(reference); isReference {
		p := ref.moved(index)
		if p.isInexact && !ref.isInexact && isArray(r.load(p.extent())) {
			return located{r.item(r.load(p.extent()), index, 0), p, true}
		}
		return r.locatedAt(p)
	}
	l := located{r.item(owner.value, index, 0), owner.place.somewhere(), owner.isPlace}
	at, isNumbered := constantOf(index)
	list, isList := owner.value.(*tuple)
	if isList && at < 0 && r.traits().hasSequences {
		at += int64(len(list.items))
	}
	if key, isNamed := index.(text); isNamed {
		l.place = owner.place.part(selector{byMember, string(key)})
	} else if isNumbered && (isList || !r.traits().hasSequences) {
		l.place = owner.place.part(itemSelector(at))
	}
	return l
}

// dereference evaluates *pointer. An unknown pointer, or an optional, is identified with its target.
func (r *run) dereference(pointer located, written *node) located {
	if target, isPointer := r.pointedTo(pointer); isPointer || isThis(written) {
		return target
	}
	pointer.place.isInexact = true
	if _, isObject := pointer.value.(*object); !isObject {
		pointer.value = nil
	}
	return pointer
}

// mentioned finds the place of a target without running anything in it.
func (r *run) mentioned(target *node) located {
	if p, isVariable := r.variableAt(target); isVariable {
		return r.locatedAt(p)
	}
	isDereference := target.Kind == syntax.Unary && target.Text == "*"
	if target.Kind != syntax.Member && target.Kind != syntax.Index && !isDereference {
		return located{}
	}
	switch owner := r.mentioned(target.Kids[0]); {
	case !owner.isPlace || owner.value == nil:
		return located{}
	case target.Kind == syntax.Member:
		return r.memberOf(owner, target)
	case isDereference:
		return r.dereference(owner, target.Kids[0])
	case target.Kids[1].Kind == syntax.Number || target.Kids[1].Kind == syntax.String:
		return r.itemOf(owner, r.value(target.Kids[1]))
	default:
		return r.itemOf(owner, r.opaque("index"))
	}
}
