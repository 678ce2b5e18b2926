package eval

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// finish splits the run's launches by branch, and gives their inputs names from the source.
func (r *run) finish() {
	for _, f := range r.found {
		f.Hazards = slices.DeleteFunc(f.Hazards, func(h source.Hazard) bool { return r.isSeenTo(h, f) })
	}
	var all []*found
	for _, f := range r.found {
		f.Floors = slices.DeleteFunc(f.Floors, func(floor source.Floor) bool {
			return !floor.IsCeiled && (r.pads || r.handlesRemainder(floor.Count))
		})
		f.ChecksEmpty = slices.ContainsFunc(namesIn(f.path), func(key string) bool {
			return testsEmptiness.MatchString(r.inputs[key].Text)
		})
		if role := r.roleFor(f); !f.isCall || r.summaries.depth == ForAdvice {
			r.role = max(r.role, role)
		}
		for _, branch := range branchesOf(f, maxBranchDepth) {
			r.nameInputs(branch)
			all = append(all, branch)
		}
	}
	r.found = all
}

var (
	testsEmptiness = regexp.MustCompile(`(?i)(numel|nelement|empty|\.size)\(\)$`)
	testsWidth     = regexp.MustCompile(`(?i)32_?bit|int32|index32|64_?bit`)
)

// isSeenTo reports whether the host deals with a hazard in a way that its formulas do not show.
func (r *run) isSeenTo(h source.Hazard, f *found) bool {
	switch h.Kind {
	case source.SpareThreads:
		return r.pads || r.handlesRemainder(h.Limit)
	case source.ShortGrid:
		return r.handlesRemainder(h.Value) || slices.ContainsFunc(r.found, f.sharesWorkWith)
	case source.Wraps:
		return slices.ContainsFunc(f.path, func(holds expr) bool {
			_, most := boundIn(holds)
			limit, _ := cmp.Or(most, one).Small()
			isOfOthers := !slices.ContainsFunc(holds.Names(), func(key string) bool { return slices.Contains(h.Value.Names(), key) })
			isNamedSo := func(key string) bool { return testsWidth.MatchString(r.inputs[key].Text) }
			return (limit >= math.MaxInt32/2 && isOfOthers) || slices.ContainsFunc(holds.Names(), isNamedSo)
		})
	}
	return false
}

// sharesWorkWith is true of two launches of a kernel on one path, with other numbers for arguments.
func (f *found) sharesWorkWith(other *found) bool {
	isSame := func(a, b expr) bool { return a == b || (a != nil && b != nil && a.Same(b)) }
	return f.Kernel.Name == other.Kernel.Name && slices.EqualFunc(f.path, other.path, isSame) &&
		!slices.EqualFunc(f.Arguments, other.Arguments, isSame)
}

// handlesRemainder reports whether the code computes the remainder of a count, or of one of its factors.
func (r *run) handlesRemainder(count expr) bool {
	spelling, operands := count.Parts()
	if slices.ContainsFunc(r.remainders, count.Same) {
		return true
	}
	return spelling == "*" && slices.ContainsFunc(operands, r.handlesRemainder)
}

// followsCallers is true of the hazards that the values of a function's callers may show or rule out.
func followsCallers(h source.Hazard) bool {
	return h.Kind == source.SpareThreads || h.Kind == source.SharedOverrun || h.Kind == source.OtherBlock
}

// roleFor says why a launch makes the callers of its function worth reading.
func (r *run) roleFor(f *found) role {
	if f.forwards != 0 {
		return forwarder
	}
	limited := f.Figures()[1:] // grid.x is legal at almost any size
	if r.summaries.depth == ForAdvice {
		limited = slices.Concat(f.Figures(), f.Passed(), f.TemplateValues)
	}
	for _, floor := range f.Floors {
		limited = append(limited, floor.Count)
	}
	for _, h := range f.Hazards {
		if followsCallers(h) {
			limited = append(limited, h.Formulas()...)
		}
	}
	if slices.ContainsFunc(namesIn(limited), func(key string) bool { return r.inputs[key].isParameter }) {
		return launcher
	}
	return noRole
}

func namesIn(formulas []expr) (names []string) {
	for _, e := range formulas {
		if e == nil {
			continue
		}
		for _, name := range e.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// maxBranchDepth is how often a launch may be split in two.
const maxBranchDepth = 6

// branchesOf simplifies a launch by its path's conditions, and splits it wherever a figure chooses a constant.
func branchesOf(f *found, depth int) []*found {
	const mostBranches = 12
	for _, holds := range f.path {
		f.Launch = f.Rewritten(func(e expr) expr { return given(e, holds) })
	}
	at := slices.IndexFunc(f.Figures(), choosesConstant)
	if at < 0 || depth == 0 {
		return []*found{f}
	}
	_, operands := f.Figures()[at].Parts()
	var all []*found
	for _, holds := range []expr{operands[0], not(operands[0])} {
		branch := *f
		branch.path, branch.IsBranch = append(slices.Clip(f.path), conjuncts(holds)...), true
		branch.choices = append(slices.Clip(f.choices), holds)
		branch.Launch = branch.Rewritten(func(e expr) expr { return given(e, holds) })
		all = append(all, branchesOf(&branch, depth-1)...)
	}
	if len(all) > mostBranches {
		return []*found{f}
	}
	return all
}

func choosesConstant(figure expr) bool {
	if figure == nil {
		return false
	}
	spelling, operands := figure.Parts()
	return spelling == "?" && slices.ContainsFunc(operands[1:], func(branch expr) bool {
		v, isConstant := branch.Small()
		return (isConstant && v > 1) || choosesConstant(branch)
	})
}

// given simplifies a formula where a condition holds.
func given(e, holds expr) expr {
	if e.Nodes() == 1 && e.Variable() == "" {
		return e
	}
	if spelling, operands := holds.Parts(); spelling == "==" {
		for i, side := range operands {
			if _, isConstant := side.Small(); isConstant {
				e = e.Replace(operands[1-i], side)
			}
		}
	}
	return decided(e, holds)
}

func decided(e, holds expr) expr {
	spelling, operands := e.Parts()
	switch {
	case e.Nodes() <= holds.Nodes():
		return e
	case spelling == "?" && operands[0].Same(holds):
		return decided(operands[1], holds)
	case spelling == "?" && not(operands[0]).Same(holds):
		return decided(operands[2], holds)
	}
	simpler := make([]expr, len(operands))
	for i, operand := range operands {
		simpler[i] = decided(operand, holds)
	}
	if slices.Equal(simpler, operands) {
		return e
	}
	return formula.Operate(spelling, simpler...)
}
