// Package spec parses what the user asked, once, into typed values that remember where they were given.
// One table of keys drives the flags, their help and the launch file.
package spec

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/sim"
)

// Spec is all that can be asked. The zero Spec asks nothing.
type Spec struct {
	Facts
	Options
}

// Facts describe a launch: where it runs, what it covers, its shape and its kernel. They mean the same to any command.
type Facts struct {
	CC, GPU, DeviceFiles List[string]
	SMs                  Value[int64]

	Extent, PerThread, Tile Value[Axes]
	Layout                  Value[launch.Layout]
	GridStride              Value[bool]
	IndexType               Value[launch.IndexType]
	Work                    Value[sim.Kind]

	// Block has nil for a side that * leaves to the search.
	Block, Grid, Cluster            Value[Axes]
	Current                         Value[Shape]
	DynamicSmem                     Formula
	NonPortableCluster, Cooperative Value[bool]

	From                                                 List[string]
	Kernel                                               Value[string]
	Args                                                 Value[Arguments]
	NVCCFlags                                            List[[]string]
	Regs, StaticSmem, Barriers, MaxDynamicSmem, Carveout Formula
	LaunchBounds, RequiredBlock                          Value[Axes]
	BlockRule                                            Value[BlockRule]

	Defines List[Define]
	MaxRegs Value[[]int64]
	// Instance has no key. It is the template that Kernel names, with the values of the defines as its arguments.
	Instance string
	// PTX has no key either. It is a build that a caller of pkg/ holds in memory, under the name in From.
	PTX []byte
	// Files has none either. It is source that gpucfg has written, by name. From names the one to compile.
	Files map[string]string

	Vars    List[Variable]
	When    Formula
	Asserts List[*formula.Expr]
}

// Options say what a command is to do with a launch. Only the user sets them.
type Options struct {
	Launch      Value[string]
	Trust, Perf Value[bool]

	Candidates     List[[]Shape]
	Measured       Value[string]
	Top, MaxBuilds Value[int64]

	BlockTimeUS Value[float64]
	BlockTimes  Value[string]

	All, Cold       Value[bool]
	Tolerance       Value[float64]
	Timeout, Budget Value[time.Duration]
	Save            Value[string]

	Capture                     Value[string]
	Kernels, MaxDisk, MaxMemory Value[int64]
	NoMeasure                   Value[bool]

	Exclude  List[string]
	Baseline Value[string]
	// Enable has the audits of a scan.
	Enable List[[]string]

	Fix           Value[bool]
	Patch, Source Value[string]
	FailAbove     Value[float64]

	BlockIdx, ThreadIdx, Element Value[Axes]

	Format, Output, Color, Lang, Prefix, Figure Value[string]
	JSON, Detect, Strict                        Value[bool]
	FailOn                                      List[[]string]
}

// Set parses the text of a key and records it. The error is the bare cause, for the caller to place.
func (s *Spec) Set(key Key, text string, origin diag.Origin) error {
	text, err := key.normalize(text)
	if err != nil {
		return err
	}
	return key.field(s).set(&Source{Key: key.Name, Text: text, Origin: origin})
}

// Sources returns where and how a key was given, for those that have only its name: a finding, or a command line.
func (s *Spec) Sources(name string) []*Source {
	key, known := Lookup(name)
	if !known {
		return nil
	}
	return key.field(s).sources()
}

// Inputs returns the files that the keys name to be read. A baseline is none if the result is JSON, which renews it.
func (s *Spec) Inputs() []string {
	single := []string{s.Measured.Value, s.BlockTimes.Value, s.Args.Value.File}
	if !s.JSON.Value && s.Format.Value != "json" {
		single = append(single, s.Baseline.Value)
	}
	return slices.Concat(s.From.Values(), s.DeviceFiles.Values(), single)
}

// NamesDevice reports whether a capability or a product was given.
func (s *Facts) NamesDevice() bool { return s.CC.IsGiven() || s.GPU.IsGiven() }

// Split returns what flags gave, and what settings did.
func (s *Spec) Split() (flags, settings Spec) {
	for _, key := range keys {
		key.field(&flags).fill(key.field(s), func(source *Source) bool { return !source.IsSetting() })
		key.field(&settings).fill(key.field(s), (*Source).IsSetting)
	}
	return flags, settings
}

// Over returns s with what it leaves open taken from defaults. Naming a device
// replaces the default device whole: "--cc 8.6" is not added to a default GPU,
// nor does it take that GPU's SM count. Device files, variables and exclusions add up.
func (s Spec) Over(defaults Spec) Spec {
	if s.NamesDevice() && defaults.NamesDevice() {
		defaults.CC, defaults.GPU, defaults.SMs = nil, nil, Value[int64]{}
	}
	if s.Tile.IsGiven() || s.PerThread.IsGiven() {
		defaults.Tile, defaults.PerThread = Value[Axes]{}, Value[Axes]{}
	}
	if s.BlockTimeUS.IsGiven() || s.BlockTimes.IsGiven() {
		defaults.Work = Value[sim.Kind]{}
	}
	if s.Format.IsGiven() || s.JSON.IsGiven() {
		defaults.Format, defaults.JSON = Value[string]{}, Value[bool]{}
	}
	s.DeviceFiles = slices.Concat(defaults.DeviceFiles, s.DeviceFiles)
	s.Vars = slices.Concat(defaults.Vars, s.Vars)
	s.Exclude = slices.Concat(defaults.Exclude, s.Exclude)
	s.Enable = slices.Concat(defaults.Enable, s.Enable)
	for _, key := range keys {
		key.field(&s).fill(key.field(&defaults), func(*Source) bool { return true })
	}
	return s
}

// AdoptShape takes the block and the grid as the launch that works today, unless another is named.
func (s *Facts) AdoptShape() {
	if !s.Current.IsGiven() && s.Block.IsGiven() && s.Grid.IsGiven() && !slices.Contains(s.Block.Value, nil) {
		s.Current = Value[Shape]{Shape{s.Block.Value, s.Grid.Value}, s.Block.Source}
	}
}

// OpenShape drops the block, and the grid too if the extent or the current launch can give another.
func (s *Facts) OpenShape() {
	s.Block = Value[Axes]{}
	followsCurrent := s.Current.IsGiven() && !s.gridFollowsBlock()
	if s.Extent.IsGiven() || followsCurrent {
		s.Grid = Value[Axes]{}
	}
}

func (s *Facts) gridFollowsBlock() bool {
	return slices.ContainsFunc(s.Grid.Value, func(side *formula.Expr) bool {
		return slices.ContainsFunc(side.Names(),
			func(name string) bool { return name == "threads" || strings.HasPrefix(name, "block.") })
	})
}

// OpenFileShape is OpenShape for what a file gave. The block and grid of flags stay.
func (s *Facts) OpenFileShape() {
	block, grid := s.Block, s.Grid
	s.OpenShape()
	if !block.IsFile() {
		s.Block = block
	}
	if !grid.IsFile() {
		s.Grid = grid
	}
}

// SetShape states a launch's block and grid.
func (s *Facts) SetShape(origin diag.Origin, block, grid launch.Dim3) {
	s.Block = StatedDims("block", origin, launch.Given(block))
	s.Grid = StatedDims("grid", origin, launch.Given(grid))
}

var needsNoQuotes = regexp.MustCompile(`^[\w.,:/@+=-]+$`)

// CommandLine writes what was asked for a POSIX shell, defaults included, so that it holds on another machine.
func (s *Spec) CommandLine(command string, files []string) string {
	quoted := func(text string) string {
		if needsNoQuotes.MatchString(text) {
			return text
		}
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	parts := []string{"gpucfg", command}
	for _, file := range files {
		parts = append(parts, quoted(file))
	}
	for _, key := range keys {
		for _, value := range key.field(s).sources() {
			switch {
			case key.Group == OutputGroup:
			case len(files) > 0 && value.IsSetting(): // as a flag it would win over the file
			case key.Form == Switch:
				parts = append(parts, "--"+key.Name+strings.TrimSuffix("="+value.Text, "=true"))
			default:
				parts = append(parts, "--"+key.Name, quoted(value.Text))
			}
		}
	}
	return strings.Join(parts, " ")
}
