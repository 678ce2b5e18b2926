package model

import (
	"math"

	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Bound names what limits a launch's speed.
type Bound string

// The bounds.
const (
	DRAM     Bound = "dram"
	L2       Bound = "l2"
	L1       Bound = "l1"
	Issue    Bound = "issue"
	Latency  Bound = "latency"
	Dispatch Bound = "dispatch"
	Atomics  Bound = "atomics"
	Tail     Bound = "tail"
	Launch   Bound = "launch"
)

// Placement is what a block's cost depends on, besides its work.
type Placement struct {
	// Blocks is the size of the grid, and Slots how many are resident at once.
	Blocks, Slots float64
	// SmemPerSM is taken from the L1 cache.
	SmemPerSM float64
}

// Cost is a block's work on one machine, in cycles.
type Cost struct {
	machine *Machine
	fit     *Fitted
	demand  *Demand
	// fixed is the cycles of a block whose time was given.
	fixed float64
	// issue and l1 are served by the block's SM.
	issue, l1 float64
	caches    caches
	first     memoryCost
}

// Price returns the cost of one block of work.
func (m *Machine) Price(w Work, at Placement) Cost {
	c := Cost{machine: m, fit: &m.fit, demand: w.demand, fixed: w.blockUS * m.CyclesPerUS}
	if w.trial != nil {
		c.fit = w.trial
	}
	d := w.demand
	if d == nil {
		return c
	}
	c.demand = d.placed(at)
	pipe := func(instructions, lanes float64) float64 { return instructions * launch.WarpSize / lanes }
	slots := c.fit.issueCycles * max(d.Issue/m.schedulers, pipe(d.FP32, m.fp32Lanes))
	special := d.SFU
	if m.conversionLanes <= m.sfuLanes {
		special += d.Conversions
	}
	pipes := max(pipe(d.FP64, m.fp64Lanes), pipe(d.Int*c.fit.intShare, m.intLanes), pipe(special, m.sfuLanes),
		d.Barriers*d.Warps*c.fit.barrierCycles)
	c.issue, c.l1 = norm(c.fit.resourceOverlap, slots, pipes), m.l1Cycles(d)*c.fit.passCycles
	c.caches = c.cachesFor(at)
	c.first = c.firstTouches(at)
	return c
}

// Round is some blocks that run together.
type Round struct {
	// OnSM share the busiest SM, and OnGPU the GPU.
	OnSM, OnGPU  float64
	TurnaroundUS float64
	// Last says that no block follows. The launch then waits for its heaviest one.
	Last bool
}

// Time returns the microseconds from the start of a block to the start of the next in its slot.
func (c *Cost) Time(r Round) (float64, Bound) {
	m, fit := c.machine, c.fit
	turnaround := r.TurnaroundUS * m.CyclesPerUS
	if c.demand == nil {
		return (c.fixed + turnaround) / m.CyclesPerUS, Latency
	}
	memory := c.withRereads(r)
	busy := c.resources(r, memory)
	outside := norm(fit.resourceOverlap, busy.l2, busy.dram)
	served := norm(fit.resourceOverlap, norm(fit.resourceOverlap, busy.issue, busy.l1), outside)

	own := c.path(memory, 0)
	path := c.path(memory, outside/norm(fit.memoryOverlap, own+turnaround, served))
	if r.Last {
		path *= 1 + c.demand.Longer
	}
	// A block starts and ends with little work to offer, which only other blocks can make up for.
	idle := turnaround + memory.waiting*(1/max(1, memory.waits)+fit.stragglerShare)
	exposed := min(1, fit.exposedShare*math.Pow(r.OnSM, -fit.exposedDecay)) * idle * served / (idle + served)
	overlap := fit.arithmeticOverlap + (fit.memoryOverlap-fit.arithmeticOverlap)*memory.waiting/max(1, own)
	cycles := norm(overlap, path+turnaround, served+exposed)
	cycles = norm(fit.dispatchOverlap, cycles, c.inLockstep(memory, busy, r.OnSM))
	if alone := busy.issue / r.OnSM; r.Last {
		// Older blocks go first, so the youngest ends alone and cannot hide its stalls.
		cycles += fit.drainShare * (1 - 1/r.OnSM) * (norm(fit.arithmeticOverlap, own, alone) - alone) * busy.issue / cycles
		// Atomics often come at a block's end, and then nothing is left to hide them.
		cycles += fit.lateAtomics * min(cycles, busy.atomics)
	}
	return norm(fit.dispatchOverlap, cycles, busy.atomics) / m.CyclesPerUS, busy.bound(own + turnaround)
}

// inLockstep is the least time of a block that goes round barriers. Its warps all wait for memory together and then all
// work together, so it cannot hide its own waits.
func (c *Cost) inLockstep(memory memoryCost, busy resources, blocks float64) float64 {
	// A few barriers only separate a block's start from its end, which Time counts as exposed.
	const fewBarriers = 4
	share := max(0, 1-fewBarriers/max(1, c.demand.Barriers))
	return share * (memory.waiting + norm(c.fit.resourceOverlap, busy.issue, busy.l1)/blocks)
}

// resources is the cycles that each resource needs to serve a round.
type resources struct {
	issue, l1, l2, dram, atomics float64
	// sending is the part of l2 for which the SM's own L1 is busy passing stores on, and served the rest.
	sending, served float64
}

func (c *Cost) resources(r Round, memory memoryCost) resources {
	m, blocks := c.machine, r.OnSM
	if r.Last {
		blocks += c.demand.Heavier
	}
	// An SM sends one store at a time, and shares with its neighbour the link that takes their sectors.
	const sectorShare = 0.45
	onPair := math.Ceil(r.OnGPU / math.Ceil(m.SMs/2))
	sending := m.storeRequestCycles * max(blocks*max(memory.stores.Requests, memory.atomicsSent), onPair*memory.stores.Sectors*sectorShare)
	served := max(blocks*memory.l2*c.fit.linkShare, memory.l2*r.OnGPU/m.SMs, r.OnGPU*memory.slice)
	busy := resources{
		issue: blocks * c.issue, l1: blocks * c.l1, l2: max(sending, served), sending: sending, served: served,
		dram: r.OnGPU * (memory.read + memory.written), atomics: r.OnGPU * memory.atomics,
	}
	if warps := math.Round(r.OnSM * c.demand.Warps); warps > 0 {
		// The busiest scheduler decides, and it has a whole number of warps.
		busy.issue *= 1 + c.fit.rounding*(math.Ceil(warps/m.schedulers)*m.schedulers/warps-1)
	}
	if memory.written > 0 {
		writing := memory.written / (memory.read + memory.written)
		busy.dram *= 1 - (1-c.fit.postedShare)*writing*writing
	}
	return busy
}

// Roof is the time in which one resource could serve a launch, if nothing else held that up.
type Roof struct {
	Bound Bound
	US    float64
}

// Roofs returns that of each resource. Only the SMs that get blocks serve.
func (c *Cost) Roofs(at Placement) []Roof {
	r := Round{OnGPU: min(at.Blocks, at.Slots)}
	r.OnSM = max(1, r.OnGPU/c.machine.SMs)
	busy, toUS := c.resources(r, c.withRereads(r)), at.Blocks/r.OnGPU/c.machine.CyclesPerUS
	return []Roof{
		{DRAM, busy.dram * toUS}, {L2, busy.served * toUS}, {L1, max(busy.l1, busy.sending) * toUS},
		{Issue, busy.issue * toUS}, {Atomics, busy.atomics * toUS},
	}
}

// bound names the busiest resource, unless the blocks' own path is much longer still.
func (busy resources) bound(path float64) Bound {
	// A resource that is needed for this share of the path is all but saturated.
	const nearly = 0.8
	bound, most := Latency, nearly*path
	for _, share := range [...]struct {
		bound  Bound
		cycles float64
	}{{Issue, busy.issue}, {L1, busy.l1}, {L2, busy.l2}, {DRAM, busy.dram}, {Atomics, busy.atomics}} {
		if share.cycles > most {
			bound, most = share.bound, share.cycles
		}
	}
	return bound
}

// path returns the cycles of a block's critical path when memory is busy for this share of the time. Each step waits
// for its slowest load, which is slower the more loads are in flight; over many steps that partly evens out.
func (c *Cost) path(memory memoryCost, busy float64) float64 {
	steps := max(1, memory.waits)
	inFlight := memory.requests / steps
	spread := c.fit.loadSpread * math.Log2(1+inFlight)
	if busy > 0 {
		spread += c.fit.busySpread * busy * math.Pow(inFlight, c.fit.busyPower)
	}
	return c.demand.PathCycles*c.fit.pathCycles + memory.waiting*(1+spread/math.Sqrt(steps))
}

// Crowded returns the blocks on the busiest SM in a last wave that follows
// full ones. It has more than its even share if its slots fall free together.
func (c *Cost) Crowded(even, most, fullWaves float64) float64 {
	return even + c.fit.clumpShare*(most-even)/fullWaves
}

// Dispatched returns the time of blocks that need runUS to run and dispatchUS to be started.
func (c *Cost) Dispatched(runUS, dispatchUS float64) float64 {
	if c.demand == nil {
		return max(runUS, dispatchUS)
	}
	return norm(1+c.fit.dispatchOverlap/(1+c.fit.unevenDispatch*c.demand.Uneven), runUS, dispatchUS)
}

// norm is the p-norm of two times: their maximum when one dominates, and more
// than that when they are close, because they never overlap perfectly.
func norm(p, a, b float64) float64 {
	large, small := max(a, b), min(a, b)
	if small == 0 {
		return large
	}
	return large * math.Exp(math.Log1p(math.Exp(p*math.Log(small/large)))/p)
}
