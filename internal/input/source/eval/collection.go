package eval

import (
	"maps"
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// spreadTuple is (a, *b, c) where the length of b is not known.
type spreadTuple struct {
	before, after []value
	middle        value
}

func (r *run) itemOfSpread(t *spreadTuple, at, count int, isNumbered bool) value {
	fromEnd := at - count
	if at < 0 {
		fromEnd = at
	}
	switch isEndKnown := at < 0 || count > 0; {
	case !isNumbered:
	case at >= 0 && at < len(t.before):
		return t.before[at]
	case isEndKnown && fromEnd < 0 && -fromEnd <= len(t.after):
		return t.after[len(t.after)+fromEnd]
	case at >= 0 && count > 0:
		return r.item(t.middle, constant(int64(at-len(t.before))), 0)
	}
	return r.opaque("item")
}

// collection evaluates a tuple, a list, a dict or a braced initializer.
func (r *run) collection(n *node) value {
	isEntry := func(kid *node) bool { return isKeyword(kid) || (kid.Kind == syntax.Spread && kid.Text == "**") }
	isEmptyDict := r.traits().sharesObjects && n.Text == "{" && len(n.Kids) == 0
	if isEmptyDict || slices.ContainsFunc(n.Kids, isEntry) {
		return r.dictionary(r.arguments(n.Kids))
	}
	var items []value
	var spread *spreadTuple
	for _, a := range r.arguments(n.Kids) {
		switch {
		case !a.isSpread:
			items = append(items, a.value)
		case spread != nil:
			return nil
		default:
			spread, items = &spreadTuple{before: items, middle: a.value}, nil
		}
	}
	if spread != nil {
		spread.after = items
		return spread
	}
	if r.traits().sharesObjects && n.Text != "" {
		return r.newList(&tuple{items: items})
	}
	return &tuple{items: items}
}

// newList returns a new Python list with the same items.
func (r *run) newList(t *tuple) *tuple {
	return &tuple{items: t.items, mayLackItems: t.mayLackItems, key: r.share(r.newKey())}
}

func (r *run) dictionary(entries []argument) *object {
	o := r.opaque("dict")
	o.isComplete, o.members = true, map[string]value{}
	if r.traits().sharesObjects {
		r.share(o.key)
	}
	for _, entry := range entries {
		if entry.name == "" { // It may replace any entry before it.
			o = r.withoutStaleMembers(o, o.text, isAnyKnown)
			o.isComplete = false
			r.escapeReplaced()
		} else {
			o.members[entry.name] = entry.value
		}
	}
	return o
}

// argument is an argument of a call. A spread one, such as *args, may expand to any number of them.
type argument struct {
	name     string
	value    value
	written  *node
	isSpread bool
	// source is where it came from, before an array decays to a pointer.
	source located
}

func (r *run) argument(name string, written *node) argument {
	l := r.locate(written)
	return argument{name: name, value: r.passed(l, written), written: written, source: l}
}

func (r *run) arguments(nodes []*node) (all []argument) {
	for _, n := range nodes {
		switch n.Kind {
		case syntax.Keyword:
			all = append(all, r.argument(n.Text, n.Kids[0]))
		case syntax.Spread:
			all = append(all, spreadOut(r.value(n.Kids[0]), n)...)
		default:
			all = append(all, r.argument("", n))
		}
	}
	return all
}

func spreadOut(v value, written *node) (all []argument) {
	if t, isTuple := v.(*tuple); isTuple && !t.mayLackItems {
		return positional(t.items)
	}
	if o, isObject := v.(*object); isObject && o.isComplete && written.Text == "**" {
		for _, name := range slices.Sorted(maps.Keys(o.members)) {
			all = append(all, argument{name: name, value: o.members[name]})
		}
		return all
	}
	return []argument{{value: v, written: written, isSpread: true}}
}
