package eval

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/integers"
)

const pointerBytes = 8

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
	inKernel := func(evaluate func() value) value {
		return r.outside(&syntax.Declaration{File: kernel.File, Scope: kernel.Scope}, nil, func() value {
			r.bindTemplates(kernel.Signature().Templates, c.templates)
			return evaluate()
		})
	}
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

// vectorType is one of CUDA's, such as int3.
type vectorType struct {
	of    builtInType
	lanes int64
}

var vectorName = regexp.MustCompile(`^(u?(?:char|short|int|long)|float|double)([234])$`)

// layoutOf is namedType, but takes vectors apart.
func (r cpp) layoutOf(name *node) value {
	if of, _ := r.namedType(name).(builtInType); of.class == shape {
		name = syntax.New(syntax.Name, "uint3")
	}
	match := vectorName.FindStringSubmatch(name.LastName())
	if match == nil {
		return r.namedType(name)
	}
	of, _ := builtInTypeOf(match[1])
	return vectorType{of, int64(match[2][0] - '0')}
}

func (t vectorType) alignment() int64 {
	const widest = 16
	if t.lanes == 3 {
		return t.of.bytes
	}
	return min(widest, t.lanes*t.of.bytes)
}

// structLayout lays out a struct as C does, and collects its integers.
type structLayout struct {
	cpp
	members []source.Member
}

// place puts a value at the first aligned offset from one on. It returns its end, which is 0 if that is not known.
func (s *structLayout) place(v, of value, name string, from int64) (end, alignment int64) {
	const mostMembers = 64
	if len(s.members) > mostMembers || !s.enter() {
		return 0, 0
	}
	defer s.leave()
	if record, isRecord := of.(*recordType); isRecord {
		return s.placeRecord(v, record, name, from)
	}
	if vector, isVector := of.(vectorType); isVector {
		alignment = vector.alignment()
		from = integers.AlignUp(from, alignment)
		for _, lane := range []string{"x", "y", "z", "w"}[:vector.lanes] {
			from, _ = s.place(s.member(v, lane), vector.of, name+"."+lane, from)
		}
		return from, alignment
	}
	builtIn, _ := of.(builtInType)
	if builtIn.bytes == 0 || builtIn.bytes&(builtIn.bytes-1) != 0 {
		return 0, 0
	}
	start := integers.AlignUp(from, builtIn.bytes)
	if builtIn.class != anything {
		s.members = append(s.members, source.Member{Offset: start, Bytes: builtIn.bytes, Value: s.scalar(v, name)})
	}
	return start + builtIn.bytes, builtIn.bytes
}

func (s *structLayout) placeRecord(v value, record *recordType, name string, from int64) (end, alignment int64) {
	first := len(s.members)
	for _, field := range record.Record.Members {
		if field.Variable == nil || field.Variable().Type == nil || field.Variable().Type.IsStatic {
			continue
		}
		var own int64
		if end, own = s.placeField(s.member(v, field.Name), record, field, name+"."+field.Name, end); end == 0 {
			return 0, 0
		}
		alignment = max(alignment, own)
	}
	if end == 0 {
		return 0, 0
	}
	start := integers.AlignUp(from, alignment)
	for i := range s.members[first:] {
		s.members[first+i].Offset += start
	}
	return start + integers.AlignUp(end, alignment), alignment
}

func (s *structLayout) placeField(v value, record *recordType, field *syntax.Declaration, name string,
	from int64) (end, alignment int64) {
	const mostItems = 16
	written := field.Variable().Type
	inRecord := func(evaluate func() value) value { return s.outside(field, record, evaluate) }
	of := value(builtInType{bytes: pointerBytes})
	if !written.IsPointer {
		of = inRecord(func() value { return s.layoutOf(written.Name) })
	}
	if !written.IsArray {
		return s.place(v, of, name, from)
	}
	count, _ := constantOf(inRecord(func() value { return s.value(written.Lengths[0]) }))
	if len(written.Lengths) > 1 || count < 1 || count > mostItems {
		return 0, 0
	}
	for i := range count {
		if from, alignment = s.place(s.item(v, constant(i), 0), of, name, from); from == 0 {
			break
		}
	}
	return from, alignment
}
