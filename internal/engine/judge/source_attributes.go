package judge

import (
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/rules"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/occupancy"
)

// cooperativeBlocks returns those of a cooperative grid that is open, unless the GPU's figures go into it.
func (o *openLaunch) cooperativeBlocks() *formula.Expr {
	if !o.bound.IsCooperative || slices.Contains(o.bound.Grid[:], nil) {
		return nil
	}
	blocks := formula.Mul(o.bound.Grid[:]...)
	if !o.isOpen(blocks) || o.reads(blocks, func(in input) bool { return in.Kind == source.Fixed }) {
		return nil
	}
	return blocks
}

// mostResident is how many of its blocks can run at once, if only their threads limit that.
func (o *openLaunch) mostResident() int64 {
	threads := int64(1)
	for _, side := range o.bound.Block {
		if side != nil {
			least, _ := o.space.Hull(side)
			threads *= min(max(1, least), launch.WarpSize*launch.WarpSize)
		}
	}
	return o.tightest(func(device devices.Device) int64 {
		resident, _ := occupancy.Compute(device, launch.Kernel{}, threads, 0) // Another rule reports a block that fits no SM.
		return max(1, resident.BlocksPerSM) * device.MaxSMs.Or(device.SMs)
	})
}

// checkClusters looks at what the rules cannot, since the grid or the cluster is open.
func (o *openLaunch) checkClusters(judged *Judgement) {
	l := &o.bound
	mayNotBeResident := l.IsCooperative && slices.ContainsFunc(l.Grid[:], o.isOpen) && o.cooperativeBlocks() == nil
	judged.isOpen = judged.isOpen || mayNotBeResident || slices.ContainsFunc(l.Cluster, o.isOpen)
	for axis, side := range l.Cluster {
		grid := l.Grid[axis]
		if o.isOpen(side) || grid == nil || !o.isOpen(grid) {
			continue
		}
		found := o.firstPoint(formula.Less(formula.Const(0), side), formula.Mod(grid, side))
		judged.isOpen = judged.isOpen || !found.isNo()
		if !found.Found || o.reads(grid, func(in input) bool { return in.isFree() && in.Kind != source.Count }) {
			continue
		}
		name, at := diag.GridFigure(axis), o.pointOf(found.Values, grid)
		message := fmt.Sprintf("%s = %s need not be a multiple of the cluster's %s, as at %s", name, abridged(grid), side, inWords(at))
		f := rules.NewFinding(rules.ClusterGrid, diag.Unknown, message, "round the grid up to whole clusters")
		f.Figure, f.At = name, at
		judged.Findings = append(judged.Findings, f)
	}
}
