package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/trace"
	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/trace/safety"
	"github.com/gpucfg/gpucfg/internal/trace/simt"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
	"github.com/gpucfg/gpucfg/pkg/sim"
)

// Analysis is what a kernel's PTX shows, for one problem and one set of arguments. It is nil without PTX.
type Analysis struct {
	Arguments args.Report
	Safety    safety.Report
	Traced    trace.Kernel
	// Tracer is nil until Works is called.
	Tracer   *trace.Tracer
	audience diag.Audience
	progress Progress
	isDebug  bool
}

// Query is what is known of a launch whose kernel is to be analysed.
type Query struct {
	safety.Input
	Arguments args.Report
	Audience  diag.Audience
	// Shape tells apart queries whose functions differ.
	Shape string
}

// Analyze examines the code that a device would run. Devices that share the PTX and the figures share the analysis.
func (k *Kernel) Analyze(ctx context.Context, device devices.Device, q Query) (*Analysis, error) {
	loaded := k.On(device)
	q.Program, q.MadeUp = loaded.Program, q.Arguments.Wanted
	key := fmt.Sprintf("%p %v %v %v %s", loaded.Program, q.Binding, q.Problem, loaded.Regs, q.Shape)
	if known := k.analyses[key]; known != nil {
		return known, nil
	}
	report, err := safety.Analyze(ctx, q.Input)
	if err != nil {
		return nil, err
	}
	k.analyses[key] = &Analysis{
		Arguments: q.Arguments, Safety: report, audience: q.Audience, progress: k.progress, isDebug: loaded.Debug,
		Traced: trace.Kernel{Program: loaded.Program, Binding: q.Binding, Problem: report.Problem, Regs: loaded.Regs.Or(0)},
	}
	return k.analyses[key], nil
}

// Works traces the kernel under each launch.
func (a *Analysis) Works(ctx context.Context, launches []launch.Launch) ([]sim.Work, error) {
	if err := a.NeedsValues(); err != nil {
		return nil, err
	}
	if a.Tracer == nil {
		a.Tracer = trace.New(a.Traced)
	}
	works, err := a.Tracer.Works(ctx, launches, a.progress.Of("Tracing shapes"))
	if errors.As(err, new(*simt.BudgetError)) {
		err = fmt.Errorf("%w. The loop may be endless, or wait for another block or for values that are made up here; try smaller %s%s",
			err, a.audience.Name("args"), a.audience.Hint(", or --work to advise without tracing"))
	}
	return works, err
}

// NeedsValues returns an error that asks for the arguments without which a time would be made up.
func (a *Analysis) NeedsValues() error {
	if len(a.Arguments.Wanted) == 0 {
		return nil
	}
	var named, example []string
	for _, c := range a.Arguments.Wanted {
		named = append(named, fmt.Sprintf("%s (%s)", c.Name(), c.Type))
		item := fmt.Sprintf("%d=VALUE", c.Position)
		if c.Member >= 0 {
			item = fmt.Sprintf("%d={TYPE:VALUE,...}", c.Position)
		}
		example = append(example, item)
	}
	return fmt.Errorf("the kernel's loops or addresses depend on %s, counting from 0; add %s '%s'. It takes %s",
		words.List(named, "and"), a.audience.Name("args"), strings.Join(slices.Compact(example), ","), args.Signature(a.Traced.Program))
}
