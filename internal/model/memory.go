package model

import "math"

const (
	// sliceBytes of consecutive addresses go to one slice of L2.
	sliceBytes = 512
	// driftSteps is the dependent loads after which blocks have half lost step with each other.
	driftSteps = 16
)

// caches is how the caches serve one launch.
type caches struct {
	// l1 and l2 are the traffic after which they have lost half their lines.
	l1, l2 float64
	// kept is the bytes that stay in L2 from one launch to the next, and cold the share of the data that does not.
	kept, cold float64
	// far is the share that is no longer in the half of L2 that is near the SM which reads it.
	far float64
	// traffic is the bytes that pass through the caches, stores included, for each byte that is read.
	traffic float64
	// own is the share of what a block reads that its neighbours do not fetch for it.
	own float64
}

// memoryCost is the cycles that a block's global accesses take.
type memoryCost struct {
	// l2 assumes one SM's share of L2's bandwidth. read, written and atomics assume all of the GPU's.
	l2, read, written, atomics float64
	stores                     Traffic
	// atomicsSent counts those that the SM passes on.
	atomicsSent float64
	// slice is the time of the busiest slice of L2, where all blocks store to the same few lines.
	slice float64
	// waiting is the stalls on the block's critical path, and waits counts those of them that miss L1.
	waiting, waits float64
	// requests counts the loads that miss L1.
	requests float64
}

func (c *Cost) cachesFor(at Placement) caches {
	m, fit := c.machine, c.fit
	var footprint, read, written, shared float64
	for i := range c.demand.Buffers {
		b := &c.demand.Buffers[i]
		footprint, read, written = footprint+b.Footprint, read+b.ReadBytes, written+b.WrittenBytes
		shared += b.ReadBytes * c.sharedWithNeighbours(b, b.ReadBytes, at)
	}
	l2 := max(1, m.l2Bytes)
	var far float64
	if at.Blocks > at.Slots { // each launch then gives an SM other blocks, so both halves keep copies
		far = fit.farShare * min(1, max(0, 2*footprint/l2/fit.l2Keeps-1))
	}
	return caches{
		far: far, own: 1 - shared/max(read, 1),
		l1: fit.l1Reach * max(leastL1Bytes, m.l1AndSmem-at.SmemPerSM), l2: fit.l2Reach * l2,
		kept: fit.l2Keeps * l2, cold: min(1, max(0, (footprint/l2-fit.l2Keeps)/fit.l2Spills)),
		traffic: 1 + fit.storeWeight*written/max(read, written, 1),
	}
}

// evicted returns the share of its lines that a cache has lost after some traffic.
func (c *Cost) evicted(traffic, reach float64) float64 {
	const negligible = 1.0 / 32
	if traffic < negligible*reach {
		return 0
	}
	return 1 / (1 + math.Pow(reach/traffic, c.fit.sharpness))
}

func (c *Cost) l2Cycles(sectorTimes float64) float64 {
	return sectorTimes * SectorBytes / c.machine.l2BytesPerClock
}

func (c *Cost) loadCycles(t Traffic) float64 {
	return c.l2Cycles(max(t.Requests*c.fit.loadRequest, t.Sectors*c.fit.loadSector))
}

func (c *Cost) storeCycles(b *Buffer) float64 {
	fit, split := c.fit, c.fit.splitLine
	if b.Aligned {
		split = fit.alignedLine
	}
	return c.l2Cycles(b.Stores.Requests*fit.storeRequest + b.Stores.Sectors*fit.storeSector +
		b.PartialSectors*fit.partialSector + b.Atomics*fit.atomicSector + b.SplitLines*split*c.caches.cold)
}

func (c *Cost) latency(missesL1, missesL2 float64) float64 {
	m := c.machine
	return m.l1Latency + missesL1*(m.l2Latency-m.l1Latency+missesL2*(m.dramLatency-m.l2Latency))
}

// lostBetweenBlocks returns the share of what other blocks have fetched that L2
// no longer holds: for regular indices, and for scattered ones.
func (c *Cost) lostBetweenBlocks() (regular, scattered float64) {
	var slab, random float64
	for i := range c.demand.Buffers {
		switch b := &c.demand.Buffers[i]; {
		case b.Scattered:
			slab, random = slab+b.Footprint/max(1, c.demand.Slabs), random+b.Footprint
		case b.Swept:
			slab += b.Footprint
		default:
			slab += b.Footprint / max(1, c.demand.Slabs)
		}
	}
	return c.evicted(slab, c.caches.l2), max(0, 1-c.caches.kept/max(1, random))
}

// sharedWithNeighbours is the share of a block's bytes that the blocks which run with it fetch at about the same time.
// Those are a slab of the grid, or more if more are resident.
func (c *Cost) sharedWithNeighbours(b *Buffer, bytes float64, at Placement) float64 {
	if b.Scattered {
		return 0
	}
	together := min(at.Blocks, max(at.Slots, at.Blocks/max(1, c.demand.Slabs)))
	distinct := b.Footprint
	if !b.Swept {
		distinct *= together / at.Blocks
	}
	return c.fit.inStepShare * max(0, 1-distinct/(together*max(bytes, 1)))
}

// firstTouches prices the accesses that no earlier one of the same block can have cached.
func (c *Cost) firstTouches(at Placement) memoryCost {
	m, fit, blocks := c.machine, c.fit, at.Blocks
	lostRegular, lostScattered := c.lostBetweenBlocks()
	var requests float64
	for i := range c.demand.Buffers {
		requests += c.demand.Buffers[i].Loads.Requests
	}
	var cost memoryCost
	var mostDrift float64
	for i := range c.demand.Buffers {
		b := &c.demand.Buffers[i]
		if b.Footprint == 0 {
			continue
		}
		read := b.ReadBytes * fit.readCost * (1 + m.shortRead*b.Loads.furtherRequests())
		written, lost := b.WrittenBytes*fit.writeCost*(1+m.shortWrite*b.Stores.furtherRequests()), lostRegular
		if b.Scattered {
			// An atomic on a sector that the block has not touched both fetches it and writes it back.
			updates := min(b.Atomics, b.WrittenBytes/SectorBytes)
			read = max(read, (b.Loads.Requests+updates)*fit.randomRequest)
			written = max(written, (b.Stores.Requests+updates)*fit.randomRequest) + b.PartialSectors*fit.randomPartial
			lost = lostScattered
		}
		// Some of what a block touches is new to the launch. Other blocks have fetched the rest.
		missed := func(bytes float64) float64 {
			fresh := min(1, b.Footprint/(blocks*max(bytes, 1)))
			return c.caches.cold * (fresh + (1-fresh)*lost*(1-c.sharedWithNeighbours(b, bytes, at)))
		}
		// An SM that reads a small buffer many times over keeps it in L1, unless the other loads push it out.
		stays := 1 - c.evicted(b.Footprint*requests/max(1e-3, b.Loads.Requests), c.caches.l1)
		missesL1 := 1 - stays*max(0, 1-b.Footprint/max(1, b.ReadBytes*math.Ceil(blocks/m.SMs)))
		missesL2, steps := missed(b.ReadBytes), max(1, b.Waits)
		drift := missesL2 * (steps - 1) / (steps + driftSteps)
		mostDrift = max(mostDrift, drift)
		byDrift := 1 + drift*fit.driftRead*LineBytes/max(LineBytes, b.ReadBytes/steps)
		cost.read += read * missesL2 * byDrift / m.dramBytesPerClock
		writtenBack := missed(b.WrittenBytes)
		if c.demand.WritesLeave && !b.PerSlot {
			writtenBack = max(writtenBack, min(1, b.Footprint/(blocks*max(b.WrittenBytes, 1))))
		}
		cost.written += written * writtenBack / m.dramBytesPerClock
		cost.l2 += missesL1*c.loadCycles(b.Loads) + c.storeCycles(b)
		cost.stores = Traffic{cost.stores.Requests + b.Stores.Requests, cost.stores.Sectors + b.Stores.Sectors}
		cost.atomicsSent += b.Atomics
		cost.atomics = max(cost.atomics, b.Atomics*c.atomicCycles(b))
		cost.slice = max(cost.slice, b.Stores.Sectors*fit.sameLineStore*m.pipelinedAtomicCycles/max(1, b.Footprint/sliceBytes))
		// One miss among the loads of a step holds up the block.
		atOnce := max(1, b.Loads.Requests/steps)
		cost.waiting += b.Waits * c.latency(1-math.Pow(1-missesL1, atOnce),
			max(c.caches.far, 1-math.Pow(1-missesL2, atOnce)))
		cost.waits += b.Waits * missesL1
		cost.requests += b.Loads.Requests * missesL1
	}
	cost.written *= 1 + mostDrift*fit.driftWrite
	return cost
}

// atomicCycles returns the time between two of the GPU's atomics on a buffer.
func (c *Cost) atomicCycles(b *Buffer) float64 {
	cycles := c.machine.pipelinedAtomicCycles / max(1, b.Footprint/sliceBytes)
	if b.FloatAtomics {
		return max(cycles, c.machine.atomicCycles/max(1, b.Footprint/LineBytes))
	}
	return cycles
}

// withRereads adds the rereads that miss, because the resident blocks have pushed the lines out.
func (c *Cost) withRereads(round Round) memoryCost {
	cost := c.first
	for _, r := range c.demand.Rereads {
		between := r.Distance * c.caches.traffic
		missesL1 := c.evicted(round.OnSM*between, c.caches.l1)
		missesL2 := c.caches.cold * c.caches.own * c.evicted(round.OnGPU*between*c.caches.own, c.caches.l2)
		cost.l2 += missesL1 * c.loadCycles(r.Traffic)
		cost.read += missesL1 * missesL2 * r.Sectors * SectorBytes / c.machine.dramBytesPerClock
		cost.waiting += r.Waits * c.latency(missesL1, missesL2)
		cost.waits += r.Waits * missesL1
		cost.requests += r.Requests * missesL1
	}
	return cost
}
