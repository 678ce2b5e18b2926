package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (r *run) read(cell int) value {
	if r.variables[cell].isVolatile && !r.variables[cell].isPointer {
		return r.unknownFor(cell)
	}
	if r.state.get(cell) == nil {
		if outside := r.variables[cell].outside; outside != nil {
			return outside
		}
		r.state.set(cell, r.unknownFor(cell))
	}
	return r.state.get(cell)
}

func literal(n *node) value {
	switch n.Text {
	case "true", "True":
		return truthOf(true)
	case "false", "False", "nullptr", "NULL":
		return truthOf(false)
	case "None":
		return none{}
	case "INT_MAX", "INT32_MAX":
		return cInt.largest()
	case "USHRT_MAX", "UINT16_MAX":
		return cInt.of(1<<16 - 1)
	}
	return nil
}

// declared returns the value of a name with these declarations, or nil.
func (r *run) declared(all []*syntax.Declaration) value {
	if len(all) == 0 {
		return nil
	}
	first := all[0]
	switch {
	case first.Record != nil:
		if slices.ContainsFunc(all[1:], func(d *syntax.Declaration) bool { return d.Record != nil }) {
			return &object{key: first.Name, text: first.Name, kind: source.Fixed} // It has specializations.
		}
		return &recordType{Declaration: first}
	case first.Function != nil:
		r.countUnfollowed(first.Name, 1)
		f := &callable{name: first.Name, functions: functionsAmong(all, first.Name)}
		if first.File.IsPython {
			return python{r}.redefined(f, all[1:])
		}
		return f
	case first.Imported != nil:
		return r.global(first, nil)
	}
	if v, isKnown := r.alternatives[first]; isKnown {
		return v
	}
	var values []value
	for _, d := range all {
		if d.Variable != nil && (len(d.Variable().Kids) > 0 || len(all) == 1) {
			values = append(values, r.global(d, nil))
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	r.alternatives[first] = r.oneOf(first.Name, values)
	isElsewhere := func(d *syntax.Declaration) bool { return !slices.Equal(d.Scope, first.Scope) }
	if in := r.inputs[r.keyOf(r.alternatives[first])]; in != nil {
		// In Python a later assignment may replace an earlier one, which then never reaches a launch.
		in.IsGuess = slices.ContainsFunc(all, isElsewhere) || first.File.IsPython
	}
	return r.alternatives[first]
}

// outside calls evaluate in the scope of a declaration. of is the instance of its record, or nil.
func (r *run) outside(d *syntax.Declaration, of *recordType, evaluate func() value) value {
	inner, before := r.frame, r.state
	r.frame = &frame{file: d.File, within: d.Scope, scope: &scope{}, parent: inner, helpers: inner.helpers + 1}
	r.state = state{}
	if of != nil {
		r.bindTemplates(of.Record.Templates(), of.templates)
		r.frame.record = of
	}
	firstCell, lambdas := len(r.variables), r.lambdaUses
	v := evaluate()
	if r.lambdaUses == lambdas {
		r.release(firstCell)
	}
	r.frame, r.state = inner, before
	return v
}

// global returns the value of a variable outside functions.
func (r *run) global(d *syntax.Declaration, of *recordType) value {
	if of == nil && d.Owner != nil && r.frame.record != nil && r.frame.record.Record == d.Owner {
		of = r.frame.record
	}
	key := globalKey{d, of}
	if v, isKnown := r.globals[key]; isKnown {
		return v
	}
	unknown := &object{key: strings.Join(append(slices.Clip(d.Scope), d.Name), "::"), text: d.Name, kind: source.Fixed}
	r.globals[key] = unknown // in case it needs itself
	if kernel, steps := r.kernel, r.steps; kernel != nil {
		// The host shares its value, so it is worked out as the host would.
		r.kernel, r.steps = nil, maxSteps-maxKernelSteps
		defer func() { r.kernel, r.steps = kernel, steps }()
	}
	r.globals[key] = r.outside(d, of, func() value {
		if d.Imported != nil {
			return python{r}.imported(d.File, d.Imported)
		}
		return r.initial(d, unknown)
	})
	return r.globals[key]
}

type globalKey struct {
	declaration *syntax.Declaration
	of          *recordType
}

func (r *run) initial(d *syntax.Declaration, unknown *object) value {
	n := d.Variable()
	of := r.typeOf(n.Type)
	isVariable := d.IsChanged != nil && !d.File.IsPython
	isAliased := d.IsChanged != nil && d.IsChanged()
	mayKeepInitial := d.IsChanged == nil || (!isAliased && d.Owner == nil)
	if len(n.Kids) > 0 && mayKeepInitial {
		v := r.convertTo(r.value(n.Kids[0]), n.Type, d.Name)
		o, isObject := v.(*object)
		zero, isConstant := constantOf(v)
		isPlaceholder := v == value(none{}) || (isVariable && isConstant && zero <= 0)
		isFollowed := !isPlaceholder && (!isObject || o.kind != source.Opaque || o.members != nil)
		if isFollowed && (d.IsChanged == nil || !r.hasWriter(d, r.isIndirect(v), nil)) {
			return v
		}
	}
	if isVariable || isAliased {
		unknown.kind = source.KindOfName(d.Name)
	}
	return r.convert(unknown, of)
}
