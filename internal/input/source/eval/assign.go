package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r *run) assignment(n *node) value {
	target, v := n.Kids[0], r.value(n.Kids[1])
	if n.Text == "" {
		r.assign(target, r.heldBy(target, v))
		return v
	}
	old := r.target(target)
	v = r.heldBy(target, r.operate(n.Text, old.value, v, target))
	if r.traits().sharesObjects && r.isShared(old.value) { // It is changed in place.
		r.escape(old.value, duringCall)
		r.mayAlias(v, old.value)
	}
	if target.Kind == syntax.Name && !r.traits().hasBlocks { // It may become a local.
		r.assign(target, v)
	} else {
		r.assignAt(old, target, v)
	}
	return v
}

func (r *run) assign(target *node, v value) {
	if !r.enter() {
		return
	}
	defer r.leave()
	switch {
	case target.Kind == syntax.Name:
		r.language().assignName(target, v)
	case target.Kind == syntax.Tuple:
		r.unpack(target.Kids, v)
	case target.Kind == syntax.Call && target.Kids[0].LastName() == "tie":
		r.unpack(target.Kids[1:], v)
	case target.Kind == syntax.Spread:
		r.assign(target.Kids[0], r.opaque(target.Kids[0].String()))
	default:
		r.assignAt(r.target(target), target, v)
	}
}

// target locates what is about to be assigned to.
func (r *run) target(n *node) located {
	root := n
	for isPart(root) && !r.isOuterName(root) {
		root = root.Kids[0]
	}
	if r.isOuterName(root) && !r.isVariable(root) {
		r.outerFor(root)
	}
	return r.locate(n)
}

func isPart(n *node) bool {
	return n.Kind == syntax.Member || n.Kind == syntax.Index || n.Kind == syntax.Unary
}

func (r *run) assignAt(target located, written *node, v value) {
	if target.isPlace {
		r.store(target.place, v)
		return
	}
	r.escapeSources(written)
	r.forgetPointedTo(noCell)
	r.escape(v, beyondCall)
}

func (r *run) store(p place, v value) {
	owner, last, isPart := p.split()
	if r.variables[p.cell].isBorrowed {
		r.forgetPointedTo(p.cell)
	}
	switch {
	case p.isInexact:
		r.storeSomewhere(place{cell: p.cell, path: p.path}, v)
	case isPart:
		r.storePart(owner, last, v)
	default:
		own := r.variables[p.cell]
		if own.isOfUnknownType {
			v = r.asUnknownType(v, own.name)
		}
		r.put(p, r.convert(v, own.of))
		r.noteName(v, own.name)
	}
}

func (r *run) storeSomewhere(within place, v value) {
	old := r.load(within)
	if _, isList := old.(*tuple); !isList && !isArray(old) {
		r.forgetPointedTo(within.cell)
	}
	r.forgetIf(within, isAnyKnown)
	r.escape(old, duringCall)
	r.escape(v, beyondCall)
}

func (r *run) storePart(owner place, s selector, v value) {
	old := r.load(owner)
	_, isList := old.(*tuple)
	isItemOfUnknown := s.by == byIndex && !isList && !isArray(old)
	isThroughPointer := r.traits().hasPointers && (s.by == byArrow || isItemOfUnknown)
	if isThroughPointer {
		r.forgetPointedTo(owner.cell)
	}
	if isItemOfUnknown && owner.path == "" && r.variables[owner.cell].isPointer {
		// It may be memory that a kernel writes to under another address.
		r.escape(v, beyondCall)
		v = r.opaque(r.spell(owner.part(s)))
	}
	changed := r.withPart(owner, old, s, v)
	r.put(owner, changed)
	if isThroughPointer || r.traits().sharesObjects {
		r.updateAliases(old, changed, s)
	}
}

// put replaces the value at a place, without updating its aliases.
func (r *run) put(p place, v value) {
	if owner, last, isPart := p.split(); isPart {
		r.put(owner, r.withPart(owner, r.load(owner), last, v))
		return
	}
	r.state.set(p.cell, v)
	r.variables[p.cell].writtenAt = r.steps
}

func (r *run) withPart(owner place, old value, s selector, v value) value {
	list, isList := old.(*tuple)
	if at, isItem := s.index(); isList && isItem && !list.mayLackItems && at >= 0 && at < int64(len(list.items)) {
		changed := *list
		changed.items = slices.Clone(list.items)
		changed.items[at] = r.asUnknownType(v, r.spell(owner.part(s)))
		return &changed
	}
	o := r.asObject(old, r.spell(owner))
	if _, isObject := old.(*object); !isObject {
		r.mayAlias(o, old)
	}
	if isList {
		o.isComplete, o.isArray = isZeroed(list) && r.traits().isTyped, list.isArray
	}
	return o.with(s.name, r.asMember(o, s.name, v))
}

func (r *run) asMember(o *object, name string, v value) value {
	if o.class == shape {
		return r.side(v)
	}
	if o.record == nil {
		return r.asUnknownType(v, name)
	}
	if field := o.record.field(name); field != nil && isReferenceField(field) {
		r.forgetPointedTo(noCell)
		return r.opaque(name)
	}
	return r.asField(o.record, name, v)
}

// unpack assigns the items of a value to several targets.
func (r *run) unpack(targets []*node, v value) {
	isAfterSpread := false
	for i, target := range targets {
		isAfterSpread = isAfterSpread || target.Kind == syntax.Spread
		if isAfterSpread {
			i -= len(targets)
		}
		r.assign(target, r.item(v, constant(int64(i)), len(targets)))
	}
}

// isZeroed is true of {} and {0}.
func isZeroed(t *tuple) bool {
	return !slices.ContainsFunc(t.items, func(item value) bool {
		v, isConstant := constantOf(item)
		return !isConstant || v != 0
	})
}
