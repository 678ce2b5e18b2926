package demand

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/meter"
	"github.com/gpucfg/gpucfg/internal/model"
	"github.com/gpucfg/gpucfg/internal/ptx/ir"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Cure is a change to the kernel's accesses that no block can make up for.
type Cure struct {
	Code, Message string
	// Source is the FILE:LINE of the access, or is empty.
	Source string
	// Mended is the demand once every access of its kind is as cheap as can be.
	Mended model.Demand
}

// Cures returns one for each kind of access that is slow under a traced launch.
func (t *Tracer) Cures(l launch.Launch) (cures []Cure) {
	p := t.profiles[l]
	if p == nil {
		return nil
	}
	all := accesses(p.tally)
	for i, s := range p.tally.Sites {
		// An access that is seldom made is not worth mending, unless its like is.
		if s.Accesses == 0 || s.Accesses < all/100 {
			continue
		}
		cure, found := t.cureFor(p, i)
		if found && !slices.ContainsFunc(cures, func(c Cure) bool { return c.Code == cure.Code }) {
			cure.Source, cure.Mended = t.site(i).Source, t.mended(p, cure.Code)
			cures = append(cures, cure)
		}
	}
	return cures
}

func (t *Tracer) cureFor(p *profile, index int) (Cure, bool) {
	const manyPasses, fewLines = 4, 32
	s, in, step := p.tally.Sites[index], t.site(index), t.survey.steps[index]
	from, access := t.flow.Of[in.Address], t.describe(in, s.Stream)
	switch {
	case s.Stream < 0:
		passes := s.Passes / s.Accesses
		message := fmt.Sprintf("The %s needs %.0f passes because its threads meet in the same banks. "+
			"Pad the array's rows by one element.", access, passes)
		hasConflicts := passes >= manyPasses*float64(max(1, in.Span()/4))
		return Cure{Code: "bank-conflicts", Message: message}, hasConflicts && in.Kind != ir.Atomic && !from.Gathered
	case in.Kind == ir.Atomic:
		contended := p.tally.Streams[s.Stream].Counts[meter.Atomics] >= p.demand.Warps/2 && p.demand.Warps > 1
		isSmall := t.survey.footprints[s.Stream] <= fewLines*model.LineBytes
		message := fmt.Sprintf("Every warp's %s goes to the same few addresses. "+
			"Combine in shared memory first, and let each block do more.", access)
		return Cure{Code: "contended-atomics", Message: message}, contended && isSmall
	case from.Gathered && step != int64(in.Span()):
		lines := s.Lines / s.Accesses
		message := fmt.Sprintf("The %s goes where loaded values point, %.0f lines a warp if they are random. "+
			"Sorting the indices helps; no block does.", access, lines)
		return Cure{Code: "scattered-access", Message: message}, lines >= launch.WarpSize/2
	case step >= model.LineBytes:
		return t.rowCure(access, step, from), true
	default:
		message := fmt.Sprintf("Neighbouring threads are %d bytes apart in the %s. "+
			"A separate array for each field would let warps use whole lines.", step, access)
		return Cure{Code: "strided-access", Message: message}, step >= manyPasses*int64(in.Span()) && step >= model.SectorBytes
	}
}

func (t *Tracer) rowCure(access string, step int64, from ir.Origin) Cure {
	cure := Cure{
		Code: "x-indexes-rows",
		Message: fmt.Sprintf("threadIdx.x picks the row in the %s: neighbouring threads are %s bytes apart. ",
			access, words.Count(step)),
	}
	alongRows := slices.ContainsFunc(t.survey.steps, func(other int64) bool { return other > 0 && other <= 16 })
	switch {
	case !from.Thread.Has(1) && !from.Thread.Has(2):
		cure.Message += "Give each row to a warp, or store the matrix by columns."
	case alongRows:
		cure.Message += "Pass tiles through shared memory, so that loads and stores both run along rows."
	default:
		cure.Message += "Swap x and y in the index, so that x runs along a row."
	}
	return cure
}

// mended takes from a profile's demand what the accesses with a cure cost beyond the least.
func (t *Tracer) mended(p *profile, code string) model.Demand {
	d := p.demand.Scaled(1)
	var passes, loadedLines, spareLines float64
	usedBytes := map[int]float64{}
	for i, s := range p.tally.Sites {
		in := t.site(i)
		if s.Accesses == 0 {
			continue
		}
		isLoad := s.Stream >= 0 && in.Kind == ir.Load
		if isLoad {
			loadedLines += s.Lines
		}
		if cure, found := t.cureFor(p, i); !found || cure.Code != code {
			continue
		}
		bytes := s.Accesses * launch.WarpSize * float64(in.Span())
		least := math.Max(s.Accesses, bytes/model.LineBytes)
		passes += max(0, s.Passes-least)
		usedBytes[s.Stream] += bytes
		if isLoad {
			spareLines += max(0, s.Lines-least)
		}
	}
	d.L1Passes = max(0, d.L1Passes-passes)
	d.PathCycles = max(d.PathCycles-passes/max(1, d.Warps), d.Issue/max(1, d.Warps))
	for i := range d.Rereads {
		kept := 1 - spareLines/max(1, loadedLines)
		d.Rereads[i].Traffic, d.Rereads[i].Distance = d.Rereads[i].Times(kept), d.Rereads[i].Distance*kept
	}
	at := 0
	for stream := range p.tally.Streams {
		if p.tally.Streams[stream].Span() == 0 {
			continue
		}
		if bytes, isMended := usedBytes[stream]; isMended {
			mendBuffer(&d.Buffers[at], bytes, d.Warps)
		}
		at++
	}
	return d
}

// mendBuffer has warps move whole lines of the bytes that they use, and a block make each atomic once.
func mendBuffer(b *model.Buffer, usedBytes, warps float64) {
	inLines := func(bytes float64) model.Traffic {
		return model.Traffic{Requests: bytes / model.LineBytes, Sectors: bytes / model.SectorBytes}
	}
	b.ReadBytes, b.WrittenBytes = min(b.ReadBytes, usedBytes), min(b.WrittenBytes, usedBytes)
	b.Loads, b.Stores = inLines(b.ReadBytes), inLines(b.WrittenBytes)
	b.Atomics = min(b.Atomics/warps, b.Stores.Sectors)
	b.PartialSectors, b.SplitLines, b.Scattered = 0, 0, false
}
