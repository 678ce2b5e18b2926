package eval

import (
	"fmt"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// describeCall gives a launch all that its kernel is passed. A number that is not known becomes an input.
// kernel is nil if its definition was not found.
func (r cpp) describeCall(l *source.Launch, s launchCall, kernel *syntax.Function) {
	c, isNamed := s.kernel.(*callable)
	if isNamed && kernel == nil {
		// Overloads that fit alike differ in their types, and each is taken for an instance.
		if all := r.overloads(c, s.arguments); len(all) > 0 {
			kernel = all[0]
			l.Kernel.File, l.Kernel.Scope, l.Kernel.Parameters = kernel.File.Path, kernel.Scope, ParameterNames(kernel)
			l.Kernel.GuessesTypes = true
		}
	}
	if kernel == nil || kernel.File.IsPython {
		r.unwrapNumbers(l, s.arguments)
		return
	}
	r.describeInstance(l, c, s.written, kernel)
	if hasSpread(s.arguments) {
		return
	}
	inKernel := func(evaluate func() value) value { return r.inKernel(kernel, c.templates, evaluate) }
	for position, parameter := range kernel.Signature().Parameters {
		var passed value
		switch {
		case parameter.IsRest:
			return
		case position < len(s.arguments):
			passed = s.arguments[position].value
		case parameter.Default != nil:
			passed = inKernel(func() value { return r.value(parameter.Default) })
		}
		if position == len(l.Arguments) {
			l.Arguments = append(l.Arguments, nil)
		}
		if _, isAddress := passed.(reference); isAddress || parameter.Type == nil || parameter.Type.IsPointer {
			l.Arguments[position] = nil
			continue
		}
		if accessor := parameter.Type.Name; position < len(s.arguments) && isAccessor(accessor) {
			rank, _ := constantOf(inKernel(func() value { return r.value(accessor.Kids[2]) }))
			r.describeAccessor(l, position, s.arguments[position].written, accessor.LastName(), rank)
			continue
		}
		r.describeArgument(l, position, passed, inKernel(func() value { return r.layoutOf(parameter.Type.Name) }))
	}
}

func (r cpp) describeArgument(l *source.Launch, position int, passed, of value) {
	name := l.Kernel.Parameters[position]
	_, isVector := of.(vectorType)
	if _, isRecord := of.(*recordType); !isRecord && !isVector {
		l.Arguments[position] = r.scalar(passed, name)
		return
	}
	if passed == nil {
		passed = r.opaque(name)
	}
	layout := structLayout{cpp: r}
	size, _ := layout.place(r.convert(passed, of), of, name, 0)
	for _, member := range layout.members {
		member.Position, member.Whole = position, size
		l.Members = append(l.Members, member)
	}
	l.Arguments[position] = nil
}

func isAccessor(name *node) bool {
	isNamed := name.LastName() == "PackedTensorAccessor32" || name.LastName() == "PackedTensorAccessor64"
	return isNamed && name.Kind == syntax.Instance && len(name.Kids) > 2
}

// describeAccessor gives one of PyTorch's the sizes of its tensor, and the strides of a contiguous one.
func (r cpp) describeAccessor(l *source.Launch, position int, written *node, name string, rank int64) {
	const mostRank = 8
	l.Arguments[position] = nil
	if written == nil || rank < 1 || rank > mostRank {
		return
	}
	tensor := written
	if written.Kind == syntax.Call && written.Kids[0].Kind == syntax.Instance && written.Kids[0].Kids[0].Kind == syntax.Member {
		tensor = written.Kids[0].Kids[0].Kids[0]
	}
	member := source.Member{Position: position, Bytes: pointerBytes}
	if strings.HasSuffix(name, "32") {
		member.Bytes /= 2
	}
	member.Whole = pointerBytes + 2*rank*member.Bytes
	stride := one
	for axis := rank - 1; axis >= 0; axis-- {
		call := syntax.New(syntax.Call, "", syntax.New(syntax.Member, "size", tensor),
			syntax.New(syntax.Number, fmt.Sprint(axis)))
		size, pitch := member, member
		size.Offset, size.Value = pointerBytes+axis*member.Bytes, r.integer(r.value(call)).of
		pitch.Offset, pitch.Value, pitch.IsGuess = size.Offset+rank*member.Bytes, stride, true
		l.Members, stride = append(l.Members, size, pitch), formula.Mul(stride, size.Value)
	}
}

// scalar returns the formula of a number that a kernel is passed. A fraction is an input, as its value is not kept.
func (r cpp) scalar(v value, name string) expr {
	switch v := v.(type) {
	case number:
		if v.over == nil || v.over.Same(one) {
			return v.of
		}
	case *either:
		return r.integer(v).of
	case *object:
		if v.members == nil {
			r.noteName(v, name)
			return r.variable(v)
		}
	}
	return r.variable(r.opaque(name))
}
