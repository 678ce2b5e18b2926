package capture

// BusyUS is how long kernels kept the GPU busy. What several did at once counts once.
func (c *Capture) BusyUS() float64 {
	us := c.GraphUS
	for _, k := range c.Kernels {
		for _, l := range k.Launches {
			us += l.TimeUS()
		}
	}
	return us
}

// TimeUS is the part of that which all calls account for, or 0 if it is not known.
func (l *Launch) TimeUS() float64 { return l.CallUS * (1 - l.Shared) * l.TimedCalls() }

// TimedCalls counts those that CallUS stands for.
func (l *Launch) TimedCalls() float64 { return float64(l.Calls - l.Refused - l.Untimed) }

// Overlaps reports whether other kernels noticeably ran beside it.
func (l *Launch) Overlaps() bool {
	const noticeable = 0.05
	return l.Shared > noticeable
}

// Waves is about how many times its blocks fill the GPU, or 0 if that is not known.
func (l *Launch) Waves() float64 {
	const threadsPerSM, blocksPerSM = 2048, 32
	if l.sms == 0 {
		return 0
	}
	blocks := float64(l.Grid[0]) * float64(l.Grid[1]) * float64(l.Grid[2])
	threads := float64(l.Block[0] * l.Block[1] * l.Block[2])
	return blocks * max(threads/threadsPerSM, 1.0/blocksPerSM) / float64(l.sms)
}

// FillsGPU reports whether it leaves no room for other kernels. Those that seem to overlap it mostly wait their turn.
func (l *Launch) FillsGPU() bool { return l.Waves() >= 2 }

// SavedUS is how much less the GPU is busy if a call, which takes some time on its own, gets faster by a ratio.
func (l *Launch) SavedUS(aloneUS, speedup float64) float64 {
	// Other calls of its shape may have other arguments, so none gains more than the one that was timed.
	saved := min(l.CallUS, aloneUS) * (1 - 1/speedup)
	if l.Overlaps() && !l.FillsGPU() {
		// The faster launch may take the whole GPU, so that calls no longer overlap. Timers hinder overlap, so what they
		// show of it counts twice.
		saved = min(saved, l.CallUS*(1-l.Shared)*(1-l.Shared)-aloneUS/speedup, l.CallUS*(1-l.Hidden))
	}
	return max(0, saved) * l.TimedCalls()
}

// BytesUsedBeside is the size of the buffers that the kernels other than one were seen to use.
func (c *Capture) BytesUsedBeside(own *Function) (all int64) {
	sizes := map[uint64]int64{}
	for _, k := range c.Kernels {
		for _, l := range k.Launches {
			if k == own || l.Call == nil {
				continue
			}
			for _, region := range l.Call.Regions {
				sizes[region.Address] = region.Bytes
			}
		}
	}
	for _, bytes := range sizes {
		all += bytes
	}
	return all
}
