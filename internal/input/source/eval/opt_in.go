package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// instanceKey is the same for values that are surely one kernel.
func (r *run) instanceKey(kernel value) string {
	c, isKnown := kernel.(*callable)
	if !isKnown {
		return r.keyOf(kernel)
	}
	key := c.name
	for _, v := range c.templates {
		key += "," + r.keyOf(v)
	}
	return key
}

// coveringOptIn returns the bytes of an earlier opt-in that surely ran if this launch needs it, or nil.
func (r *run) coveringOptIn(kernel value, needed expr) expr {
	const surelyAllowed = 48 << 10
	isSettled := func(s step) bool {
		spelling, operands := s.holds.Parts()
		if (spelling == ">" || spelling == ">=") && needed != nil && operands[0].Same(needed) {
			threshold, isConstant := operands[1].Small()
			return isConstant && threshold <= surelyAllowed
		}
		return !s.isBranch || slices.Contains(r.state.path, s)
	}
	key := r.instanceKey(kernel)
	for _, o := range slices.Backward(r.optIns) {
		if o.instance == key && !slices.ContainsFunc(o.path, func(s step) bool { return !isSettled(s) }) {
			return o.bytes
		}
	}
	return nil
}

func (r cpp) noteOptIn(c *invocation) {
	if attribute := r.asObject(c.at(1, ""), ""); !hasAny(source.PlainName(attribute.text), "maxdynamicshared") {
		return
	}
	kernel := c.arguments[0]
	seen := optIn{file: r.frame.file, instance: r.instanceKey(kernel.value), bytes: r.figure(c.at(2, "")), path: r.state.path}
	if o, isObject := kernel.value.(*object); isObject && o.isParameter {
		r.role = max(r.role, optsIn)
	} else {
		seen.kernel = kernelName(kernel.value, kernel.written)
	}
	r.optIns = append(r.optIns, seen)
}

// optIn is a call that raises a kernel's limit of dynamic shared memory.
type optIn struct {
	// kernel is empty if it could be any.
	kernel string
	file   *syntax.File
	// instance, bytes and path mean something only within its run.
	instance string
	bytes    expr
	path     []step
}
