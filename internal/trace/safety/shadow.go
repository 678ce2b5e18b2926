package safety

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/trace/alu"
	"github.com/gpucfg/gpucfg/internal/trace/ir"
	"github.com/gpucfg/gpucfg/internal/trace/simt"
)

const wordBytes = 4

// shadow follows undefined values, which come from lanes that do not exist and
// from shared memory that nothing wrote. They are a fault only once they leave the block.
type shadow struct {
	// undefined has a lane mask for each register of each warp. It is nil until there is one.
	undefined map[warpReg]uint32
	// cause is the fault that the first of them would be, and source where it arose.
	cause  faultKind
	source *ir.Instr
	words  []word
	// phase counts the barriers so far.
	phase int
	// allWritten and allRead say that shared memory was accessed in ways that were not followed.
	allWritten, allRead bool
}

type warpReg struct {
	warp int
	reg  ir.Reg
}

// word is one of shared memory.
type word struct {
	defined bool
	// unread is the store of a loaded value that nothing has read yet.
	// reader is the first instruction to have read that value.
	unread, reader *ir.Instr
	// phase, warp and value are of the last store. warp counts from 1.
	phase, warp int
	value       uint64
}

func (s *shadow) reset() { *s = shadow{words: s.words[:0]} }

func (s *shadow) undefinedIn(w *simt.Warp, regs []ir.Reg) (lanes uint32) {
	for _, reg := range regs {
		lanes |= s.undefined[warpReg{w.Index, reg}]
	}
	return lanes
}

// define sets which of the active lanes of an instruction's results are undefined.
func (s *shadow) define(w *simt.Warp, in *ir.Instr, active, undefined uint32) {
	if s.undefined == nil {
		return
	}
	for _, reg := range in.Dst {
		key := warpReg{w.Index, reg}
		if lanes := s.undefined[key]&^active | undefined&active; lanes != 0 {
			s.undefined[key] = lanes
		} else {
			delete(s.undefined, key)
		}
	}
}

func (s *shadow) arise(kind faultKind, in *ir.Instr) {
	if s.undefined == nil {
		s.undefined, s.cause, s.source = map[warpReg]uint32{}, kind, in
	}
}

func (p *prober) propagate(w *simt.Warp, in *ir.Instr, active uint32) {
	if in.Kind == ir.Opaque && slices.ContainsFunc(in.Src, func(reg ir.Reg) bool { return p.code.symbolOf(reg) != nil }) {
		p.allRead, p.allWritten = true, true
	}
	switch {
	case in.WarpWide && in.Name() == "shfl":
		p.define(w, in, active, p.shuffled(w, in, active))
	case p.undefined == nil:
	case in.Kind == ir.Compute && in.Name() == "selp":
		var first uint32
		for lane, chosen := range w.Reg(in.Src[2]) {
			first |= uint32(chosen&1) << lane
		}
		p.define(w, in, active, p.undefinedIn(w, in.Src[:1])&first|p.undefinedIn(w, in.Src[1:2])&^first|p.undefinedIn(w, in.Src[2:]))
	default:
		p.define(w, in, active, p.undefinedIn(w, in.Src))
	}
}

// shuffled returns the lanes that get an undefined value from a shuffle.
func (p *prober) shuffled(w *simt.Warp, in *ir.Instr, active uint32) (undefined uint32) {
	bad := p.undefinedIn(w, in.Src[:1]) | ^w.Threads
	mode := "idx"
	for _, other := range []string{"up", "down", "bfly"} {
		if strings.Contains(in.Opcode, other) {
			mode = other
		}
	}
	for rest := active; rest != 0 && bad != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		from, _ := alu.ShuffleSource(mode, lane, w.Reg(in.Src[1])[lane], w.Reg(in.Src[2])[lane])
		undefined |= bad >> from & 1 << lane
	}
	if undefined != 0 {
		p.arise(missingLane, in)
	}
	return undefined
}

// leave is called for an access to global memory.
func (p *prober) leave(w *simt.Warp, in *ir.Instr, active uint32) {
	if p.undefined != nil && p.undefinedIn(w, in.Src)&active != 0 {
		p.fault(p.cause, p.source)
	}
	p.define(w, in, active, 0)
}

func (p *prober) accessShared(w *simt.Warp, in *ir.Instr, active uint32) {
	byData := p.code.flow.Of[in.Address].Loaded
	if byData {
		p.trial.byData, p.allRead, p.allWritten = true, p.allRead || in.Kind == ir.Load, p.allWritten || in.Kind == ir.Store
	}
	incoming, undefined := p.undefinedIn(w, in.Src), uint32(0)
	carriesData := byData || slices.ContainsFunc(in.Src, func(reg ir.Reg) bool { return p.code.flow.Of[reg].Loaded })
	for rest := active; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		for i, words := 0, p.sharedWords(in, int64(p.addresses[lane]), byData); i < len(words); i++ {
			word := &words[i]
			if in.Kind != ir.Store && !word.defined && !p.allWritten {
				undefined |= 1 << lane
			}
			if in.Kind == ir.Load {
				p.readWord(word, in)
				continue
			}
			if in.Kind == ir.Store && !byData && in.Span() >= wordBytes {
				p.findRace(word, in, w.Index+1, w.Reg(in.Src[0])[lane])
			}
			word.defined, word.unread, word.reader = (incoming|undefined)>>lane&1 == 0, nil, nil
			if carriesData {
				word.unread = in
			}
		}
	}
	if undefined != 0 {
		p.arise(unwrittenRead, in)
	}
	p.define(w, in, active, undefined)
}

func (p *prober) readWord(w *word, in *ir.Instr) {
	if w.reader != nil && w.reader != in {
		p.fault(countedTwice, in)
	}
	if w.unread != nil {
		w.unread, w.reader = nil, in
	}
}

// findRace finds two warps that put different values in one word with no barrier between.
func (p *prober) findRace(w *word, in *ir.Instr, warp int, value uint64) {
	if w.warp != 0 && w.warp != warp && w.phase == p.phase && w.value != value {
		p.fault(sharedRace, in)
	}
	w.warp, w.phase, w.value = warp, p.phase, value
}

// sharedWords returns the words of one thread's access, or none if it overruns its array.
func (p *prober) sharedWords(in *ir.Instr, address int64, byData bool) []word {
	start, end, static := int64(0), int64(generousSmem), p.Program.StaticSmem
	if s := p.code.symbolOf(in.Address); s != nil && !s.IsDynamic() {
		start, end = s.Address, s.Address+s.Bytes
	}
	stop := address + int64(in.Span())
	if address < start || stop > end {
		if !byData {
			p.fault(sharedOverrun, in)
			p.machine.Stop()
		}
		return nil
	}
	if stop-static > p.trial.dynamicSmem && !byData {
		p.trial.dynamicSmem = stop - static
		if p.DynamicSmem != nil && stop-static > p.allowances[p.trial.block] {
			p.fault(sharedOverrun, in)
		}
	}
	last := int((stop + wordBytes - 1) / wordBytes)
	p.words = append(p.words, make([]word, max(0, last-len(p.words)))...)
	return p.words[address/wordBytes : last]
}

// Skip implements simt.Observer. The iterations that are jumped over may have
// accessed any shared word, unless barriers show that each starts afresh.
func (p *prober) Skip(_ *simt.Warp, index int, _ float64) {
	loop := p.plan.Loops()[index]
	body := p.Program.Instrs[loop.Header:loop.Latch]
	if slices.ContainsFunc(body, func(in ir.Instr) bool { return in.Kind == ir.Barrier }) {
		return
	}
	for i := range body {
		if in := &body[i]; in.IsAccess() && (in.Space == ir.Shared || p.code.symbolOf(in.Address) != nil) {
			p.allRead, p.allWritten = p.allRead || in.Kind != ir.Store, p.allWritten || in.Kind != ir.Load
		}
	}
}

func (p *prober) findLostValues() {
	for _, w := range p.words {
		if w.unread != nil && !p.allRead && p.serial == 0 {
			p.trial.lost++
			p.fault(lostValue, w.unread)
		}
	}
}
