package safety

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/trace/ir"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// verdict is a faulty trial and its gravest fault.
type verdict struct {
	*trial
	kind faultKind
}

// judge turns trials into constraints, and returns the most ordinary sound block.
func (a *analysis) judge(trials []*trial, fallback launch.Dim3) launch.Dim3 {
	if len(trials) == 0 {
		return fallback
	}
	sound, faulty := slices.Clone(trials), []verdict(nil)
	for kind := range faultKinds {
		switch kind {
		case lostValue:
			forgiveOneLoss(sound)
		case countedTwice:
			// Only in a reduction must each value be read just once.
			if !slices.ContainsFunc(faulty, func(v verdict) bool { return v.kind == lostValue }) {
				continue
			}
		case uncovered:
			a.markUncovered(sound)
		}
		has := func(t *trial) bool { return t.faults[kind] != nil }
		if !slices.ContainsFunc(sound, func(t *trial) bool { return !has(t) }) {
			a.doubtCommonFault(kind, sound[0])
			continue
		}
		for _, t := range sound {
			if has(t) {
				faulty = append(faulty, verdict{t, kind})
			}
		}
		sound = slices.DeleteFunc(sound, has)
	}
	if slices.ContainsFunc(sound, func(t *trial) bool { return t.cutShort }) {
		a.doubt("A block runs too long to be followed to its end, so a shape that breaks it only later would be missed.")
	}
	a.explain(sound, faulty)
	a.measureSmem(sound, trials)
	a.report.Rebuild = a.Program.RequiredBlock.IsGiven() || len(sound) == 1 && len(trials) > 1
	return sound[0].block
}

// forgiveOneLoss is for a thread that keeps its own term in a register, and so always leaves one unread.
func forgiveOneLoss(trials []*trial) {
	if slices.ContainsFunc(trials, func(t *trial) bool { return t.lost == 0 }) {
		return
	}
	if slices.ContainsFunc(trials, func(t *trial) bool { return t.lost == 1 && t.block.Count() > 2*launch.WarpSize }) {
		for _, t := range trials {
			if t.lost == 1 {
				t.faults[lostValue] = nil
			}
		}
	}
}

func (a *analysis) doubt(format string, values ...any) {
	a.report.Doubts = append(a.report.Doubts, fmt.Sprintf(format, values...))
}

func (a *analysis) doubtCommonFault(kind faultKind, t *trial) {
	if kind <= unwrittenRead || kind == bufferOverrun && !a.anyMadeUp() {
		a.doubt("Under every block that was tried, %s.", a.reason(verdict{t, kind}))
	}
}

// explain picks, one by one, the constraint that rules out most of the faulty shapes that are left.
func (a *analysis) explain(sound []*trial, faulty []verdict) {
	possible := holdingFor(sound, a.code.threadAxes)
	for len(faulty) > 0 {
		var best launch.Constraint
		var ruledOut []verdict
		for _, c := range possible {
			if out := slices.DeleteFunc(slices.Clone(faulty), func(v verdict) bool { return c.Allows(v.block) }); len(out) > len(ruledOut) {
				best, ruledOut = c, out
			}
		}
		if len(ruledOut) == 0 {
			best, ruledOut = tightest(sound, faulty, a.code.threadAxes)
			if len(ruledOut) == 0 || a.Only.IsGiven() {
				a.explainSingly(sound[0].block, faulty)
				return
			}
			sound = slices.DeleteFunc(slices.Clone(sound), func(t *trial) bool { return !best.Allows(t.block) })
			possible = holdingFor(sound, a.code.threadAxes)
		}
		a.requireFor(best, ruledOut)
		faulty = slices.DeleteFunc(faulty, func(v verdict) bool { return !best.Allows(v.block) })
	}
}

// tightest returns the constraint that rules out most faulty shapes for each sound one that it gives up.
func tightest(sound []*trial, faulty []verdict, axes ir.Axes) (best launch.Constraint, ruledOut []verdict) {
	var bestGain float64
	for _, t := range sound {
		for _, c := range holdingFor([]*trial{sound[0], t}, axes) {
			out := slices.DeleteFunc(slices.Clone(faulty), func(v verdict) bool { return c.Allows(v.block) })
			givenUp := slices.DeleteFunc(slices.Clone(sound), func(t *trial) bool { return c.Allows(t.block) })
			if gain := float64(len(out)) / float64(1+len(givenUp)); gain > bestGain {
				best, ruledOut, bestGain = c, out, gain
			}
		}
	}
	return best, ruledOut
}

func (a *analysis) requireFor(c launch.Constraint, ruledOut []verdict) {
	witness := a.witness(ruledOut)
	c.Reason, c.Certain = a.reason(witness), a.isProof(witness)
	a.require(c)
}

// witness returns the fault to name: the block's in question, or else the most ordinary block's.
func (a *analysis) witness(ruledOut []verdict) verdict {
	only, given := a.Only.Get()
	if at := slices.IndexFunc(ruledOut, func(v verdict) bool { return given && v.block == a.withoutUnusedSides(only) }); at >= 0 {
		return ruledOut[at]
	}
	return slices.MinFunc(ruledOut, func(x, y verdict) int { return cmp.Compare(a.oddness(x.block), a.oddness(y.block)) })
}

// explainSingly is for faulty shapes that no rule tells from the sound ones: only a shape known to be sound is allowed.
func (a *analysis) explainSingly(sound launch.Dim3, faulty []verdict) {
	if only, given := a.Only.Get(); given {
		faulty = slices.DeleteFunc(faulty, func(v verdict) bool { return v.block != a.withoutUnusedSides(only) })
		if len(faulty) == 0 {
			return
		}
	}
	for axis, side := range sound.Array() {
		if a.code.threadAxes.Has(axis) {
			a.requireFor(launch.Constraint{Measure: sideMeasures[axis], Relation: launch.Exactly, Value: side}, faulty)
		}
	}
}

// holdingFor returns the constraints that every sound shape meets, the plainest first.
func holdingFor(sound []*trial, axes ir.Axes) []launch.Constraint {
	measures := []launch.Measure{launch.Threads}
	if axes > 1 {
		measures = append(slices.Clone(sideMeasures[:]), launch.Threads)
	}
	var all []launch.Constraint
	for _, measure := range measures {
		least, most, common := int64(mostThreads), int64(1), int64(0)
		for _, t := range sound {
			value := measure.Of(t.block)
			least, most = min(least, value), max(most, value)
			for rest := value; rest != 0; {
				common, rest = rest, common%rest
			}
		}
		add := func(relation launch.Relation, value int64) {
			all = append(all, launch.Constraint{Measure: measure, Relation: relation, Value: value})
		}
		if least == most {
			if measure != launch.Threads || axes <= 1 || len(sound) > 1 {
				add(launch.Exactly, least)
			}
			continue
		}
		add(launch.PowerOfTwo, 0)
		add(launch.AtMost, most)
		if common >= launch.WarpSize/2 {
			add(launch.MultipleOf, common)
		}
		add(launch.AtLeast, least)
		add(launch.EqualsX, 0)
		if most&(most-1) != 0 {
			add(launch.DivisorOf, most)
		}
	}
	return slices.DeleteFunc(all, func(c launch.Constraint) bool {
		return slices.ContainsFunc(sound, func(t *trial) bool { return !c.Allows(t.block) })
	})
}

func (a *analysis) reason(v verdict) string {
	in := v.faults[v.kind]
	place := a.code.where(in)
	var what string
	switch v.kind {
	case sharedOverrun:
		what = place + " overruns the launch's dynamic shared memory"
		if s := a.code.symbolOf(in.Address); s != nil && !s.IsDynamic() {
			what = fmt.Sprintf("%s overruns a shared array of %d bytes", place, s.Bytes)
		}
	case sharedRace:
		what = "two warps write the same word of shared memory at " + place
	case countedTwice:
		what = place + " takes a term of the reduction a second time"
	case missingLane:
		what = "the shuffle at " + place + " reads a lane that does not exist"
	case unwrittenRead:
		what = place + " reads shared memory that no thread wrote"
	case lostValue:
		what = "a value that " + place + " stores in shared memory is never read, as in a reduction that loses a term"
	case bufferOverrun:
		what = place + " runs past the end of a buffer"
	case clash, repeat:
		what = "two threads take the same element at " + place + ", as the block size is built into the index"
	default:
		what = "part of each block's elements is left out, as the block size is built into the index"
	}
	return fmt.Sprintf("with %s, %s", v.block, what)
}

// measureSmem finds the least need, fixed or for each thread, that covers the sound shapes.
func (a *analysis) measureSmem(sound, all []*trial) {
	if only, given := a.Only.Get(); given {
		sound = slices.DeleteFunc(slices.Clone(all), func(t *trial) bool { return t.block != a.withoutUnusedSides(only) })
	}
	if !slices.ContainsFunc(sound, func(t *trial) bool { return t.dynamicSmem > 0 }) {
		return
	}
	byThreads := func(x, y *trial) int { return int(x.block.Count() - y.block.Count()) }
	small, large := slices.MinFunc(sound, byThreads), slices.MaxFunc(sound, byThreads)
	var need SmemNeed
	if more := large.block.Count() - small.block.Count(); more > 0 {
		need.PerThread = max(0, (large.dynamicSmem-small.dynamicSmem+more/2)/more)
	}
	for _, t := range sound {
		need.Fixed += max(0, t.dynamicSmem-need.For(t.block))
	}
	a.report.Smem = launch.Given(need)
}
