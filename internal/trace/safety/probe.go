package safety

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/gpucfg/gpucfg/internal/trace/alu"
	"github.com/gpucfg/gpucfg/internal/trace/ir"
	"github.com/gpucfg/gpucfg/internal/trace/simt"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// faultKind is a way in which a block goes wrong. They are in the order in which they are named.
type faultKind int

const (
	sharedOverrun faultKind = iota
	sharedRace
	missingLane
	unwrittenRead
	lostValue
	countedTwice
	bufferOverrun
	// A clash changes a result. A repeat only does the same work twice.
	clash
	repeat
	uncovered
	faultKinds
)

// trial is what some blocks of one shape did.
type trial struct {
	block launch.Dim3
	// faults holds the first instruction with each kind of fault.
	faults [faultKinds]*ir.Instr
	// lost counts the values that were left unread in shared memory.
	lost int
	// byData says that made-up values decided addresses in shared memory.
	byData bool
	// stored and loaded are the distinct places, and bytes, that threads reach by their own index.
	stored, loaded float64
	// dynamicSmem is the bytes of it that were used.
	dynamicSmem int64
	// indexed holds the first access of each instruction whose address depends on both indices.
	indexed map[int]access
	// lastThread is, on each axis, the highest index of a thread with such an access, plus one.
	lastThread [3]int64
	// cutShort says that a block did not end, so that what it left undone means nothing.
	cutShort bool
}

type access struct {
	address uint64
	thread  int
	// lastThread is as in the trial, for this instruction.
	lastThread [3]int64
}

// owner is the thread that touched a place in global memory.
type owner struct {
	block, thread int32
	value         uint64
}

// prober is a simt.Observer that fills a trial.
type prober struct {
	*analysis
	machine *simt.Machine
	trial   *trial
	shadow
	// serial numbers the trial's blocks.
	serial           int32
	writers, readers map[uint64]owner
	loads            map[int]stretch
	sharesLoads      *ir.Instr
	addresses        alu.Lanes
}

func (a *analysis) newProber() *prober {
	return &prober{analysis: a, machine: a.plan.NewMachine(a.Binding), loads: map[int]stretch{}, writers: map[uint64]owner{}, readers: map[uint64]owner{}}
}

// generousSmem is more than any GPU gives a block.
const generousSmem = 256 << 10

// run runs blocks of one shape, one after another.
func (p *prober) run(block launch.Dim3, indices ...launch.Dim3) *trial {
	p.trial, p.sharesLoads = &trial{block: block, indexed: map[int]access{}}, nil
	clear(p.writers)
	clear(p.readers)
	clear(p.loads)
	l := launch.Launch{Grid: p.gridFor(block), Block: block}
	for i := range p.Program.Symbols {
		if p.Program.Symbols[i].IsDynamic() {
			l.DynamicSmem = generousSmem
		}
	}
	for serial, index := range indices {
		p.serial = int32(serial)
		p.reset()
		if err := p.machine.Run(simt.Block{Launch: l, Index: index}, p); err != nil {
			p.trial.cutShort = true
			break
		}
		p.findLostValues()
	}
	for _, buffer := range slices.Sorted(maps.Keys(p.loads)) {
		s := p.loads[buffer]
		p.trial.loaded += min(s.bytes, float64(s.end-s.start))
	}
	if p.trial.stored == 0 && p.sharesLoads != nil {
		p.fault(clash, p.sharesLoads) // a reduction would count those values twice
	}
	return p.trial
}

func (p *prober) fault(kind faultKind, in *ir.Instr) {
	if p.trial.faults[kind] == nil {
		p.trial.faults[kind] = in
	}
}

// Release implements simt.Observer.
func (p *prober) Release() { p.phase++ }

// Step implements simt.Observer.
func (p *prober) Step(w *simt.Warp, pc int, active uint32) {
	in := &p.Program.Instrs[pc]
	if active == 0 {
		return
	}
	if !in.IsAccess() {
		p.propagate(w, in, active)
		if in.Address != ir.NoReg && w.Addresses(in, active, &p.addresses) == ir.Global && p.code.flow.Of[in.Address].Bases != 0 {
			p.accessGlobal(w, pc, active, p.code.flow.Of[in.Address])
		}
		return
	}
	switch space := w.Addresses(in, active, &p.addresses); space {
	case ir.Shared:
		p.accessShared(w, in, active)
	case ir.Global:
		p.leave(w, in, active)
		if from := p.code.flow.Of[in.Address]; !from.Loaded {
			p.accessGlobal(w, pc, active, from)
		}
	default:
		p.define(w, in, active, 0)
	}
}

// maxPlaces bounds the memory that a trial takes.
const maxPlaces = 1 << 17

func (p *prober) accessGlobal(w *simt.Warp, pc int, active uint32, from ir.Origin) {
	in, t := &p.Program.Instrs[pc], p.trial
	first, last := w.Index*launch.WarpSize+bits.TrailingZeros32(active), w.Index*launch.WarpSize+bits.Len32(active)-1
	if from.Thread != 0 && from.Block != 0 && p.serial == 0 {
		site, seen := t.indexed[pc]
		if !seen {
			site = access{address: p.addresses[first%launch.WarpSize], thread: first}
		}
		row := int64(last) / t.block.X
		for axis, index := range [3]int64{int64(last) % t.block.X, row % t.block.Y, row / t.block.Y} {
			site.lastThread[axis], t.lastThread[axis] = max(site.lastThread[axis], index+1), max(t.lastThread[axis], index+1)
		}
		t.indexed[pc] = site
	}
	for rest := active; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		if p.isOutside(p.addresses[lane], in) {
			p.fault(bufferOverrun, in)
		}
		if len(p.writers)+len(p.readers) < maxPlaces {
			p.claim(w, in, lane, from)
		} else if p.code.hasFixedTile() {
			t.cutShort = true
		}
	}
}

// isOutside reports whether an address is beyond a buffer whose end is known.
func (p *prober) isOutside(address uint64, in *ir.Instr) bool {
	buffer, offset := ir.BufferAt(address)
	if buffer < 0 || buffer >= len(p.Binding.Buffers) {
		return false
	}
	size := p.Binding.Buffers[buffer].Bytes
	if size == 0 && p.code.blockAxes == 0 && len(p.Problem.Extent) > 0 && in.Kind == ir.Store {
		size = launch.Dim(launch.Dim(p.Problem.Extent...).Count(), int64(in.Span())).Count()
	}
	return size > 0 && (offset < 0 || offset+int64(in.Span()) > size)
}

// claim notes who touches a place, and finds two threads that do each other's work.
func (p *prober) claim(w *simt.Warp, in *ir.Instr, lane int, from ir.Origin) {
	address, mine := p.addresses[lane], owner{block: p.serial, thread: int32(w.Index*launch.WarpSize + lane)}
	counted := from.Thread != 0 && (p.serial == 0 || p.code.strides)
	if in.Kind != ir.Store {
		other, seen := p.readers[address]
		if !seen && counted && from.Block != 0 {
			p.countLoad(address, in, w.Weight)
		}
		if seen && other.block != mine.block && from.Thread != 0 && p.movesWithEveryBlock(from) && p.sharesLoads == nil {
			p.sharesLoads = in
		}
		p.readers[address] = mine
		return
	}
	mine.value = w.Reg(in.Src[0])[lane]
	other, seen := p.writers[address]
	_, wasRead := p.readers[address]
	p.writers[address] = mine
	switch {
	case !seen && counted:
		p.trial.stored += w.Weight
	case !seen || other.block == mine.block && other.thread == mine.thread:
	case wasRead && from.Thread != 0 || other.value != mine.value:
		p.fault(clash, in)
	case from.Thread != 0:
		p.fault(repeat, in)
	}
}

func (p *prober) movesWithEveryBlock(from ir.Origin) bool {
	return from.Block != 0 && from.Block == p.code.blockAxes
}
