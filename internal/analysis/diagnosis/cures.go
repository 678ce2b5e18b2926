package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpucfg/gpucfg/internal/model"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/occupancy"
)

// Cure is a change to a kernel or to how its work is divided.
type Cure struct {
	Code, Message string
	// Source is the FILE:LINE that it is about, or is empty.
	Source string
	// Speedup is the most that it could give.
	Speedup float64
	// MostBlocks is how many an SM would hold with fewer registers. It is 0 for any other cure.
	MostBlocks int64
}

func (e *examiner) cures() []Cure {
	all := []Cure{e.moreBlocks(), e.noTail(), e.fewerRegisters(), e.lessSharedMemory()}
	for _, c := range e.Tracer.Cures(e.Launch) {
		mended := e.current
		mended.demand = c.Mended
		all = append(all, Cure{Code: c.Code, Message: c.Message, Source: c.Source, Speedup: e.price(mended)})
	}
	all = slices.DeleteFunc(all, func(c Cure) bool { return c.Speedup < leastSpeedup })
	for i := range all {
		all[i].Speedup *= usualError
	}
	slices.SortStableFunc(all, func(a, b Cure) int { return cmp.Compare(b.Speedup, a.Speedup) })
	return all
}

// Discount lowers each price to what a whole program would gain, and drops the cures that are then not worth their work.
func (d *Diagnosis) Discount(inProgram func(speedup float64) float64) {
	for i, c := range d.Cures {
		d.Cures[i].Speedup = min(c.Speedup, inProgram(c.Speedup))
	}
	d.Cures = slices.DeleteFunc(d.Cures, func(c Cure) bool { return c.Speedup < leastSpeedup*usualError })
}

// price is the model's gain, as far as the real time leaves room for it above the roofs that remain.
func (e *examiner) price(t trial) float64 { return e.priceTimes(t, 1) }

func (e *examiner) priceTimes(t trial, factor float64) float64 {
	r, err := e.run(t)
	if err != nil {
		return 0
	}
	return min(factor*e.result.TimeUS/r.TimeUS, e.timeUS()/e.roofs(t, r.Occupancy)[0].US)
}

// moreBlocks divides each block's work, as far as it is long enough, until the GPU is full.
func (e *examiner) moreBlocks() Cure {
	// A thread of fewer instructions has no loop to divide.
	const leastInstructions = 64
	d, blocks := &e.current.demand, blocksOf(e.Launch)
	parts := math.Floor(min(1/e.result.Waves, d.Issue/max(1, d.Warps)/leastInstructions))
	if parts < 2 || isSerial(d) {
		return Cure{}
	}
	split := e.current
	split.launch.Grid, split.demand = launch.Dim(int64(blocks*parts)), d.Scaled(1/parts)
	message := fmt.Sprintf("The grid has %s, and the GPU holds %s at once. "+
		"If the steps of its loop are independent, divide them among more blocks, as along grid.y.",
		words.Plural(int64(blocks), "block"), words.Count(e.result.Occupancy.BlocksPerSM*e.Device.SMs))
	// Time that the model does not explain is likely an SM's own, so idle SMs would share it too.
	unexplained := 1.0
	if blocks < float64(e.Device.SMs) {
		unexplained = max(1, e.timeUS()/e.result.TimeUS)
	}
	return Cure{Code: "too-few-blocks", Message: message, Speedup: min(parts, e.priceTimes(split, unexplained))}
}

// isSerial is true of a loop that goes round barriers on the same data, as each step then follows from the one before.
func isSerial(d *model.Demand) bool {
	var lines float64
	for _, b := range d.Buffers {
		lines += (b.ReadBytes + b.WrittenBytes) / model.LineBytes
	}
	return d.Barriers > lines
}

// noTail spreads the work evenly over whole waves.
func (e *examiner) noTail() Cure {
	waves := e.result.Waves
	if waves <= 1 || waves == math.Floor(waves) {
		return Cure{}
	}
	even, slots := e.current, e.result.Occupancy.BlocksPerSM*e.Device.SMs
	even.launch.Grid, even.demand = launch.Dim(int64(math.Ceil(waves))*slots), e.current.demand.Scaled(waves/math.Ceil(waves))
	message := fmt.Sprintf("The last of %.0f waves is only %s full. Divide the work among a multiple of %s blocks.",
		math.Ceil(waves), words.Percent(waves-math.Floor(waves)), words.Count(slots))
	return Cure{Code: "tail", Message: message, Speedup: e.price(even)}
}

// moreResident returns how many blocks an SM would hold if a limiter allowed twice as many, or 0 if no more than now.
func (e *examiner) moreResident(limiter occupancy.Limiter) int64 {
	resident := e.result.Occupancy
	most := min(2*resident.BlocksPerSM, int64(math.Ceil(blocksOf(e.Launch)/float64(e.Device.SMs))))
	for _, other := range []occupancy.Limiter{occupancy.Warps, occupancy.Blocks, occupancy.Registers, occupancy.SharedMemory} {
		if allowed, isLimit := resident.Allows(other); isLimit && other != limiter {
			most = min(most, allowed)
		}
	}
	if most <= resident.BlocksPerSM {
		return 0
	}
	return most
}

// fewerRegisters takes it that nothing more spills.
func (e *examiner) fewerRegisters() Cure {
	blocks, threads := e.moreResident(occupancy.Registers), e.Launch.Block.Count()
	if blocks == 0 {
		return Cure{}
	}
	capped := e.current
	regs := occupancy.MaxRegs(e.Device, threads, blocks)
	capped.kernel.Regs = launch.Given(regs)
	message := fmt.Sprintf("Its %d registers hold an SM to %s. "+
		"__launch_bounds__(%d, %d) caps them at %d, which pays if little spills.",
		e.Kernel.Regs.Or(0), words.Plural(e.result.Occupancy.BlocksPerSM, "block"), threads, blocks, regs)
	return Cure{Code: "registers", Message: message, Speedup: e.price(capped), MostBlocks: blocks}
}

func (e *examiner) lessSharedMemory() Cure {
	blocks, resident := e.moreResident(occupancy.SharedMemory), e.result.Occupancy
	if blocks == 0 {
		return Cure{}
	}
	used, smaller := e.Kernel.StaticSmem.Or(0)+e.Launch.DynamicSmem, e.current
	reserved := resident.SmemPerBlock - used
	smaller.kernel.StaticSmem = launch.Given[int64](0)
	smaller.launch.DynamicSmem = max(0, resident.SmemPerBlock*resident.BlocksPerSM/blocks-reserved)
	message := fmt.Sprintf("Its %s of shared memory hold an SM to %s. With %s, %d would fit.", words.Bytes(used),
		words.Plural(resident.BlocksPerSM, "block"), words.Bytes(smaller.launch.DynamicSmem), blocks)
	return Cure{Code: "shared-memory", Message: message, Speedup: e.price(smaller)}
}
