package eval

import (
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// builtInTypeOf gives the sizes of 64-bit Linux.
func builtInTypeOf(name string) (builtInType, bool) {
	switch name {
	case "bool":
		return builtInType{class: integer, bytes: 1, isBool: true}, true
	case "char", "int8_t":
		return builtInType{class: integer, bytes: 1}, true
	case "unsigned char", "uint8_t", "uchar":
		return builtInType{class: integer, bytes: 1, isUnsigned: true}, true
	case "short", "int16_t":
		return builtInType{class: integer, bytes: 2}, true
	case "unsigned short", "uint16_t", "ushort":
		return builtInType{class: integer, bytes: 2, isUnsigned: true}, true
	case "int", "int32_t":
		return builtInType{class: integer, bytes: 4}, true
	case "unsigned", "uint", "uint32_t":
		return builtInType{class: integer, bytes: 4, isUnsigned: true}, true
	case "long", "ssize_t", "ptrdiff_t", "int64_t":
		return builtInType{class: integer, bytes: 8}, true
	case "unsigned long", "size_t", "uint64_t", "ulong":
		return builtInType{class: integer, bytes: 8, isUnsigned: true}, true
	case "half", "__half", "__nv_bfloat16", "nv_bfloat16":
		return builtInType{class: fraction, bytes: 2}, true
	case "float":
		return builtInType{class: fraction, bytes: 4}, true
	case "double":
		return builtInType{class: fraction, bytes: 8}, true
	case "dim3":
		return builtInType{class: shape, bytes: 12}, true
	case "half2", "__half2", "uchar4":
		return builtInType{bytes: 4}, true
	case "void*", "float2", "int2", "uint2":
		return builtInType{bytes: 8}, true
	case "float3", "int3", "uint3":
		return builtInType{bytes: 12}, true
	case "float4", "int4", "uint4", "double2":
		return builtInType{bytes: 16}, true
	}
	return builtInType{}, false
}

// typeOf returns a builtInType, a *recordType, or nil for a pointer, an array or an unknown type.
func (r *run) typeOf(written *syntax.Type) value {
	if written == nil || written.IsPointer || written.IsArray {
		return nil
	}
	return r.language().namedType(written.Name)
}

// converting returns a type if assignments convert to it, as they do not in Python.
func (r *run) converting(of value) value {
	if !r.traits().isTyped {
		return nil
	}
	return of
}

// convertTo converts a value to a type of the source, which may be unknown.
func (r *run) convertTo(v value, written *syntax.Type, text string) value {
	of := r.typeOf(written)
	switch {
	case written != nil && written.IsPointer && r.kernel != nil:
		return r.asPointer(v, text)
	case written != nil && written.IsArray:
		return r.asArrayOf(v, written.Name, text)
	case of == nil && isNamed(written):
		return r.asUnknownType(v, text)
	}
	return r.heldIn(r.convert(v, r.converting(of)), written, text)
}

func (r *run) asArrayOf(v value, itemType *node, text string) value {
	list, isList := v.(*tuple)
	if !isList {
		return asArray(v)
	}
	of, array := r.language().namedType(itemType), &tuple{isArray: true}
	for _, item := range list.items {
		_, isNumber := item.(number)
		_, isRow := item.(*tuple)
		_, isBuiltIn := of.(builtInType)
		switch {
		case isNumber && isBuiltIn:
			item = r.convert(item, of)
		case isNumber:
			item = r.asUnknownType(item, text)
		case isRow && isBuiltIn && of.(builtInType).class != shape:
			item = r.asArrayOf(item, itemType, text)
		}
		array.items = append(array.items, item)
	}
	return array
}

// isNamed is false of auto, a pointer and an array.
func isNamed(t *syntax.Type) bool {
	return t != nil && t.Name != nil && t.Name.Text != "auto" && !t.IsPointer && !t.IsArray
}

// convert gives a value a type.
func (r *run) convert(v value, of value) value {
	o, isObject := v.(*object)
	switch of := of.(type) {
	case builtInType:
		if isObject && o.class == anything && o.members == nil && (of.class != shape || o.kind != source.Fixed) {
			typed := *o
			typed.class, typed.typed = of.class, of.intType()
			return &typed
		}
		return r.convertKnown(v, of)
	case *recordType:
		if t, isTuple := v.(*tuple); isTuple {
			return r.construct(of, positional(t.items))
		}
		if isObject && o.record == nil {
			typed := *o
			typed.record = of
			return &typed
		}
	}
	return v
}

func positional(values []value) (all []argument) {
	for _, v := range values {
		all = append(all, argument{value: v})
	}
	return all
}

func (r *run) convertKnown(v value, of builtInType) value {
	t, isTuple := v.(*tuple)
	o, isObject := v.(*object)
	if _, isPointer := v.(reference); isPointer && of.class == integer && !of.isBool {
		r.escape(v, beyondCall)
	}
	switch {
	case isTuple && len(t.items) == 1 && of.class == shape && mayBeCount(t.items[0]):
		return r.newShape(t.items[0])
	case isTuple && len(t.items) == 1:
		return r.convert(t.items[0], of)
	case isObject && o.class == integer && of.class == integer && of.bytes > 0 && !of.isBool:
		return r.retyped(o, of.intType())
	case isObject && (o.class == of.class || o.members != nil), of.class == anything:
		return v
	case of.class == shape && isTuple:
		return r.newShape(t.items...)
	case of.class == shape:
		if sides := r.sides(v); !slices.Contains(sides[:], nil) {
			return r.newShape(sides[:]...)
		}
		return v
	case isTuple && len(t.items) == 0:
		return of.intType().of(0)
	case of.isBool:
		n := r.number(v)
		if _, isConstant := n.of.Constant(); isConstant {
			return truthOf(!n.of.Same(formula.Const(0)))
		}
		return outcomeOf(n.of)
	case of.class == fraction:
		n := r.number(v)
		return number{of: n.of, over: n.denominator(), floor: n.floor}
	}
	if n := r.number(v); n.over != nil && n.over.Same(one) {
		return r.as(of.intType(), number{of: n.of, floor: n.floor})
	}
	return r.as(of.intType(), r.integer(v))
}

// blank is a variable that is declared without a value.
func (r *run) blank(of value) value {
	switch of := of.(type) {
	case builtInType:
		if of.class == shape {
			return r.newShape()
		}
	case *recordType:
		return r.construct(of, nil)
	}
	return nil
}

// describe copies the qualifiers of a variable's type.
func (v *variable) describe(written *syntax.Type) {
	if written != nil {
		v.isConst = written.IsConst && !written.IsPointer && !written.IsVolatile
		v.isArray, v.isPointer, v.isVolatile = written.IsArray, written.IsPointer, written.IsVolatile
	}
}

func (r *run) variableOf(name string, written *syntax.Type) variable {
	v := variable{name: name, of: r.converting(r.typeOf(written))}
	v.isOfUnknownType = v.of == nil && isNamed(written)
	v.describe(written)
	return v
}

func isKeyword(n *node) bool { return n.Kind == syntax.Keyword }

func asArray(v value) value {
	switch v := v.(type) {
	case *tuple:
		array := *v
		array.isArray = true
		return &array
	case *object:
		array := *v
		array.isArray = true
		return &array
	}
	return v
}

func mayBeCount(v value) bool {
	o, isObject := v.(*object)
	return isObject && o.mayBeCount && o.class == anything
}

// retyped converts an unknown integer. Its input keeps the range of the type that it had.
func (r *run) retyped(o *object, t intType) value {
	switch {
	case o.typed.bits > t.bits && o.kind == source.Count && r.summaries.depth == ForLimits:
		return number{of: r.variable(o), typed: t}
	case o.typed.isKnown() && o.typed.bits < t.bits:
		r.variable(o)
	}
	retyped := *o
	retyped.typed = t
	return &retyped
}
