package eval

import (
	"maps"
	"slices"
)

// Alias sets are kept as a union-find over the keys of objects. A set is named by the key at its root.

func identityOf(v value) string {
	switch v := v.(type) {
	case *object:
		return v.key
	case *tuple:
		return v.key
	case *either:
		return v.asWhole.key
	}
	return ""
}

// aliasSetOf returns a value's alias set, or "" if the value cannot change or nothing is known of its contents.
func (r *run) aliasSetOf(v value) string { return r.rootKey(identityOf(v)) }

func (r *run) rootKey(key string) string {
	head := r.aliasSets[key]
	for head != r.aliasSets[head] {
		head = r.aliasSets[head]
	}
	return head
}

func (r *run) isShared(v value) bool { return r.aliasSetOf(v) != "" }

// share gives a key an alias set of its own, unless it has one.
func (r *run) share(key string) string {
	if r.aliasSets[key] == "" {
		r.aliasSets[key] = key
	}
	return key
}

// unite merges some alias sets, and puts a value in the result.
func (r *run) unite(v value, aliasSets []string) {
	key := identityOf(v)
	if key == "" || len(aliasSets) == 0 {
		return
	}
	head := r.rootKey(aliasSets[0])
	for _, other := range append(slices.Clip(aliasSets), r.share(key)) {
		r.aliasSets[r.rootKey(other)] = head
	}
}

func (r *run) uniteWith(v, other value) {
	if aliasSet := r.aliasSetOf(other); aliasSet != "" {
		r.unite(v, []string{aliasSet})
	}
}

// mayHoldPartsOf records that the result of a call such as d.get(k) may alias the items of its arguments.
func (r *run) mayHoldPartsOf(result *object, collections []value) {
	var all reachable
	for _, collection := range collections {
		for _, part := range partsOf(collection) {
			r.collect(part, &all)
		}
	}
	r.unite(result, all.aliasSets)
}

func (r *run) exposeAliasSets(aliasSets []string) {
	for _, aliasSet := range aliasSets {
		if !slices.Contains(r.exposedAliasSets, aliasSet) {
			r.exposedAliasSets = append(r.exposedAliasSets, aliasSet)
		}
	}
}

// updateAliases repeats a write in the other names of an object. Those that only may alias it forget that part.
func (r *run) updateAliases(old, changed value, s selector) {
	key := identityOf(changed)
	if key == "" {
		return
	}
	aliasSet := r.rootKey(r.share(key))
	if o, isObject := changed.(*object); isObject && !o.isComplete && isKnown(o.members[s.name]) {
		r.exposeAliasSets([]string{aliasSet}) // It came from code that may still have it.
	}
	r.rewriteAll(func(v value, name string) value {
		o, isObject := v.(*object)
		switch {
		case v == changed || r.aliasSetOf(v) != aliasSet:
			return v
		case v == old && r.traits().sharesObjects:
			return changed
		case isObject && !o.isComplete && o.members[s.name] == nil:
			return v
		case isObject:
			return o.with(s.name, r.unknownLike(o.members[s.name], partName(name, s.name)))
		}
		return r.withoutStale(v, name, isAnyKnown)
	})
}

func (r *run) forgetAliasesIf(aliasSets []string, isStale staleness) {
	roots := map[string]bool{}
	for _, aliasSet := range aliasSets {
		if aliasSet != "" {
			roots[r.rootKey(aliasSet)] = true
		}
	}
	if len(roots) == 0 {
		return
	}
	r.rewriteAll(func(v value, name string) value {
		if roots[r.aliasSetOf(v)] {
			return r.withoutStale(v, name, isStale)
		}
		return v
	})
}

// rewriteAll changes the lists and objects in every variable, however deep they lie.
func (r *run) rewriteAll(change func(v value, name string) value) {
	r.steps += len(r.state.cells) / cellsPerStep
	for cell := range min(len(r.state.cells), len(r.variables)) {
		old := r.state.get(cell)
		if v := r.rewritten(old, r.variables[cell].name, change); v != old {
			r.put(place{cell: cell}, v)
		}
	}
	r.escapeReplaced()
}

func (r *run) rewritten(v value, name string, change func(v value, name string) value) value {
	switch v.(type) {
	case *object, *tuple, *either:
	default:
		return v
	}
	o, isObject := v.(*object)
	mayHaveParts := !isObject || len(o.members) > 0
	if changed := change(v, name); changed != v || !mayHaveParts || !r.enter() {
		return changed
	}
	defer r.leave()
	parts := partsOf(v)
	changed := make([]value, len(parts))
	for i, part := range parts {
		changed[i] = r.rewritten(part, name, change)
	}
	if slices.Equal(changed, parts) {
		return v
	}
	return withParts(v, changed)
}

// partsOf returns the values that one holds, always in the same order.
func partsOf(v value) (parts []value) {
	switch v := v.(type) {
	case *tuple:
		return v.items
	case *spreadTuple:
		return slices.Concat(v.before, v.after)
	case *either:
		return []value{v.then, v.otherwise}
	case *object:
		for _, name := range slices.Sorted(maps.Keys(v.members)) {
			parts = append(parts, v.members[name])
		}
	}
	return parts
}

func withParts(v value, parts []value) value {
	switch v := v.(type) {
	case *tuple:
		changed := *v
		changed.items = parts
		return &changed
	case *either:
		changed := *v
		changed.then, changed.otherwise = parts[0], parts[1]
		return &changed
	case *object:
		changed := *v
		changed.members = map[string]value{}
		for i, name := range slices.Sorted(maps.Keys(v.members)) {
			changed.members[name] = parts[i]
		}
		return &changed
	}
	return v
}
