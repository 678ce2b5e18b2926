package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

func (t *recordType) field(name string) *syntax.Declaration {
	for _, d := range t.Record.Members {
		if d.Name == name && d.Variable != nil {
			return d
		}
	}
	return nil
}

func (t *recordType) declares(name string) bool {
	return slices.ContainsFunc(t.Record.Members, func(d *syntax.Declaration) bool { return d.Name == name })
}

// functionsAmong returns the functions that some declarations define.
func functionsAmong(declarations []*syntax.Declaration, name string) (all []*syntax.Function) {
	for _, d := range declarations {
		if d.Name == name && d.Function != nil {
			all = append(all, d.Function)
		}
	}
	return all
}

func (r *run) fieldType(t *recordType, name string) value {
	d := t.field(name)
	if d == nil {
		return nil
	}
	return r.outside(d, t, func() value { return r.typeOf(d.Variable().Type) })
}

// asField converts a value to the type of a member.
func (r *run) asField(t *recordType, name string, v value) value {
	d := t.field(name)
	if d == nil || d.Variable().Type == nil {
		return v
	}
	written, of := d.Variable().Type, r.fieldType(t, name)
	switch {
	case written.IsVolatile && !written.IsPointer, isWritableReference(written):
		return r.convert(r.opaque(name), of)
	case written.IsPointer && r.kernel != nil:
		return r.asPointer(v, name)
	case written.IsArray:
		return asArray(v)
	case of == nil && isNamed(written):
		return r.asUnknownType(v, name)
	}
	return r.convert(v, of)
}

// typeOfAnyField guesses the type of a member of an unknown object. It returns the built-in type that every field of
// that name has, or nil.
func (r *run) typeOfAnyField(name string) (of value) {
	if !r.traits().isTyped {
		return nil
	}
	for _, d := range r.project.Declared(r.frame.file, name) {
		if d.Owner == nil || d.Variable == nil {
			continue
		}
		own, isBuiltIn := r.fieldType(&recordType{Declaration: &syntax.Declaration{Record: d.Owner}}, name).(builtInType)
		disagrees := of != nil && of.(builtInType).class != own.class
		if !isBuiltIn || disagrees {
			return nil
		}
		of = builtInType{class: own.class}
	}
	return of
}

func (r *run) method(o *object, name string) *callable {
	c := &callable{name: name, functions: functionsAmong(o.record.Record.Members, name), receiver: o}
	if len(c.functions) == 0 && o.record.declares(name) && o.record.field(name) == nil {
		c.functions = functionsAmong(r.candidates(name, []string{o.record.Name}), name)
	}
	if len(c.functions) == 0 {
		return nil
	}
	return c
}

func (r *run) staticMember(t *recordType, name string) value {
	if d := t.field(name); d != nil {
		return r.global(d, t)
	}
	o := &object{key: t.Name + r.newKey(), text: t.Name, kind: source.Fixed, record: t}
	if method := r.method(o, name); method != nil {
		return method
	}
	return o.part("::"+name, "")
}

// construct runs a constructor, or fills the fields in order.
func (r *run) construct(t *recordType, arguments []argument) value {
	o := r.opaque(t.Name)
	o.record = t
	if len(arguments) == 1 {
		copied, isObject := arguments[0].value.(*object)
		if isObject && copied.record != nil && copied.record.Record == t.Record {
			return copied
		}
	}
	if slices.ContainsFunc(t.Record.Members, isReferenceField) {
		defer r.escapeReferred(arguments)
	}
	if t.declares("~" + t.Name) { // What its destructor does with them is not followed.
		defer r.escape(&tuple{items: valuesOf(arguments)}, beyondCall)
	}
	if t.declares(t.Name) || t.File.IsPython {
		return r.constructed(o, arguments)
	}
	o.isComplete, o.members = true, map[string]value{}
	for _, d := range t.Record.Members {
		if d.Variable == nil || d.Variable().Type == nil || d.Variable().Type.IsStatic {
			continue
		}
		if len(arguments) > 0 {
			o.members[d.Name], arguments = r.asField(t, d.Name, arguments[0].value), arguments[1:]
		} else if v := r.defaultOf(t, d); v != nil {
			o.members[d.Name] = v
		}
	}
	return o
}

func (r *run) defaultOf(t *recordType, field *syntax.Declaration) value {
	return r.outside(field, t, func() value {
		n := field.Variable()
		of, isBuiltIn := r.typeOf(n.Type).(builtInType)
		switch {
		case !isBuiltIn:
			return nil
		case len(n.Kids) > 0:
			return r.convert(r.value(n.Kids[0]), of)
		}
		return r.blank(of)
	})
}

// instanceOf gives a function or a record its template arguments.
func (r *run) instanceOf(template value, n *node) value {
	templates := r.values(n.Kids[1:])
	switch template := template.(type) {
	case *callable:
		instance := *template
		instance.templates = templates
		return &instance
	case *recordType:
		return &recordType{template.Declaration, templates}
	case *object:
		var keys []string
		for _, v := range templates {
			keys = append(keys, r.keyOf(v))
		}
		instance := template.part("<"+strings.Join(keys, ",")+">", "")
		instance.text, instance.kind = n.Kids[0].String(), source.Fixed
		return instance
	}
	return nil
}

func (r *run) bindTemplates(parameters []syntax.Parameter, given []value) {
	for i, parameter := range parameters {
		var v value
		switch {
		case i < len(given) && !parameter.IsRest:
			v = given[i]
		case parameter.Default != nil && parameter.Type != nil:
			v = r.value(parameter.Default)
		default:
			free := r.freeTemplate(parameter)
			free.key, free.isParameter = free.key+strconv.Itoa(len(r.variables)), false
			v = free
		}
		if _, isNumber := v.(number); isNumber {
			v = r.convertTo(v, parameter.Type, parameter.Name)
		}
		r.declare(variable{name: parameter.Name, isConst: true}, v)
	}
}
