package spec

import "slices"

// Form is the kind of value that a key takes.
type Form int

// The forms.
const (
	Single   Form = iota // one value; a later one replaces it
	Repeated             // any number of values, in order
	Switch               // true or false
)

// Syntax is how a key's text is read.
type Syntax int

// The syntaxes. All but Text are formulas.
const (
	Text Syntax = iota
	Count
	Bytes
	Axes
)

// Group is the heading under which a key is shown, and says where it may be set.
type Group string

// The groups, in the order shown.
const (
	DeviceGroup   Group = "Device"
	ProblemGroup  Group = "Problem"
	LaunchGroup   Group = "Launch"
	KernelGroup   Group = "Kernel"
	SweepGroup    Group = "Sweep"
	SimulateGroup Group = "Simulation"
	MeasureGroup  Group = "Measuring"
	IndexGroup    Group = "Position"
	FormulaGroup  Group = "Formula"
	OutputGroup   Group = "Output"
)

// Key is one thing that a user can set. It means the same in every command.
type Key struct {
	Name   string
	Group  Group
	Form   Form
	Syntax Syntax
	// Sample stands for the value in help: "--cc LIST".
	Sample string
	Help   string
	// Choices lists the only values allowed, if there is such a list.
	Choices []string
	// IsPath marks a file name.
	IsPath bool
}

// Groups returns every group, in the order shown.
func Groups() []Group {
	return []Group{DeviceGroup, ProblemGroup, LaunchGroup, KernelGroup, SweepGroup, SimulateGroup, MeasureGroup, IndexGroup, FormulaGroup, OutputGroup}
}

var keys = []Key{
	{Name: "cc", Group: DeviceGroup, Form: Repeated, Sample: "LIST", Help: "compute capabilities: 8.6, sm_86, '75;86-real'. With no device named, all from 7.5 on"},
	{Name: "gpu", Group: DeviceGroup, Form: Repeated, Sample: "LIST", Help: "products: rtx-3090, 3090, a100 (every A100), or local and local:1 for those attached"},
	{Name: "sms", Group: DeviceGroup, Syntax: Count, Sample: "N", Help: "SM count, for MIG slices and power modes"},
	{Name: "device-file", Group: DeviceGroup, Form: Repeated, Sample: "FILE", IsPath: true, Help: "YAML that adds or overrides devices, or the output of deviceQuery"},

	{Name: "n", Group: ProblemGroup, Syntax: Axes, Sample: "EXTENT", Help: "elements to cover, x first: 16M, 4000x3000"},
	{Name: "per-thread", Group: ProblemGroup, Syntax: Axes, Sample: "DIMS", Help: "elements of each thread, on each axis"},
	{Name: "tile", Group: ProblemGroup, Syntax: Axes, Sample: "DIMS", Help: "elements of each block, on each axis"},
	{Name: "layout", Group: ProblemGroup, Choices: []string{"axes", "flat"}, Help: "each launch axis covers its own extent, or all threads are numbered in one line"},
	{Name: "grid-stride", Group: ProblemGroup, Form: Switch, Help: "the kernel loops over the extent, so the grid is free"},
	{Name: "index-type", Group: ProblemGroup, Choices: []string{"int32", "uint32", "int64"}, Help: "type of the kernel's index arithmetic"},
	{Name: "work", Group: ProblemGroup, Choices: []string{"stream", "compute", "stencil", "transpose", "reduce"}, Help: "the kind of kernel"},

	{Name: "launch", Group: LaunchGroup, Sample: "NAME", Help: "the launch of this name in the launch file"},
	{Name: "trust", Group: LaunchGroup, Form: Switch, Help: "let a launch file pass any flag to nvcc, and errors quote the files that it names"},
	{Name: "grid", Group: LaunchGroup, Syntax: Axes, Sample: "DIMS", Help: "blocks: 125000, 375x375, 'cdiv(n,threads)'"},
	{Name: "block", Group: LaunchGroup, Syntax: Axes, Sample: "DIMS", Help: "threads: 256, 16x16. In suggest '32x*' pins an axis"},
	{Name: "dynamic-smem", Group: LaunchGroup, Syntax: Bytes, Sample: "BYTES", Help: "dynamic shared memory of each block: 48KiB, '4*threads'"},
	{Name: "cluster", Group: LaunchGroup, Syntax: Axes, Sample: "DIMS", Help: "blocks of each cluster"},
	{Name: "non-portable-cluster", Group: LaunchGroup, Form: Switch, Help: "the kernel allows a non-portable cluster size"},
	{Name: "cooperative", Group: LaunchGroup, Form: Switch, Help: "a cooperative launch: all blocks resident at once"},

	{Name: "from", Group: KernelGroup, Form: Repeated, Sample: "FILE", IsPath: true, Help: "read the kernel from a binary, a build log, PTX, a .cu file, Triton's JSON, a profile or a folder"},
	{Name: "kernel", Group: KernelGroup, Sample: "NAME", Help: "which kernel: a symbol, a name with or without template arguments, or /regexp/"},
	{Name: "args", Group: KernelGroup, Sample: "LIST", Help: "its arguments: 'f32[1000],i32[1000]<64,0.5,1000', '3=4096' or @FILE"},
	{Name: "nvcc-flags", Group: KernelGroup, Form: Repeated, Sample: "FLAGS", Help: "passed to nvcc for a .cu file: '-Iinclude -DTILE=16'"},
	{Name: "regs", Group: KernelGroup, Syntax: Count, Sample: "N", Help: "registers of each thread (nvcc -Xptxas -v)"},
	{Name: "static-smem", Group: KernelGroup, Syntax: Bytes, Sample: "BYTES", Help: "static shared memory of each block"},
	{Name: "barriers", Group: KernelGroup, Syntax: Count, Sample: "N", Help: "named barriers that the kernel uses"},
	{Name: "launch-bounds", Group: KernelGroup, Syntax: Axes, Sample: "T[,B]", Help: "as in __launch_bounds__"},
	{Name: "required-block", Group: KernelGroup, Syntax: Axes, Sample: "DIMS", Help: "the only block that the kernel takes, as in __block_size__"},
	{Name: "max-dynamic-smem", Group: KernelGroup, Syntax: Bytes, Sample: "BYTES", Help: "opt-in limit given to cudaFuncSetAttribute"},
	{Name: "carveout", Group: KernelGroup, Syntax: Count, Sample: "PERCENT", Help: "preferred shared memory carve-out"},

	{Name: "block-rule", Group: SweepGroup, Choices: []string{"any", "warps", "pow2"}, Help: "block sizes under which the kernel is correct"},
	{Name: "candidates", Group: SweepGroup, Form: Repeated, Sample: "LIST", Help: "rank just these, each BLOCK or BLOCK@GRID: 128,16x16,256@1056"},
	{Name: "perf", Group: SweepGroup, Form: Switch, Help: "warn if the block is estimated over 25% slower than the best"},
	{Name: "measured", Group: SweepGroup, Sample: "FILE", IsPath: true, Help: "timings to show and prefer: saved by tune, or a CSV of block,time"},
	{Name: "top", Group: SweepGroup, Syntax: Count, Sample: "N", Help: "candidates to give; 0 means all (default 5, in tune 8)"},

	{Name: "block-time", Group: SimulateGroup, Sample: "TIME", Help: "how long each block's own work takes: 40us"},
	{Name: "block-times", Group: SimulateGroup, Sample: "FILE", IsPath: true, Help: "nanoseconds for each block, one a line"},

	{Name: "all", Group: MeasureGroup, Form: Switch, Help: "time every safe shape"},
	{Name: "cold", Group: MeasureGroup, Form: Switch, Help: "flush L2 before each launch"},
	{Name: "tolerance", Group: MeasureGroup, Sample: "SHARE", Help: "how far floats may differ between shapes (default 1e-3 for f32)"},
	{Name: "timeout", Group: MeasureGroup, Sample: "TIME", Help: "when a launch counts as hung (default 30s)"},
	{Name: "save", Group: MeasureGroup, Sample: "FILE", IsPath: true, Help: "also write the result for --measured: as CSV if the name ends in .csv, else as JSON"},

	{Name: "block-idx", Group: IndexGroup, Sample: "X,Y,Z", Help: "blockIdx of the thread to look up"},
	{Name: "thread-idx", Group: IndexGroup, Sample: "X,Y,Z", Help: "threadIdx of the thread to look up"},
	{Name: "element", Group: IndexGroup, Sample: "X,Y,Z", Help: "the element whose thread to find"},

	{Name: "var", Group: FormulaGroup, Form: Repeated, Sample: "NAME=VALUE", Help: "a variable for formulas: a number, a comma list, a range 1..4096, or a formula of earlier ones"},
	{Name: "when", Group: FormulaGroup, Syntax: Count, Sample: "COND", Help: "the launch happens only when this holds"},
	{Name: "assert", Group: FormulaGroup, Syntax: Count, Form: Repeated, Sample: "COND", Help: "a condition that must hold, else the launch is wrong"},

	{Name: "format", Group: OutputGroup, Sample: "NAME", Help: "output format"},
	{Name: "json", Group: OutputGroup, Form: Switch, Help: "short for --format json"},
	{Name: "output", Group: OutputGroup, Sample: "FILE", IsPath: true, Help: "write the result to this file"},
	{Name: "color", Group: OutputGroup, Choices: []string{"auto", "always", "never"}, Help: "auto colours only a terminal"},
	{Name: "lang", Group: OutputGroup, Choices: []string{"cuda", "numba", "cupy"}, Help: "language of the lines to paste"},
	{Name: "prefix", Group: OutputGroup, Sample: "NAME", Help: "start of the names in env, cmake and header output (default LAUNCH_)"},
	{Name: "detect", Group: OutputGroup, Form: Switch, Help: "show the attached GPUs, and where they differ from the database"},
	{Name: "figure", Group: OutputGroup, Choices: []string{"shapes", "footprint", "occupancy", "timeline"}, Help: "the picture that --format svg writes"},
	{Name: "fail-on", Group: OutputGroup, Form: Repeated, Sample: "LIST", Help: "give status 1 if one of these gets worse: regs, smem, spills, stack, occupancy, max-block, removed, any"},
	{Name: "strict", Group: OutputGroup, Form: Switch, Help: "also fail on unknown and on warnings, except those that rest on a time estimate"},
}

// Keys returns the table of all keys.
func Keys() []Key { return slices.Clone(keys) }

// Lookup finds a key by its name.
func Lookup(name string) (Key, bool) {
	at := slices.IndexFunc(keys, func(key Key) bool { return key.Name == name })
	if at < 0 {
		return Key{}, false
	}
	return keys[at], true
}

// Names returns the names of the keys in these groups.
func Names(groups ...Group) []string {
	var names []string
	for _, key := range keys {
		if slices.Contains(groups, key.Group) {
			names = append(names, key.Name)
		}
	}
	return names
}
