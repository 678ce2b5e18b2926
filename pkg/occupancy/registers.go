package occupancy

import (
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// MaxRegs returns the most registers per thread at which this many blocks of
// this size are resident on one SM, or 0 if they are at no count.
func MaxRegs(dev devices.Device, threads, blocks int64) int64 {
	limits := &dev.Limits
	if !isUsable(limits) || threads < 1 || blocks < 1 ||
		blocks > min(limits.MaxBlocksPerSM, blocksByWarps(limits, &launch.Kernel{}, threads)) {
		return 0
	}
	return largest(1, limits.MaxRegsPerThread, func(regs int64) bool {
		return blocksByRegisters(limits, regs, threads) >= blocks
	})
}

func blocksByRegisters(limits *devices.Limits, regs, threads int64) int64 {
	switch {
	case regs > limits.MaxRegsPerThread:
		return 0
	case regs == 0 || threads == 0:
		return unlimited
	}
	perWarp, warps := roundUp(regs*launch.WarpSize, limits.RegAllocUnit), warpsOf(threads)
	if limits.RegCheckPartitions > limits.SMPartitions &&
		blocksInPartitions(limits, limits.RegCheckPartitions, perWarp, warps) == 0 {
		return 0
	}
	return blocksInPartitions(limits, limits.SMPartitions, perWarp, warps)
}

func blocksInPartitions(limits *devices.Limits, partitions, perWarp, warps int64) int64 {
	// The hardware's launch check assumes that every partition takes equally many warps.
	if roundUp(warps, partitions) > limits.RegsPerBlock/perWarp {
		return 0
	}
	return limits.RegsPerSM / partitions / perWarp * partitions / warps
}

// largest returns the highest value from low to high that fits, where all below
// a fitting value fit too. It is 0 if none does.
func largest(low, high int64, fits func(int64) bool) int64 {
	if low > high || !fits(low) {
		return 0
	}
	for low < high {
		if middle := high - (high-low)/2; fits(middle) {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low
}
