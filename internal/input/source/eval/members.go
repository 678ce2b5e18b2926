package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
)

func (r *run) asObject(v value, written string) *object {
	switch v := v.(type) {
	case *object:
		return v
	case *either:
		return v.asWhole
	case module:
		return v.asObject()
	}
	return r.opaque(written)
}

func (m module) asObject() *object { return &object{key: m.name, text: m.name, kind: source.Fixed} }

// isSize is true of the members and methods through which tensors and containers give their extents.
func isSize(name string) bool {
	return slices.Contains([]string{"shape", "size", "sizes", "numel", "nelement", "length", "len", "rows", "cols"}, name)
}

// part returns an unknown member, item or property of an object.
func (o *object) part(suffix, name string) *object {
	p := &object{key: o.key + suffix, text: o.text + suffix, kind: o.kind, isParameter: o.isParameter}
	isNamedFigure := o.kind == source.Count || (o.kind == source.Knob && o.class != shape)
	switch {
	case o.text == "":
		p.text = name
	case isSize(name):
		p.kind = source.Count
	case name != "" && isNamedFigure:
		p.kind = source.KindOfName(name)
	}
	if o.class == shape {
		p.class, p.typed = integer, cUnsigned
	}
	return p
}

func (r *run) member(owner value, name string) value {
	switch owner := r.pointee(owner).(type) {
	case module:
		return python{r}.attribute(owner, name)
	case *recordType:
		return r.staticMember(owner, name)
	case *callable:
		return r.opaque(owner.name + "." + name)
	case number:
		if name == "value" { // of an integral_constant
			return owner
		}
	case *either:
		then, isThenObject := owner.then.(*object)
		if isThenObject && then.members != nil {
			return r.join(owner.condition, r.member(then, name), r.member(owner.otherwise, name), name)
		}
	}
	o := r.asObject(r.pointee(owner), "value")
	if v := o.members[name]; v != nil && r.kernel != nil && o.record != nil {
		return r.asField(o.record, name, v) // The host has not told its pointers from other values.
	} else if v != nil {
		return v
	}
	part := o.part("."+name, name)
	if o.record == nil {
		return r.convert(part, r.typeOfAnyField(name))
	}
	if method := r.method(o, name); method != nil {
		return method
	}
	if d := o.record.field(name); d != nil && d.IsChanged == nil && len(d.Variable().Kids) > 0 {
		return r.staticMember(o.record, name)
	}
	return r.asField(o.record, name, part)
}

// item returns owner[index]. count is how many items the owner is known to have, or 0.
func (r *run) item(owner, index value, count int) value {
	at, isNumbered := constantOf(index)
	switch owner := owner.(type) {
	case reference:
		return r.itemOf(located{value: owner}, index).value
	case *tuple:
		return r.itemOfTuple(owner, index)
	case *spreadTuple:
		return r.itemOfSpread(owner, int(at), count, isNumbered)
	case *either:
		if _, isTuple := owner.then.(*tuple); isTuple {
			return r.join(owner.condition, r.item(owner.then, index, count), r.item(owner.otherwise, index, count), "item")
		}
	}
	if name, isNamed := index.(text); isNamed {
		return r.member(owner, string(name))
	}
	o := r.asObject(owner, "value")
	if !isNumbered {
		part := o.part("["+r.keyOf(index)+"]", "")
		part.text = o.text + "[...]"
		mayBeContainer := r.traits().sharesObjects && !isShape(o)
		if o.members != nil || mayBeContainer {
			return r.drawnFrom(o, r.opaque(part.text))
		}
		return part
	}
	if v := o.members[strconv.FormatInt(at, 10)]; v != nil {
		return v
	}
	item := o.part("["+strconv.FormatInt(at, 10)+"]", "")
	if o.members == nil {
		r.uniteWith(item, o)
	}
	return item
}

func isShape(o *object) bool { return strings.HasSuffix(o.key, ".shape") }

func (r *run) itemOfTuple(t *tuple, index value) value {
	at, isNumbered := constantOf(index)
	if at < 0 && r.traits().hasSequences {
		at += int64(len(t.items))
	}
	if isNumbered && !t.mayLackItems && at >= 0 && at < int64(len(t.items)) {
		return t.items[at]
	}
	_, isNumber := index.(number)
	if (isNumber || r.summaries.depth == ForAdvice) && !isNumbered {
		return r.anyItem(t, "item")
	}
	return r.drawnFrom(t, r.opaque("item"))
}
