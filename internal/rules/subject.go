package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Subject is one launch on one device, with its figures as formulas. Figures
// must not be negative and must fit an int64; their products need not.
type Subject struct {
	Device   devices.Device
	Audience diag.Audience
	InSource InSource

	Grid, Block [3]*formula.Expr
	// DynamicSmem is 0 if nil.
	DynamicSmem *formula.Expr
	// Cluster is nil or has three sides.
	Cluster                         []*formula.Expr
	NonPortableCluster, Cooperative bool

	// The kernel's figures, as in launch.Kernel, are nil where not given.
	Regs, StaticSmem, Barriers, MaxThreads, MinBlocks, MaxDynamicSmem, Carveout *formula.Expr

	RequiredBlock launch.Optional[launch.Dim3]
	Constraints   []launch.Constraint
	Clusters      launch.ClusterAttributes
	StackBytes    launch.Optional[int64]
	ArchSpecific  bool
	// AreRegsOpen says that Regs is only an estimate, though a count was sought.
	AreRegsOpen bool
	// Unguarded says, for each axis of the extent, where the kernel lacks a bounds check, if it does.
	Unguarded [3]string
	// UsedSmem is the dynamic shared memory that the kernel's code was seen to use.
	UsedSmem int64
	// SmemAbove is how much more shared memory than stated a block may have.
	SmemAbove int64
	// Observed is what running the kernel's code showed. IndexIsExamined says that it would show an index that wraps.
	Observed        []Observation
	IndexIsExamined bool
	// Code is nil without the kernel's code.
	Code Code
	// Comparison is nil unless speed is to be judged.
	Comparison *Comparison

	// The problem's figures, as in launch.Problem, are nil or have one to three sides.
	Extent, PerThread, Tile []*formula.Expr

	Layout     launch.Layout
	GridStride bool
	IndexType  launch.IndexType

	// Space is the values of the formulas' slots. It is nil for a launch of plain numbers.
	Space *formula.Space
	// When is the condition under which the launch happens; always, if nil.
	When    *formula.Expr
	Asserts []Assertion
}

// InSource is what sets apart a launch that a scan judges. It is zero for any other.
type InSource struct {
	// SkipsCode says that the kernel need not be run, and SkipsWraps that the sizes are made up and too small to wrap.
	SkipsCode, SkipsWraps bool
	// SeesGuards says that its conditions were read too, so no fix need ask for them.
	SeesGuards bool
	// HasUnknownFigure says that a 1 stands for a side or a size that is not known.
	HasUnknownFigure bool
	// MayHaveEmptyGrid and MayHaveEmptyBlock say that such a launch never reaches the driver.
	MayHaveEmptyGrid, MayHaveEmptyBlock bool
}

// Code knows which other launches keep a kernel's results.
type Code interface {
	// Grid returns the one with which another block would do the same work.
	Grid(block launch.Dim3) (launch.Dim3, bool)
	// Confirms reports whether a launch was shown to give the right results.
	Confirms(launch.Launch) bool
}

// Assertion is a condition of the user's own, and how they wrote it.
type Assertion struct {
	Text  string
	Holds *formula.Expr
}

// Plain returns the Subject of a launch whose figures are all numbers.
func Plain(dev devices.Device, k launch.Kernel, l launch.Launch, problem launch.Optional[launch.Problem]) Subject {
	p, _ := problem.Get()
	return Subject{
		Device:             dev,
		Grid:               constDim(l.Grid),
		Block:              constDim(l.Block),
		DynamicSmem:        formula.Const(l.DynamicSmem),
		Cluster:            optionalDim(cmp.Or(l.Cluster, k.Clusters.Required)),
		NonPortableCluster: l.NonPortableCluster,
		Cooperative:        l.Cooperative,
		Regs:               OptionalConst(k.Regs),
		StaticSmem:         OptionalConst(k.StaticSmem),
		Barriers:           OptionalConst(k.Barriers),
		MaxThreads:         OptionalConst(k.MaxThreads),
		MinBlocks:          OptionalConst(k.MinBlocks),
		MaxDynamicSmem:     OptionalConst(k.MaxDynamicSmem),
		Carveout:           OptionalConst(k.Carveout),
		RequiredBlock:      k.RequiredBlock,
		Constraints:        k.Constraints,
		Clusters:           k.Clusters,
		StackBytes:         k.StackBytes,
		ArchSpecific:       k.ArchSpecific,
		Extent:             formula.Consts(p.Extent...),
		PerThread:          optionalDim(p.PerThread),
		Tile:               optionalDim(p.Tile),
		Layout:             p.Layout,
		GridStride:         p.GridStride,
		IndexType:          p.IndexType,
	}
}

func (s *Subject) validate() error {
	if slices.Contains(s.Grid[:], nil) || slices.Contains(s.Block[:], nil) {
		return errors.New("a launch needs a grid and a block")
	}
	for _, sides := range [][]*formula.Expr{s.Cluster, s.Extent, s.PerThread, s.Tile} {
		if len(sides) > 3 {
			return fmt.Errorf("a size has %d axes, the most is 3", len(sides))
		}
	}
	return nil
}

func constDim(d launch.Dim3) [3]*formula.Expr { return [3]*formula.Expr(formula.Consts(d.X, d.Y, d.Z)) }

func optionalDim(o launch.Optional[launch.Dim3]) []*formula.Expr {
	if d, given := o.Get(); given {
		return formula.Consts(d.X, d.Y, d.Z)
	}
	return nil
}

// OptionalConst is nil for a figure that was not given.
func OptionalConst(o launch.Optional[int64]) *formula.Expr {
	if value, given := o.Get(); given {
		return formula.Const(value)
	}
	return nil
}

// PointAt names the values of the slots of a subject over ranges.
func (s *Subject) PointAt(slots []int64) (p diag.Point) {
	for variable, value := range slots {
		p = append(p, diag.Setting{Name: s.Space.Domains[variable].Name, Value: value})
	}
	return p
}
