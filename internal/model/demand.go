package model

import "slices"

// Sizes of the units in which global memory moves, in bytes.
const (
	SectorBytes = 32
	// BurstBytes is the least that L2 fetches from DRAM.
	BurstBytes = 64
	LineBytes  = 128
)

// Demand is the work of a launch's average block.
type Demand struct {
	// Warps is the number of warps that have work.
	Warps float64
	// Issue counts all warp instructions; the next four count those that use a pipe.
	// Int is for the busier of the two integer pipes.
	Issue, FP32, FP64, Int, SFU float64
	// Conversions are those between integers and floats that older GPUs leave to the SFU.
	Conversions float64
	// L1Passes counts the cycles of the L1 and shared-memory pipe.
	L1Passes float64
	// SinglePasses counts the accesses of one pass, which cost extra on GPUs where an access takes at least two cycles.
	SinglePasses float64
	// Barriers counts the times that the block waits for all its warps.
	Barriers float64
	// PathCycles is the longest dependent path of a warp, without the waits
	// for global memory that Buffers and Rereads count.
	PathCycles float64
	Buffers    []Buffer
	Rereads    []Reread
	// Slabs is the length of the grid's slowest axis. A slab is the blocks that have the same index on that axis.
	Slabs float64
	// Heavier and Longer are the shares by which the heaviest block's
	// instructions and path exceed the average's.
	Heavier, Longer float64
	// Idle is the share of the grid, at its end, whose blocks find nothing to do. The rest is about the others.
	Idle float64
	// Uneven is how much the warps' work varies: its standard deviation over its mean.
	Uneven float64
	// WritesLeave says that other kernels run between its launches, and push all that it writes out of L2.
	WritesLeave bool
}

// placed returns the demand with the footprints of a whole launch.
func (d *Demand) placed(at Placement) *Demand {
	if !slices.ContainsFunc(d.Buffers, func(b Buffer) bool { return b.PerSlot }) {
		return d
	}
	placed := *d
	placed.Buffers = slices.Clone(d.Buffers)
	for i, b := range d.Buffers {
		if b.PerSlot {
			placed.Buffers[i].Footprint *= min(at.Blocks, at.Slots)
		}
	}
	return &placed
}

// Scaled returns a copy for a block of as many warps that has a share of the work.
func (d *Demand) Scaled(share float64) Demand {
	scaled := *d
	for _, count := range []*float64{
		&scaled.Issue, &scaled.FP32, &scaled.FP64, &scaled.Int, &scaled.SFU, &scaled.Conversions,
		&scaled.L1Passes, &scaled.SinglePasses, &scaled.Barriers, &scaled.PathCycles,
	} {
		*count *= share
	}
	scaled.Buffers, scaled.Rereads = slices.Clone(d.Buffers), slices.Clone(d.Rereads)
	for i := range scaled.Buffers {
		b := &scaled.Buffers[i]
		b.Loads, b.Stores, b.Waits = b.Loads.Times(share), b.Stores.Times(share), max(min(1, b.Waits), b.Waits*share)
		for _, count := range []*float64{&b.PartialSectors, &b.ReadBytes, &b.WrittenBytes, &b.SplitLines, &b.Atomics} {
			*count *= share
		}
	}
	for i := range scaled.Rereads {
		r := &scaled.Rereads[i]
		r.Traffic, r.Waits = r.Times(share), r.Waits*share
	}
	return scaled
}

// Traffic is what passes between an SM and L2. A request is for sectors of one line.
type Traffic struct{ Requests, Sectors float64 }

// Times returns a multiple of it.
func (t Traffic) Times(factor float64) Traffic {
	return Traffic{t.Requests * factor, t.Sectors * factor}
}

// furtherRequests is how many more than one it takes to move a whole line.
func (t Traffic) furtherRequests() float64 {
	if t.Sectors <= 0 {
		return 0
	}
	return max(0, t.Requests*LineBytes/SectorBytes/t.Sectors-1)
}

// Buffer is a block's use of one buffer.
type Buffer struct {
	// Footprint is the distinct bytes of it that the whole launch touches.
	Footprint float64
	// Loads are of sectors that the block has not read before. Stores always go to L2.
	Loads, Stores Traffic
	// PartialSectors are the stored sectors that one instruction does not fill.
	PartialSectors float64
	// ReadBytes and WrittenBytes are distinct within the block, in whole bursts and sectors.
	ReadBytes, WrittenBytes float64
	// SplitLines are the lines that the block writes in part and the next blocks do not finish.
	SplitLines float64
	// Aligned says that those lines are a large power of two apart.
	Aligned bool
	// Swept says that every slab of the grid ranges over all of it.
	Swept bool
	// Waits counts the loads on the block's longest path.
	Waits float64
	// Atomics counts the operations that L2 performs one after another, each on one sector.
	Atomics float64
	// FloatAtomics says that they are floating-point sums, which are not pipelined.
	FloatAtomics bool
	// Scattered says that addresses come from loaded values.
	Scattered bool
	// PerSlot says that each resident block has its own, of which Footprint is the size.
	PerSlot bool
}

// Reread is loads of what the block has read before, which hit if it is still cached.
type Reread struct {
	// Distance is the bytes of the lines that the block touches in between.
	Distance float64
	Traffic
	Waits float64
}

// Work is what the blocks of a launch do. The zero Work is an empty kernel.
// It has no exported fields or methods, because package sim shows it to other programs.
type Work struct {
	demand  *Demand
	blockUS float64
	listUS  []float64
	// trial replaces the machine's fitted constants.
	trial *Fitted
}

// Demanding returns the work of blocks that each demand d.
func Demanding(d Demand) Work { return Work{demand: &d} }

// DemandOf returns the demand of a Demanding work, else nil.
func DemandOf(w Work) *Demand { return w.demand }

// Trying returns the same work, to be priced with other constants.
func Trying(w Work, constants *Fitted) Work {
	w.trial = constants
	return w
}

// Lasting returns the work of blocks that each take us, whatever shares their SM.
func Lasting(us float64) Work { return Work{blockUS: us} }

// Listed returns the work of blocks that take these times, in launch order.
func Listed(us []float64) Work { return Work{listUS: us} }

// ListedTimes returns the times of a Listed work, else nil.
func ListedTimes(w Work) []float64 { return w.listUS }
