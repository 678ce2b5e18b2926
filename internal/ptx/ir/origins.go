package ir

import (
	"cmp"
	"slices"
	"strings"
)

// Axes is a set of x, y and z: bit 0 is x.
type Axes uint8

// Has reports whether an axis, 0 for x, is in the set.
func (a Axes) Has(axis int) bool { return a>>axis&1 == 1 }

// Origin is what a register's value may be computed from, on any path.
type Origin struct {
	// Fields has a bit for each of the first 64 Fields. Bases is those that are only added, as pointers are.
	Fields, Bases uint64
	// Symbols has a bit for each of the first 64 Symbols whose address is added.
	Symbols uint64
	// These are threadIdx, blockIdx, blockDim and gridDim.
	Thread, Block, BlockSize, GridSize Axes
	// Loaded is set if the value comes from memory or an instruction that is not run.
	Loaded bool
	// Gathered is set if each thread may have loaded another value, unlike a pointer or a size that all of them share.
	Gathered bool
}

func (o *Origin) join(other Origin, additive bool) {
	o.Fields, o.Loaded = o.Fields|other.Fields, o.Loaded || other.Loaded
	o.Gathered = o.Gathered || other.Gathered
	o.Thread, o.Block = o.Thread|other.Thread, o.Block|other.Block
	o.BlockSize, o.GridSize = o.BlockSize|other.BlockSize, o.GridSize|other.GridSize
	if additive {
		o.Bases, o.Symbols = o.Bases|other.Bases, o.Symbols|other.Symbols
	}
}

// Field is a part of the kernel's parameters that it reads: a scalar, or a member of a struct.
type Field struct {
	Offset int64
	Bytes  int
	// Type is the load's, which may be plain bits.
	Type string
}

// Flow says where a program's values come from.
type Flow struct {
	Fields []Field
	// Of is indexed by Reg.
	Of []Origin
	// stack holds what was stored at each fixed place on the stack, which is
	// where unoptimised code keeps its variables.
	stack map[stackPlace]Origin
}

type stackPlace struct {
	base   Reg
	offset int64
}

// Flow finds the origin of every register.
func (p *Program) Flow() *Flow {
	f := &Flow{Fields: p.fields(), Of: make([]Origin, len(p.Regs)), stack: map[stackPlace]Origin{}}
	for reg, r := range p.Regs {
		f.Of[reg] = specialOrigin(r.Special)
	}
	var onStack uint64
	for i, s := range p.Symbols {
		f.Of[s.Reg].Symbols = 1 << i
		if s.Space == Local {
			onStack |= 1 << i
		}
	}
	for changed := true; changed; {
		changed = false
		for pc := range p.Instrs {
			changed = f.propagate(p, &p.Instrs[pc], onStack) || changed
		}
	}
	return f
}

// StoresPerBlock reports whether an instruction stores one result for each block.
func (f *Flow) StoresPerBlock(in *Instr) bool {
	return in.Kind == Store && f.Of[in.Address].Block != 0 && f.Of[in.Address].Thread == 0
}

func specialOrigin(special string) Origin {
	name, axisName, _ := strings.Cut(special, ".")
	switch axis := Axes(1) << max(0, strings.Index("xyz", axisName)); name {
	case "tid", "laneid", "warpid":
		return Origin{Thread: axis}
	case "ctaid", "clusterid":
		return Origin{Block: axis}
	case "ntid":
		return Origin{BlockSize: axis}
	case "nctaid", "nclusterid":
		return Origin{GridSize: axis}
	default:
		return Origin{}
	}
}

// fieldAt returns the field that a load's nth destination reads, if it reads a fixed one.
func (p *Program) fieldAt(in *Instr, n int) (Field, bool) {
	if in.Kind != Load || in.Space != KernelParam || !p.Regs[in.Address].IsConst {
		return Field{}, false
	}
	return Field{int64(p.Regs[in.Address].Value) + in.Offset + int64(n*in.Bytes), min(in.Bytes, 8), in.Type}, true
}

func (p *Program) fields() []Field {
	var fields []Field
	for pc := range p.Instrs {
		for n := range p.Instrs[pc].Dst {
			if field, isField := p.fieldAt(&p.Instrs[pc], n); isField {
				fields = append(fields, field)
			}
		}
	}
	slices.SortStableFunc(fields, byOffset)
	return slices.CompactFunc(fields, func(a, b Field) bool { return a.Offset == b.Offset })
}

func byOffset(a, b Field) int { return cmp.Compare(a.Offset, b.Offset) }

func (f *Flow) propagate(p *Program, in *Instr, onStack uint64) (changed bool) {
	var from Origin
	for i, reg := range in.Src {
		from.join(f.Of[reg], in.adds(i))
	}
	isStack := in.IsAccess() && f.Of[in.Address].Symbols&onStack != 0
	switch place := (stackPlace{in.Address, in.Offset}); {
	case in.Kind == Store && isStack:
		from.join(f.stack[place], true)
		changed, f.stack[place] = from != f.stack[place], from
	case in.Kind == Load && isStack:
		var stored bool
		from, stored = f.stack[place]
		from.Loaded = from.Loaded || (!stored && f.Of[in.Address].Thread != 0)
	case in.IsAccess():
		from.join(f.Of[in.Address], false)
		from.Loaded, from.Fields, from.Bases, from.Symbols = in.Space != KernelParam, 0, 0, 0
		from.Gathered = from.Gathered || from.Thread != 0 || in.Kind == Atomic
	case in.Kind != Compute:
		from = Origin{Loaded: true, Gathered: true}
	}
	for n, reg := range in.Dst {
		joined := f.Of[reg]
		joined.join(from, true)
		if field, isField := p.fieldAt(in, n); isField {
			at, _ := slices.BinarySearchFunc(f.Fields, field, byOffset)
			joined.join(Origin{Fields: 1 << at, Bases: truth(field.Bytes == 8) << at}, true)
		}
		changed, f.Of[reg] = changed || joined != f.Of[reg], joined
	}
	return changed
}

// adds reports whether a source goes into the result unscaled, so that a pointer stays one.
func (in *Instr) adds(source int) bool {
	switch in.Name() {
	case "mov", "add", "cvt", "and", "or", "xor", "st":
		return true
	case "sub":
		return source == 0
	case "selp":
		return source < 2
	case "mad":
		return source == 2
	default:
		return false
	}
}
