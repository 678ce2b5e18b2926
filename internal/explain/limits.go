package explain

import (
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/pkg/advisor"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

const axisNames = "xyz"

func unitsHolding(amount, unit int64) int64 { return (amount + unit - 1) / unit }

func (e *explanation) limits(c advisor.Candidate) []result.LimitUse {
	o, device := c.Outcomes[c.Worst], e.Scenarios[c.Worst].Target.Device
	l := o.Launch
	all := []result.LimitUse{use("threads per block", l.Block.Count(), min(device.MaxThreadsPerBlock, o.Kernel.MaxThreads.Or(device.MaxThreadsPerBlock)))}
	for axis, name := range axisNames {
		if side := l.Block.Array()[axis]; side > 1 && l.Block.Rank() > 1 {
			all = append(all, use("block."+string(name), side, device.MaxBlock.Array()[axis]))
		}
		if side := l.Grid.Array()[axis]; side > 1 || axis == 0 {
			all = append(all, use("grid."+string(name), side, device.MaxGrid.Array()[axis]))
		}
	}
	if regs, given := o.Kernel.Regs.Get(); given {
		perWarp := unitsHolding(regs*launch.WarpSize, device.RegAllocUnit) * device.RegAllocUnit
		all = append(all, use("registers per block", perWarp*unitsHolding(l.Block.Count(), launch.WarpSize), device.RegsPerBlock))
	}
	if smem := o.Kernel.StaticSmem.Or(0) + l.DynamicSmem; o.Kernel.MaxDynamicSmem.IsGiven() {
		all = append(all, use("shared memory per block, opted in", smem, device.SmemPerBlockOptin))
	} else if smem > 0 {
		all = append(all, use("shared memory per block", smem, device.SmemPerBlock))
	}
	return all
}

func use(name string, value, limit int64) result.LimitUse {
	return result.LimitUse{Name: name, Value: value, Limit: limit}
}
