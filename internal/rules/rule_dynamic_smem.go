package rules

import (
	"fmt"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

func dynamicSmem() Rule {
	return Rule{
		Name: DynamicSmem, Class: Driver, Severity: diag.SeverityError,
		Summary: "A block's shared memory must be within the default limit, or what the kernel opted in to.",
		Failing: "{grid: 200, block: 256, dynamic_smem: 64K}",
		Fixed:   "{grid: 200, block: 256, dynamic_smem: 64K, max_dynamic_smem: 64K}",
		require: requireDynamicSmem,
	}
}

func requireDynamicSmem(t *terms) []requirement {
	req := requirement{
		claim:      atMost(formula.Add(t.static, t.dynamic), formula.Const(t.Device.SmemPerBlock)),
		guard:      t.staticIsUsual(),
		key:        "dynamic-smem",
		caps:       diag.SmemFigure,
		cudaErrors: []string{errInvalidValue},
		message:    overDefaultSmem,
		fixes:      dynamicSmemFixes,
		advice:     "use less shared memory",
	}
	if t.Cooperative {
		req.cudaErrors = append(req.cudaErrors, errCooperativeTooLarge)
	}
	if t.MaxDynamicSmem != nil {
		req.claim, req.guard = atMost(t.dynamic, t.MaxDynamicSmem), t.staticFits().holds
		req.message = func(p *point) string {
			return fmt.Sprintf("a block asks for %s of dynamic shared memory, but cudaFuncSetAttribute set the limit to %s",
				p.bytes(t.dynamic), p.bytes(t.MaxDynamicSmem))
		}
	} else if t.ArchSpecific {
		return append(besideLargeStaticSmem(t), req)
	}
	if t.SmemAbove > 0 {
		return []requirement{req, roundedSmem(t)}
	}
	return []requirement{req}
}

func roundedSmem(t *terms) requirement {
	stated, limit := formula.Add(t.static, t.dynamic), formula.Const(t.Device.SmemPerBlockOptin)
	return requirement{
		claim:     atMost(formula.Add(stated, formula.Const(t.SmemAbove)), limit),
		guard:     formula.LessEq(stated, limit),
		key:       "dynamic-smem",
		undecided: true,
		message: func(p *point) string {
			return fmt.Sprintf("shared memory is rounded, and may be up to %s; the limit%s is %s",
				p.bytes(p.req.value), p.onCapability(), p.bytes(p.req.limit))
		},
		advice: "export the profile with sizes in bytes",
	}
}

// besideLargeStaticSmem is for dynamic memory without an opt-in. An H100's driver gives its limit as 0, yet grants it.
func besideLargeStaticSmem(t *terms) []requirement {
	isLarge := formula.And(formula.Not(t.staticIsUsual()), t.staticFits().holds)
	fits := atMost(formula.Add(t.static, t.dynamic), formula.Const(t.Device.SmemPerBlockOptin))
	return []requirement{{
		claim:      fits,
		guard:      isLarge,
		key:        "dynamic-smem",
		cudaErrors: []string{errInvalidValue},
		message: func(p *point) string {
			return fmt.Sprintf("a block asks for %s, the limit%s is %s",
				p.sharedMemory(t.dynamic), p.onCapability(), p.bytes(p.req.limit))
		},
		fixes:  dynamicSmemFixes,
		advice: "use less shared memory",
	}, {
		claim:     atMost(t.dynamic, formula.Const(0)),
		guard:     formula.And(isLarge, fits.holds),
		key:       "dynamic-smem",
		undecided: true,
		message: func(p *point) string {
			return fmt.Sprintf("a block asks for %s without opting in, which CUDA does not promise to grant",
				p.sharedMemory(t.dynamic))
		},
		fixes:  dynamicSmemFixes,
		advice: "opt in with cudaFuncSetAttribute",
	}}
}

func overDefaultSmem(p *point) string {
	t := p.terms
	text := fmt.Sprintf("a block asks for %s, the limit is %s", p.sharedMemory(t.dynamic), p.bytes(p.req.limit))
	switch {
	case t.Device.SmemPerBlockOptin <= t.Device.SmemPerBlock:
		return text + p.onCapability()
	case p.DynamicSmem <= p.optInRoom():
		return text + " without opting in"
	default:
		return fmt.Sprintf("%s, or %s after opting in%s",
			text, p.bytes(formula.Const(t.Device.SmemPerBlockOptin)), p.onCapability())
	}
}

func dynamicSmemFixes(p *point) []fix {
	allowed := p.MaxDynamicSmem.Or(max(0, p.terms.Device.SmemPerBlock-p.StaticSmem.Or(0)))
	most := min(p.DynamicSmem, p.optInRoom())
	reduce := func(size int64) string {
		return fmt.Sprintf("use at most %s of dynamic shared memory", words.Bytes(size))
	}
	var fixes []fix
	if most > allowed {
		optingIn := p.useOptIn(most)
		optingIn.change.Suffix = " before the launch"
		if most < p.DynamicSmem {
			optingIn.change.Advice = reduce(most) + ", and "
		}
		fixes = append(fixes, optingIn)
	}
	least := min(allowed, most)
	return append(fixes, p.propose(func(f *figures) { f.DynamicSmem = least }, "%s", reduce(least)))
}
