package site

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/build"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/support/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// SiteOf states one launch of a place in the source. Its formulas still name their inputs.
func (w *Written) SiteOf(l *source.Launch) Site {
	l = w.Form.AsRun(*l)
	origin := diag.Origin{Position: w.Position}
	s := Site{
		Name: l.Kernel.Name, Position: w.Position, Source: w.Position,
		Parameters: l.Kernel.Parameters, Arguments: l.Arguments, Members: l.Members,
	}
	s.Spec.Grid, s.Spec.Block = statedSides("grid", origin, l.Grid[:]), statedSides("block", origin, l.Block[:])
	if w.Form == source.Triton && l.Block[0] != nil && len(l.Block[0].Names()) == 0 {
		s.Constraints = []launch.Constraint{{
			Measure: launch.Threads, Relation: launch.PowerOfTwo, Reason: "Triton's num_warps must be one", Certain: true,
		}}
	}
	if l.Cluster != nil && !slices.Contains(l.Cluster, nil) {
		s.Spec.Cluster = statedSides("cluster", origin, l.Cluster)
		s.Spec.NonPortableCluster = spec.Stated("non-portable-cluster", origin, l.Kernel.MayBeNonPortable)
	}
	if l.DynamicSmem != nil {
		s.Spec.DynamicSmem = spec.Stated("dynamic-smem", origin, l.DynamicSmem)
	}
	switch {
	case l.Kernel.OptIn > 0:
		s.Spec.MaxDynamicSmem = spec.Stated("max-dynamic-smem", origin, formula.Const(l.Kernel.OptIn))
	case l.Kernel.OptsIn && l.DynamicSmem != nil:
		s.Spec.MaxDynamicSmem = spec.Stated("max-dynamic-smem", origin, l.DynamicSmem)
	}
	if l.Kernel.MaxThreads > 0 {
		s.Spec.LaunchBounds = spec.StatedAxes("launch-bounds", origin, l.Kernel.MaxThreads)
	}
	if l.IsCooperative {
		s.Spec.Cooperative = spec.Stated("cooperative", origin, true)
	}
	return s
}

func statedSides(key string, origin diag.Origin, sides spec.Axes) spec.Value[spec.Axes] {
	for len(sides) > 1 && sides[len(sides)-1].Same(formula.Const(1)) {
		sides = sides[:len(sides)-1]
	}
	var texts []string
	for _, side := range sides {
		texts = append(texts, side.String())
	}
	given := &spec.Source{Key: key, Text: strings.Join(texts, ","), Origin: origin}
	return spec.Value[spec.Axes]{Value: sides, Source: given}
}

// Known is what was found out about a place's launch beyond what the user has declared.
type Known struct {
	// Launch is nil if none was chosen. Values then has nothing.
	Launch *source.Launch
	Values map[string]int64
	// Build names the code, if that was built or read, and Symbol the kernel in it.
	Build  spec.Facts
	Symbol string
	Notes  diag.Notes
}

// RequireOne fails unless exactly one launch was found.
func (s *Searched) RequireOne(file string) error {
	switch {
	case len(s.Sites) == 0:
		return fmt.Errorf("%s has no launch%s; for a kernel in it, use --from", file, s.hint(file))
	case len(s.Sites) > 1:
		return fmt.Errorf("name one launch, as FILE:LINE or FILE:LINE:COLUMN%s; for a kernel alone, use --from", s.hint(file))
	}
	return nil
}

// One returns the launch at a place, as the one that works today.
func (w *Written) One(known Known) (Site, error) {
	asked, k := w.Scan.Spec, &w.Launches[0].Kernel
	s := Site{Name: k.Name, Position: w.Position, Source: w.Position, Parameters: k.Parameters}
	if l, err := w.chosenLaunch(known); err == nil {
		s, k = w.SiteOf(l), &l.Kernel
		s.Spec.AdoptShape()
	} else if !asked.Current.IsGiven() {
		return Site{}, diag.At(w.Position, err)
	}
	asked.Vars = w.Vars
	s.Spec, s.Waivers, s.Notes = asked.Over(s.Spec), w.Waivers, known.Notes
	if known.Build.From.IsGiven() {
		s.Spec.From, s.Spec.NVCCFlags, s.Spec.Files = known.Build.From, known.Build.NVCCFlags, known.Build.Files
	}
	if known.Symbol != "" && !asked.Kernel.IsGiven() {
		s.Spec.Kernel = spec.Stated("kernel", diag.Origin{Position: w.Position}, known.Symbol)
	}
	s.takeKernel(k)
	return s, nil
}

// takeKernel names the kernel of the call in the build, which is its own source unless another is given.
func (s *Site) takeKernel(k *source.Callee) {
	origin := diag.Origin{Position: s.Position}
	if build.HasNVCC() && !s.Spec.From.IsGiven() {
		if file := fileToCompile(s.Position.File, k); file != "" {
			s.Spec.From = spec.List[string]{spec.Stated("from", diag.Origin{}, file)}
		}
	}
	switch {
	case !s.Spec.From.IsGiven():
		s.IsKernelUnread = true
		s.Notes.Add(diag.NotInBuild, "The code of %s was not read; give its build with --from.", k.Name)
	case !s.Spec.Kernel.IsGiven():
		s.Spec.Kernel = spec.Stated("kernel", origin, k.Instance())
	}
}

// fileToCompile is the .cu file that defines a kernel, or else the one that launches it, which has its instances.
// It is empty where the kernel is not in the source.
func fileToCompile(launching string, k *source.Callee) string {
	isUnit := func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cu") }
	switch {
	case isUnit(k.File) && len(k.Templates) == 0:
		return k.File
	case isUnit(launching), k.File != "" && build.IsSource(launching):
		return launching
	}
	return ""
}

// chosenLaunch returns the one launch of the site that the variables leave, with their values in it.
func (w *Written) chosenLaunch(known Known) (*source.Launch, error) {
	if known.Launch != nil {
		return new(known.Launch.Bound(func(in *source.Input) *formula.Expr {
			return cmp.Or(w.valueOf(in), formula.Const(known.Values[in.Name]))
		})), nil
	}
	var possible []*source.Launch
	var missing []string
	for _, l := range w.Launches {
		bound := l.Bound(func(in *source.Input) *formula.Expr { return w.valueOf(in) })
		holds, isKnown := bound.When.Small()
		isNeverReached := isKnown && holds == 0
		if l.IsRuledOut || isNeverReached {
			continue
		}
		if slices.Contains(l.Grid[:], nil) || slices.Contains(l.Block[:], nil) {
			return nil, fmt.Errorf("the launch was not followed: %s; give it with --current", l.WhyNotFollowed())
		}
		for _, in := range l.Inputs {
			isNeeded := l.Reads(in.Name) || len(w.Launches) > 1
			example := "--var " + in.Name + "=VALUE"
			if isNeeded && w.valueOf(&in) == nil && !slices.Contains(missing, example) {
				missing = append(missing, example)
			}
		}
		possible = append(possible, &bound)
	}
	switch {
	case len(possible) == 0:
		return nil, errors.New("the code's conditions rule this launch out at these values")
	case len(possible) == 1 && !w.lacksValue(possible[0]):
		return possible[0], nil
	case len(missing) > 0:
		return nil, fmt.Errorf("the launch depends on its inputs: give %s, or its shape with --current",
			words.List(missing, "and"))
	}
	return nil, errors.New("it has several shapes, by branch or by caller; give one with --current")
}

func (w *Written) lacksValue(l *source.Launch) bool {
	return slices.ContainsFunc(l.Inputs, func(in source.Input) bool { return l.Reads(in.Name) && w.valueOf(&in) == nil })
}

// valueOf is the formula that stands for an input in a site, or nil if nothing gives it a value.
func (w *Written) valueOf(in *source.Input) *formula.Expr {
	v, isDeclared := w.Declared(in)
	switch {
	case isDeclared && !v.Value.Varies() && len(v.Value.Values[0].Names()) == 0:
		return v.Value.Values[0]
	case isDeclared:
		return formula.Name(v.Value.Name)
	case in.IsBounded && in.Low == in.High:
		return formula.Const(in.Low)
	case in.IsSMCount():
		return formula.Name("sms")
	}
	return nil
}
