package rules

import (
	"slices"
	"sync"

	"github.com/gpucfg/gpucfg/internal/diag"
)

// All lists every rule. Each may be guarded by those before it, so the driver's come first.
func All() []Rule {
	return []Rule{
		emptyGrid(), emptyBlock(), gridSize(), blockSize(),
		threadRegisters(), blockRegisters(), barriers(), localMemory(),
		staticSmem(), smemOptIn(), dynamicSmem(), carveout(),
		launchBounds(), requiredBlock(),
		clusterSupport(), requiredCluster(), clusterSize(), clusterGrid(),
		cooperativeSupport(), cooperativeSize(),

		coverage(), unclearLayout(), indexOverflow(), kernelShape(),
		outOfBounds(), missingBarrier(), gridBarrier(), assertion(),

		neverLaunched(), unusedAxis(), swappedGridBlock(),
		partialWarp(), unreachableBounds(), slowDispatch(),
		idleSMs(), surplusBlocks(), lowOccupancy(), heavyTail(), slowBlock(),

		undecided(), noImage(), newerPTX(), unknownSMs(), sourceDrift(), unusedWaiver(),
		unboundedGrid(), unboundedBlock(), unboundedSmem(), staleSize(), notFollowed(),
	}
}

// Rule is something that a launch must not do. Users keep its Name in their files, so that never changes.
type Rule struct {
	Name  string
	Class Class
	// Severity is the highest that its findings have.
	Severity diag.Severity
	Traits   Traits
	Summary  string
	// Failing is an entry of a launch file that breaks it, or C++ in the class Source. Fixed is the same, mended.
	// A test runs both.
	Failing, Fixed string
	// require is nil for a rule that is not about a launch's figures, and whose findings come from NewFinding.
	require func(t *terms) []requirement
}

// Class says what breaking a rule means.
type Class uint8

// The classes.
const (
	// Driver errors make a launch refused, and Correctness errors make it wrong.
	Driver Class = iota
	Correctness
	// Doubt is something that was not checked, or that looks unfinished.
	Doubt
	// Slip is legal, but probably not what was meant.
	Slip
	Speed
	// Source is about what a scan cannot bound or follow.
	Source
)

// Traits say what a rule needs to know.
type Traits uint8

// The traits.
const (
	// NeedsWholeShape is not applied to a launch with a figure that is not known.
	NeedsWholeShape Traits = 1 << iota
	// RunsCode is found by running the kernel at one size. With IgnoresSize the finding holds at any other too.
	RunsCode
	IgnoresSize
	// IgnoresBuild gives the same findings with any build and on any current device.
	IgnoresBuild
)

// Has reports whether the rule has a trait.
func (r Rule) Has(trait Traits) bool { return r.Traits&trait != 0 }

// The rules that other packages name.
const (
	EmptyGrid        = "empty-grid"
	EmptyBlock       = "empty-block"
	Coverage         = "coverage"
	IndexOverflow    = "index-overflow"
	Assert           = "assert"
	NeverLaunched    = "never-launched"
	SwappedGridBlock = "swapped-grid-block"
	NoImage          = "no-image"
	NewerPTX         = "newer-ptx"
	UnknownSMs       = "unknown-sms"
	SourceDrift      = "source-drift"
	UnusedWaiver     = "unused-waiver"
	UnboundedGrid    = "unbounded-grid"
	UnboundedBlock   = "unbounded-block"
	UnboundedSmem    = "unbounded-smem"
	StaleSize        = "stale-size"
	OutOfBounds      = "out-of-bounds"
	KernelShape      = "kernel-shape"
	DynamicSmem      = "dynamic-smem"
	ClusterGrid      = "cluster-grid"
	CooperativeSize  = "cooperative-size"
	NotFollowed      = "not-followed"
)

// Audits lists the rules that most source code breaks at some size. A scan warns of them only if they are enabled.
func Audits() []string { return []string{EmptyGrid, IndexOverflow} }

// Named returns the rule with one of the Names.
func Named(name string) Rule { return byName()[name] }

var byName = sync.OnceValue(func() map[string]Rule {
	all := map[string]Rule{}
	for _, r := range All() {
		all[r.Name] = r
	}
	return all
})

// Names lists the name of every rule.
func Names() (names []string) {
	for _, r := range All() {
		names = append(names, r.Name)
	}
	return names
}

// verdictRules are those that can make a launch refused or wrong.
func verdictRules() []Rule {
	return slices.DeleteFunc(All(), func(r Rule) bool { return r.Class != Driver && r.Class != Correctness })
}
