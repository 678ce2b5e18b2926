package judge

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// judgeHazards reports what the source of the kernel shows. It comes after the build, which has the last word.
func (o *openLaunch) judgeHazards(judged *Judgement) error {
	if len(o.stated.Hazards) == 0 {
		return nil
	}
	view, err := o.bind(withInputsOfHazards(*o.stated))
	if err != nil || view.reached.isNo() {
		return err
	}
	isBuilt := o.build != nil && len(o.build.keysOf(&o.stated.Kernel)) > 0
	wasRun := isBuilt && !slices.ContainsFunc(o.bound.Figures(), o.isOpen)
	own := &Judgement{Branch: &Branch{}}
	for _, h := range view.bound.Hazards {
		switch {
		case slices.Contains(h.Formulas(), nil):
		case h.Kind == source.Stale:
			own.warn(h, rules.StaleSize, "", "remove the static",
				"%s is static, so it keeps what the first call gave it", view.named(h))
		case h.Kind == source.ShortGrid:
			view.judgeShortGrid(own, h)
		case h.Kind == source.SpareThreads:
			view.judgeSpareThreads(own, h)
		case h.Kind == source.SharedOverrun && !wasRun:
			view.judgeSharedIndex(own, h)
		case h.Kind == source.SharedTotal && !isBuilt:
			view.judgeSharedTotal(own, h)
		case h.Kind == source.OtherBlock:
			view.judgeOtherBlock(own, h)
		case h.Kind == source.LargeTiles && !isBuilt:
			view.judgeTiles(own, h)
		}
	}
	view.judgeWraps(own)
	judged.take(own)
	return nil
}

func withInputsOfHazards(l source.Launch) *source.Launch {
	var read []string
	for _, h := range l.Hazards {
		read = append(read, site.NamesIn(h.Formulas()...)...)
	}
	isUnread := func(in source.Input) bool { return !slices.Contains(read, in.Name) }
	l.Inputs = slices.Concat(l.Inputs, slices.DeleteFunc(slices.Clone(l.ArgumentInputs), isUnread))
	l.ArgumentInputs, l.Arguments, l.Floors = nil, nil, nil
	return &l
}

// take adds the findings of the rules that have none as grave yet, in the place of their notes.
func (j *Judgement) take(other *Judgement) {
	var added []diag.Finding
	for _, f := range other.Findings {
		isOfRule := func(old diag.Finding) bool { return old.Rule == f.Rule }
		isSaid := slices.ContainsFunc(j.Findings, func(old diag.Finding) bool { return isOfRule(old) && diag.BySeverity(old, f) <= 0 })
		if !isSaid && (f.Rule == rules.IndexOverflow || !slices.ContainsFunc(added, isOfRule)) {
			j.Findings, added = slices.DeleteFunc(j.Findings, isOfRule), append(added, f)
		}
	}
	j.Findings = append(j.Findings, added...)
	j.Limits, j.Narrow, j.isOpen = append(j.Limits, other.Limits...), other.Narrow, j.isOpen || other.isOpen
}

func (j *Judgement) warn(h source.Hazard, rule string, figure diag.Figure, fix, format string, values ...any) *diag.Finding {
	f := rules.NewFinding(rule, diag.Unknown, fmt.Sprintf(format, values...), fix)
	f.Figure = figure
	if h.At.Line > 0 {
		f.Cause = &h.At
	}
	j.Findings = append(j.Findings, f)
	return &j.Findings[len(j.Findings)-1]
}

// named is what a hazard is about, with its place.
func (o *openLaunch) named(h source.Hazard) string {
	at := h.At.WholeLine()
	switch {
	case at.Line == 0:
		return h.Text
	case at.File == o.written.Position.File:
		return fmt.Sprintf("%s (line %d)", h.Text, at.Line)
	}
	return fmt.Sprintf("%s (%s)", h.Text, at.Where())
}

// isSize is true of the inputs that grow with the data, as far as is known.
func isSize(in input) bool {
	return in.declared.IsGiven() || (in.isFree() && in.MayBeSize())
}

// readsOnlyFrom reports whether each free input of a formula is one of some others' too.
func (o *openLaunch) readsOnlyFrom(e *formula.Expr, others ...*formula.Expr) bool {
	return !slices.ContainsFunc(e.Slots(), func(slot int) bool {
		isShared := slices.ContainsFunc(others, func(other *formula.Expr) bool { return other != nil && other.Reads(slot) })
		return o.inputs[slot].isFree() && !isShared
	})
}

// judgeShortGrid warns where the grid is computed from the size that the kernel checks. A fixed one only has a limit.
func (o *openLaunch) judgeShortGrid(judged *Judgement, h source.Hazard) {
	side, figure := o.bound.Grid[h.Axis], diag.GridFigure(h.Axis)
	if side == nil || !o.readsOnlyFrom(h.Limit, append(o.bound.Figures(), h.Value)...) || o.restsOnGuesses(h.Limit) {
		return
	}
	isFixed := !o.isOpen(side) && o.isOpen(h.Value)
	if !isFixed && (!o.readsOnlyFrom(h.Value, side) || o.isOpen(side) != o.isOpen(h.Value)) {
		return
	}
	// What a vector's width leaves over is most often ruled out elsewhere, and numbers may be meant to skip a block.
	leastMissed := formula.Const(launch.WarpSize)
	if !h.Value.Varies() {
		leastMissed = formula.Max(leastMissed, formula.Mul(formula.Const(2), formula.CeilDiv(h.Limit, side)))
	}
	falls := formula.And(h.When, formula.Less(formula.Const(0), side), formula.Less(formula.Const(0), h.Limit))
	c := o.startClimb(formula.Const(1))
	if c == nil || !c.reaches(formula.And(falls, formula.LessEq(leastMissed, formula.Sub(h.Value, h.Limit))), isSize) {
		return
	}
	covered, _ := h.Limit.Size(c.point) // The condition has just read it there.
	if isFixed || covered > math.MaxInt32 {
		limit := Limit{Rule: rules.Coverage, Figure: figure, Of: abridged(h.Value), Value: covered, At: &h.At}
		limit.IsSize = o.reads(h.Value, isFreeCount) && !o.isOpen(h.Limit)
		judged.Limits = append(judged.Limits, limit)
		judged.isOpen = judged.isOpen || (isFixed && o.site.Waiver(rules.Coverage) == nil)
		return
	}
	first := ""
	if h.Value.Varies() {
		first = fmt.Sprintf(", as at %s = %s", abridged(h.Value), words.Count(covered+1))
	}
	f := judged.warn(h, rules.Coverage, figure, "give every element a block, or loop over the rest in the kernel",
		"%s = %s falls short, and the kernel does not loop, so %s misses what lies past %s%s",
		figure, abridged(side), o.named(h), words.Count(covered), first)
	f.At = diag.Point{{Name: h.Value.String(), Value: covered + 1}}
}

func (o *openLaunch) judgeSpareThreads(judged *Judgement, h source.Hazard) {
	c := o.startClimb(h.When)
	if c == nil || !o.reads(h.Limit, isSize) || !c.reaches(formula.Less(h.Limit, h.Value), isSize) {
		return
	}
	figure := diag.GridFigure(h.Axis)
	judged.warn(h, rules.OutOfBounds, figure, "check the index against the size in the kernel",
		"%s = %s rounds up, and no test keeps the spare threads from %s",
		figure, abridged(o.bound.Grid[h.Axis]), o.named(h))
}

func (o *openLaunch) judgeSharedIndex(judged *Judgement, h source.Hazard) {
	isOfBlock := o.readsOnlyFrom(h.Value, o.bound.Block[:]...) && o.readsOnlyFrom(h.When, o.bound.Figures()...)
	fits := formula.LessEq(h.Value, h.Limit)
	if o.isOpen(h.Limit) || !isOfBlock || o.restsOnGuesses(fits) || o.mayBeBuiltToFit(h, fits) {
		return
	}
	passes := formula.And(h.When, formula.Less(h.Limit, h.Value))
	for _, lim := range o.limits() {
		if lim.rule == rules.UnboundedBlock {
			passes = formula.And(passes, formula.Not(lim.breaksAt(lim.figure)))
		}
	}
	found := o.firstPoint(passes)
	if !found.Found {
		return
	}
	if slots := h.Value.Slots(); o.isOpen(h.Value) {
		if len(slots) == 1 && !slices.ContainsFunc(judged.Limits, func(l Limit) bool { return l.Rule == rules.OutOfBounds }) {
			in := o.inputs[slots[0]]
			judged.Limits = append(judged.Limits, Limit{
				Rule: rules.OutOfBounds, Figure: diag.ThreadsFigure, Of: in.Name, Value: found.Values[slots[0]] - 1,
				IsSize: isFreeCount(in), At: &h.At,
			})
		}
		judged.isOpen = judged.isOpen || o.site.Waiver(rules.OutOfBounds) == nil
		return
	}
	index, _ := h.Value.Size(found.Values) // The condition has just read both there.
	last, _ := h.Limit.Size(found.Values)
	f := judged.warn(h, rules.OutOfBounds, diag.ThreadsFigure, "size the array by the block, or test the thread's index",
		"the block's last warp takes item %s of the shared array %s, which has %s",
		words.Count(index), o.named(h), words.Count(last+1))
	f.Value, f.Limit = big.NewInt(index), big.NewInt(last)
}

// judgeSharedTotal only warns, as the compiler drops an array that is never read.
func (o *openLaunch) judgeSharedTotal(judged *Judgement, h source.Hazard) {
	if o.bound.DynamicSmem == nil {
		return
	}
	most := o.largestFor(kernelAttributes{})[diag.SmemFigure]
	static, _ := h.Value.Small()
	if dynamic, _ := o.bound.DynamicSmem.Small(); dynamic > 0 && static+dynamic > most {
		f := judged.warn(h, rules.DynamicSmem, diag.SmemFigure, "opt in with cudaFuncSetAttribute, or use less",
			"the kernel's arrays of %s and %s of dynamic shared memory pass %s, and no opt-in was seen",
			words.Bytes(static), words.Bytes(dynamic), words.Bytes(most))
		f.Value, f.Limit = big.NewInt(static+dynamic), big.NewInt(most)
	}
}

func (o *openLaunch) judgeOtherBlock(judged *Judgement, h source.Hazard) {
	both := formula.Less(h.Limit, h.Value)
	if o.isOpen(both) || o.restsOnGuesses(both) || o.mayBeBuiltToFit(h, formula.Operate("==", h.Value, h.Limit)) {
		return
	}
	if found := o.firstPoint(h.When); found.Found {
		threads, _ := h.Value.Size(found.Values) // The condition has just read both there.
		built, _ := h.Limit.Size(found.Values)
		f := judged.warn(h, rules.KernelShape, diag.ThreadsFigure, "launch the block that the kernel is built for",
			"%s is built for %s, and the block has %d", o.named(h), words.Plural(built, "thread"), threads)
		f.Value, f.Limit = big.NewInt(threads), big.NewInt(built)
	}
}

// mayBeBuiltToFit is true where only the kernel depends on a choice, as of an #if, and some choice fits the launch.
func (o *openLaunch) mayBeBuiltToFit(h source.Hazard, fits *formula.Expr) bool {
	isKernelsOwn := func(slot int) bool { return !o.inputs[slot].declared.IsGiven() && !h.Value.Reads(slot) }
	return slices.ContainsFunc(h.Limit.Slots(), isKernelsOwn) && o.firstPoint(fits).Found
}

// judgeTiles takes the least of an autotuner's configs, as it drops those that do not fit.
func (o *openLaunch) judgeTiles(judged *Judgement, h source.Hazard) {
	most := o.tightest(func(device devices.Device) int64 { return device.SmemPerBlockOptin })
	c := o.startClimb(h.When)
	if c == nil || !c.reaches(formula.Less(formula.Const(most), h.Value), input.isDeclared) {
		return
	}
	bytes, _ := h.Value.Size(c.point) // The condition has just read it there.
	f := judged.warn(h, rules.DynamicSmem, diag.SmemFigure, "use smaller tiles or fewer stages, or give Triton's cache with --from",
		"the tiles of %s take about %s at 16 bits, and a block may have %s", o.named(h), words.Bytes(bytes), words.Bytes(most))
	f.Limit, f.Severity = big.NewInt(most), diag.SeverityNote
}
