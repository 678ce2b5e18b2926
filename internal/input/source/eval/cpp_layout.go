package eval

import (
	"math"
	"regexp"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/integers"
)

const pointerBytes = 8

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
	// isSizeOnly says that there is no value to collect from.
	isSizeOnly bool
}

func (s *structLayout) member(owner value, name string) value {
	if s.isSizeOnly {
		return nil
	}
	return s.cpp.member(owner, name)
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
	if builtIn.class != anything && !s.isSizeOnly {
		s.members = append(s.members, source.Member{Offset: start, Bytes: builtIn.bytes, Value: s.scalar(v, name)})
	}
	return start + builtIn.bytes, builtIn.bytes
}

func (s *structLayout) placeRecord(v value, record *recordType, name string, from int64) (end, alignment int64) {
	if record.Record.HasOpenLayout || (record.Record.IsUnion && !s.isSizeOnly) {
		return 0, 0
	}
	first := len(s.members)
	for _, field := range record.Record.Members {
		if field.Variable == nil || field.Variable().Type == nil || field.Variable().Type.IsStatic {
			continue
		}
		next := end
		if record.Record.IsUnion {
			next = 0
		}
		next, own := s.placeField(s.member(v, field.Name), record, field, name+"."+field.Name, next)
		if next == 0 {
			return 0, 0
		}
		end, alignment = max(end, next), max(alignment, own)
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
	count := int64(1)
	for _, length := range written.Lengths {
		items, _ := constantOf(inRecord(func() value { return s.value(length) }))
		if items < 1 || items > math.MaxInt32/count {
			return 0, 0
		}
		count *= items
	}
	if s.isSizeOnly {
		bytes, alignment := s.place(nil, of, name, 0)
		if bytes == 0 || bytes > math.MaxInt32 {
			return 0, 0
		}
		return integers.AlignUp(from, alignment) + count*bytes, alignment
	}
	if len(written.Lengths) > 1 || count > mostItems {
		return 0, 0
	}
	for i := range count {
		if from, alignment = s.place(s.item(v, constant(i), 0), of, name, from); from == 0 {
			break
		}
	}
	return from, alignment
}
