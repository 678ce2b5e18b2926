package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// layout says where a function that launches takes its figures.
type layout uint8

const (
	kernelGridBlockArgumentsSmem layout = iota + 1
	kernelGridBlockSmem                 // then a stream, and the kernel's arguments
	kernelAndSixSides                   // then the shared memory
	configAndKernel
	gridBlockSmem // the kernel is its template argument
	graphNode
	setsAttribute
)

type api struct {
	layout
	form source.Form
}

var apis = map[string]api{
	"cudaLaunchKernel":            {kernelGridBlockArgumentsSmem, source.RuntimeAPI},
	"cudaLaunchCooperativeKernel": {kernelGridBlockArgumentsSmem, source.RuntimeAPI},
	"cudaLaunchKernelEx":          {configAndKernel, source.RuntimeAPI},
	"cudaLaunchKernelExC":         {configAndKernel, source.RuntimeAPI},
	"cudaGraphAddKernelNode":      {graphNode, source.RuntimeAPI},
	"cuLaunchKernel":              {kernelAndSixSides, source.DriverAPI},
	"cuLaunchCooperativeKernel":   {kernelAndSixSides, source.DriverAPI},
	"cuLaunchKernelEx":            {configAndKernel, source.DriverAPI},
	"hipLaunchKernelGGL":          {kernelGridBlockSmem, source.HIP},
	"hipLaunchKernel":             {kernelGridBlockArgumentsSmem, source.HIP},
	"hipLaunchCooperativeKernel":  {kernelGridBlockArgumentsSmem, source.HIP},
	"hipModuleLaunchKernel":       {kernelAndSixSides, source.HIP},
	"kernel_launch":               {gridBlockSmem, source.Wrapper}, // CUTLASS
	"cudaFuncSetAttribute":        {layout: setsAttribute},
	"cuFuncSetAttribute":          {layout: setsAttribute},
	"hipFuncSetAttribute":         {layout: setsAttribute},
}

// IsBuiltIn reports whether a name means what CUDA gives it, even where a project has a macro of that name.
func IsBuiltIn(name string) bool {
	known, isKnown := apis[name]
	isOfCUDA := isKnown && known.form != source.Wrapper
	return isOfCUDA || name == "HIP_KERNEL_NAME"
}

func (r cpp) chevrons(n *node) {
	kernel, figures := r.value(n.Kids[0]), r.values(n.Kids[1].Kids)
	if len(figures) < 2 {
		figures = []value{nil, nil}
	}
	s := launchCall{at: n.At, form: source.Chevron, kernel: kernel, written: n.Kids[0]}
	s.grid, s.block, s.smem = figures[0], figures[1], constant(0)
	if len(figures) > 2 {
		s.smem = figures[2]
	}
	s.arguments = r.arguments(n.Kids[2].Kids)
	r.record(s)
}

func (r cpp) launches(c *invocation) bool {
	known, isKnown := apis[c.name]
	fewest := 3
	if known.layout == configAndKernel {
		fewest = 2
	}
	if _, isOwn := c.callee.(*callable); !isKnown || isOwn || len(c.arguments) < fewest {
		return false
	}
	s := launchCall{at: c.At, form: known.form, isCooperative: strings.Contains(c.name, "Cooperative")}
	at := func(place int) value { return c.at(place, "") }
	kernel := c.arguments[0]
	switch known.layout {
	case setsAttribute:
		r.noteOptIn(c)
		return true
	case kernelGridBlockArgumentsSmem:
		s.grid, s.block, s.smem, s.arguments = at(1), at(2), orZero(at(4)), r.pointedArguments(at(3))
	case kernelGridBlockSmem:
		s.grid, s.block, s.smem, s.arguments = at(1), at(2), at(3), c.arguments[min(5, len(c.arguments)):]
	case kernelAndSixSides:
		s.grid, s.block = &tuple{items: []value{at(1), at(2), at(3)}}, &tuple{items: []value{at(4), at(5), at(6)}}
		s.smem, s.arguments = at(7), r.pointedArguments(at(9))
	case gridBlockSmem:
		callee := c.Kids[0]
		if callee.Kind != syntax.Instance || len(callee.Kids) < 2 ||
			!slices.Contains(qualifiers(callee.Kids[0]), "cutlass") {
			return false
		}
		s.grid, s.block, s.smem, kernel = at(0), at(1), at(2), argument{written: callee.Kids[1]}
		s.isOptedIn = r.project.Mentions(r.frame.file, "cudaFuncSetAttribute")
	case configAndKernel:
		r.readConfig(&s, at(0))
		kernel = c.arguments[1]
		if c.name == "cudaLaunchKernelEx" {
			s.arguments = c.arguments[2:]
		}
	case graphNode:
		parameters := at(len(c.arguments) - 1)
		r.readConfig(&s, parameters)
		kernel = argument{value: r.member(parameters, "func")}
	}
	s.kernel, s.written = kernel.value, kernel.written
	r.record(s)
	return true
}

func orZero(v value) value { return cmp.Or(v, value(constant(0))) }

// pointedArguments reads an array of the addresses of a kernel's arguments.
func (r cpp) pointedArguments(array value) (all []argument) {
	if ref, isPointer := array.(reference); isPointer {
		array = r.load(ref.extent())
	}
	if t, isKnown := array.(*tuple); isKnown {
		for _, item := range t.items {
			all = append(all, argument{value: r.pointee(item)})
		}
	}
	return all
}
