// Package diagnosis says what holds a launch back, and what each cure is worth by the model.
package diagnosis

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/analysis/demand"
	"github.com/gpucfg/gpucfg/internal/model"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/occupancy"
	"github.com/gpucfg/gpucfg/pkg/sim"
)

const (
	// A resource that is busy for boundingShare of the time bounds a launch, and from roofShare on that is at its roof.
	boundingShare, roofShare = 0.6, 0.8
	// leastSpeedup is the price from which a cure is worth its work.
	leastSpeedup = 1.1
	// usualError is the model's. A price allows for it, since it is the most that a cure could give.
	usualError = 1.1
)

// Subject is a launch of a kernel on a device.
type Subject struct {
	Device devices.Device
	Kernel launch.Kernel
	Launch launch.Launch
	// Tracer is nil without the kernel's code.
	Tracer *demand.Tracer
	Seen
}

// Seen is what a program's run showed of a launch.
type Seen struct {
	// MeasuredUS is 0 unless the launch was timed on this device.
	MeasuredUS float64
	// OthersBytes is the memory that the program's other kernels use.
	OthersBytes int64
}

// Diagnosis has only the SMs and the occupancy unless the launch was traced.
type Diagnosis struct {
	// Bottleneck is empty if it is not known. IsAtRoof says that its resource is all but saturated, and no cure is known.
	Bottleneck sim.Bottleneck
	IsAtRoof   bool
	// Uses are busiest first.
	Uses         []Use
	SMsUsed, SMs int64
	Occupancy    occupancy.Result
	// Reached is the occupancy of the SMs that are used, which a small grid holds down.
	Reached float64
	// Cures are most valuable first.
	Cures []Cure
}

// Use is the share of a launch's time for which a resource is busy.
type Use struct {
	Resource sim.Bottleneck
	Share    float64
}

// trial is a launch with its work, as it is or as a cure leaves it.
type trial struct {
	kernel launch.Kernel
	launch launch.Launch
	demand model.Demand
}

type examiner struct {
	Subject
	machine   *model.Machine
	simulator *sim.Simulator
	current   trial
	result    sim.Result
	// writesLeave is as in a demand.
	writesLeave bool
}

// Of returns nil for a launch that the device cannot run.
func Of(s Subject) *Diagnosis {
	resident, err := occupancy.Compute(s.Device, s.Kernel, s.Launch.Block.Count(), s.Launch.DynamicSmem)
	blocks := blocksOf(s.Launch)
	if err != nil || resident.BlocksPerSM == 0 || blocks < 1 {
		return nil
	}
	d := &Diagnosis{SMsUsed: int64(min(blocks, float64(s.Device.SMs))), SMs: s.Device.SMs, Occupancy: resident}
	d.Reached = resident.Occupancy * min(1, blocks/float64(d.SMsUsed*resident.BlocksPerSM))
	e := newExaminer(s)
	if e == nil {
		return d
	}
	for _, roof := range e.roofs(e.current, e.result.Occupancy) {
		d.Uses = append(d.Uses, Use{sim.Bottleneck(roof.Bound), min(1, roof.US/e.timeUS())})
	}
	d.Bottleneck, d.Cures = e.bottleneck(d.Uses[0]), e.cures()
	d.IsAtRoof = d.Uses[0].Share >= roofShare && d.SMsUsed == d.SMs && len(d.Cures) == 0
	return d
}

func blocksOf(l launch.Launch) float64 {
	return float64(l.Grid.X) * float64(l.Grid.Y) * float64(l.Grid.Z)
}

// newExaminer returns nil if the model cannot time the launch.
func newExaminer(s Subject) *examiner {
	if s.Tracer == nil || s.Tracer.Demand(s.Launch) == nil {
		return nil
	}
	e := &examiner{Subject: s, current: trial{s.Kernel, s.Launch, *s.Tracer.Demand(s.Launch)}}
	// Other kernels need not use all of their buffers.
	const timesL2 = 4
	e.writesLeave = s.OthersBytes > timesL2*s.Device.L2Bytes
	var machineErr, err error
	e.machine, machineErr = model.NewMachine(s.Device)
	if e.simulator, err = sim.New(s.Device); cmp.Or(machineErr, err) != nil {
		return nil
	}
	if e.result, err = e.run(e.current); err != nil {
		return nil
	}
	return e
}

func (e *examiner) run(t trial) (sim.Result, error) {
	return e.simulator.Run(t.kernel, t.launch, model.Demanding(t.demand))
}

func (e *examiner) timeUS() float64 { return cmp.Or(e.MeasuredUS, e.result.TimeUS) }

// roofs are highest first.
func (e *examiner) roofs(t trial, resident occupancy.Result) []model.Roof {
	at := model.Placement{
		Blocks: max(1, math.Round(blocksOf(t.launch)*(1-t.demand.Idle))),
		Slots:  float64(resident.BlocksPerSM * e.Device.SMs), SmemPerSM: float64(resident.SmemPerSM),
	}
	t.demand.WritesLeave = e.writesLeave
	cost := e.machine.Price(model.Demanding(t.demand), at)
	all := cost.Roofs(at)
	slices.SortStableFunc(all, func(a, b model.Roof) int { return cmp.Compare(b.US, a.US) })
	return all
}

// bottleneck goes by the measured time, for which a resource may be less busy than the model has it.
func (e *examiner) bottleneck(busiest Use) sim.Bottleneck {
	switch {
	case busiest.Share >= boundingShare:
		return busiest.Resource
	case slices.Contains([]sim.Bottleneck{sim.Dispatch, sim.Tail, sim.Launch}, e.result.Bottleneck):
		return e.result.Bottleneck
	}
	return sim.Latency
}
