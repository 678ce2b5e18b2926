package rules

import (
	"fmt"
	"math"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

func cooperativeSize() Rule {
	return Rule{
		Name: CooperativeSize, Class: Driver, Severity: diag.SeverityError,
		Summary: "All blocks of a cooperative launch must be resident at once.",
		Failing: "{gpu: t4, grid: 1000, block: 256, cooperative: true}",
		Fixed:   "{gpu: t4, grid: 4 * sms, block: 256, cooperative: true}",
		require: requireCooperativeSize,
	}
}

func requireCooperativeSize(t *terms) []requirement {
	if !t.Cooperative || !t.Device.CooperativeLaunch {
		return nil
	}
	// A block that fits no SM is another rule's to report.
	guard := positive(t.blocksPerSM())
	var all []requirement
	if most, known := t.Device.MaxSMs.Get(); known {
		req := cooperativeTooLarge(t, guard, most)
		all, guard = append(all, req), formula.And(guard, req.holds)
	}
	if !t.knowsSMs() {
		req := cooperativeInDoubt(t, guard)
		all, guard = append(all, req), formula.And(guard, req.holds)
	}
	if len(t.Cluster) > 0 && t.Device.MaxClusterPortable > 0 {
		all = append(all, cooperativeClusters(t, guard))
	}
	return all
}

func (t *terms) knowsSMs() bool {
	return t.Device.MinSMs.IsGiven() && t.Device.MinSMs == t.Device.MaxSMs
}

func (t *terms) fewestSMs() int64 { return t.Device.MinSMs.Or(1) }

func (t *terms) residentOn(sms int64) *formula.Expr {
	return formula.Mul(t.blocksPerSM(), formula.Const(sms))
}

func cooperativeTooLarge(t *terms, guard *formula.Expr, sms int64) requirement {
	return requirement{
		claim:      atMost(t.blocks, t.residentOn(sms)),
		guard:      guard,
		key:        "grid",
		cudaErrors: []string{errCooperativeTooLarge},
		message: func(p *point) string {
			text := fmt.Sprintf("a cooperative launch needs all %s blocks resident, but only %s fit: %s on each of %s",
				p.value(), p.limit(), p.count(t.blocksPerSM()), words.Plural(sms, "SM"))
			switch {
			case t.knowsSMs():
			case t.Device.IsProduct:
				text += ", the most that it may have"
			default:
				text += ", the most of any " + t.cc() + " product"
			}
			return text
		},
		fixes:  cooperativeFixes,
		advice: sizeAtRunTime,
	}
}

const sizeAtRunTime = "size the grid at run time, as the SM count times cudaOccupancyMaxActiveBlocksPerMultiprocessor"

func cooperativeInDoubt(t *terms, guard *formula.Expr) requirement {
	nameTheGPU := "name the GPU" + t.hint(" (--gpu or --sms)") + ", or "
	return requirement{
		claim:      atMost(t.blocks, t.residentOn(t.fewestSMs())),
		guard:      guard,
		key:        "grid",
		undecided:  true,
		avoided:    true,
		cudaErrors: []string{errCooperativeTooLarge},
		message: func(p *point) string {
			products := "the SM count of " + t.cc() + " is not known"
			if most, known := t.Device.MaxSMs.Get(); t.Device.IsProduct {
				products = fmt.Sprintf("a GPU of this name may have %d to %d", t.fewestSMs(), most)
			} else if known {
				products = fmt.Sprintf("%s products have %d to %d", t.cc(), t.fewestSMs(), most)
			}
			return fmt.Sprintf("a cooperative launch of %s blocks, %s to an SM, needs %s SMs; %s",
				p.value(), p.count(t.blocksPerSM()), p.count(formula.CeilDiv(t.blocks, t.blocksPerSM())), products)
		},
		fixes: func(p *point) []fix {
			fixes := cooperativeFixes(p)
			for i := range fixes {
				fixes[i].change.Advice = nameTheGPU
			}
			return fixes
		},
		advice: nameTheGPU + sizeAtRunTime,
	}
}

// cooperativeClusters is undecided because a cluster lies within one GPC, and
// the SMs of each GPC differ even between cards of one product.
func cooperativeClusters(t *terms, guard *formula.Expr) requirement {
	return requirement{
		claim:      atMost(t.blocks, t.clusterBlocks()),
		guard:      formula.And(guard, formula.Less(formula.Const(1), t.clusterBlocks())),
		key:        "grid",
		undecided:  true,
		avoided:    true,
		cudaErrors: []string{errCooperativeTooLarge},
		message: func(p *point) string {
			return fmt.Sprintf("the SMs have room for all %s cooperative blocks, "+
				"but how many clusters of %s fit depends on how the card groups its SMs", p.value(), p.limit())
		},
		advice: "size the grid at run time with cudaOccupancyMaxActiveClusters",
	}
}

func cooperativeFixes(p *point) []fix {
	fitting := p.shrinkGrid(p.gridOfAtMost(p.int(p.terms.residentOn(p.terms.fewestSMs()))))
	if p.GridStride {
		return []fix{fitting}
	}
	return append(p.coveringFixes(), fitting)
}

// cooperativeBlocksPerSM is how many blocks an SM must hold for the verdict to
// stay: on the smallest product if the launch fits it, else on the largest.
func (p *point) cooperativeBlocksPerSM() int64 {
	t := p.terms
	sms := t.fewestSMs()
	if p.Grid.Count() > p.int(t.residentOn(sms)) {
		sms = t.Device.MaxSMs.Or(math.MaxInt64)
	}
	return max(p.int(formula.CeilDiv(t.blocks, nonZero(formula.Const(sms)))), 1)
}
