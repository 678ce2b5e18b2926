package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
)

// role says why the callers of a function are run too, with the function inlined. A later role outranks an earlier.
type role uint8

const (
	noRole    role = iota
	launcher       // its launches depend on its parameters
	optsIn         // it raises the shared memory limit of a kernel that is passed to it
	forwarder      // it launches with a grid or a block that is passed to it
)

// summaries is what earlier rounds have learnt about functions. It does not change during a round.
type summaries struct {
	// names are the words that make a function worth running.
	names       map[string]bool
	depth       Depth
	roles       map[*syntax.Function]role
	forwardings map[siteKey]forwarding
	// hasHazard has the places whose kernels may disagree with the values of a caller.
	hasHazard map[diag.Position]bool
	// changes and writers are filled in as the runs ask for them.
	changes memo.Map[*syntax.Function, *changes]
	writers memo.Map[writersKey, []*syntax.Function]
}

func (l *summaries) has(f *syntax.Function) bool { return l.roles[f] != noRole }

func (l *summaries) mayLaunch(p *project.Project, f *syntax.Function) bool {
	if f.Mentions(func(word string) bool { return l.names[word] }) {
		return true
	}
	return f.File.IsPython && mayLaunchInPython(p, f)
}

type finder struct {
	ctx     context.Context
	project *project.Project
	summaries
	files    []*syntax.File
	outcomes map[*syntax.Function]*outcome
	// roots has the keys of outcomes, in the order found.
	roots  []*syntax.Function
	macros []*syntax.Function
}

// Found is the launch sites of a project in order of position, with its "gpucfg:" comments.
type Found struct {
	Sites   []source.Place
	Remarks []syntax.Remark
	Skipped []project.Skipped
}

// Depth is how much a scan learns about each launch.
type Depth uint8

// The depths.
const (
	// ForLimits follows what can make a launch illegal.
	ForLimits Depth = iota
	// ForAdvice follows every size and argument, through several callers, and spells the kernel's instances.
	ForAdvice
)

// mostLaunchers is how many functions that launch may be inlined into each other.
func (d Depth) mostLaunchers() int {
	if d == ForAdvice {
		return 3
	}
	return 1
}

// Find runs the functions that launch, and then in further rounds their callers.
func Find(ctx context.Context, p *project.Project, depth Depth) (Found, error) {
	const mostRounds = 6
	f := &finder{ctx: ctx, project: p, outcomes: map[*syntax.Function]*outcome{}}
	f.names, f.roles, f.forwardings = map[string]bool{}, map[*syntax.Function]role{}, map[siteKey]forwarding{}
	f.depth, f.hasHazard = depth, map[diag.Position]bool{}
	ofCpp, ofPython := launchWords()
	for round := 0; round < mostRounds && len(ofCpp)+len(ofPython) > 0; round++ {
		roots, err := f.rootsInCpp(ofCpp)
		if err != nil {
			return Found{}, err
		}
		inPython, err := f.rootsInPython(ofPython, round == 0)
		if err != nil {
			return Found{}, err
		}
		roots = append(roots, inPython...)
		if err := f.evaluateAll(roots); err != nil {
			return Found{}, err
		}
		ofCpp, ofPython = f.learn(roots)
	}
	unused := slices.DeleteFunc(f.macros, func(m *syntax.Function) bool { return m.IsExpanded() })
	if err := f.evaluateAll(unused); err != nil {
		return Found{}, err
	}
	found := f.gather()
	found.Skipped = f.skipped()
	return found, nil
}

// launchWords returns the words of which a file must have one in order to launch, unless it calls a wrapper.
func launchWords() (ofCpp, ofPython map[string]bool) {
	ofCpp = map[string]bool{project.Chevrons: true}
	for name := range apis {
		ofCpp[name] = true
	}
	return ofCpp, map[string]bool{
		project.SubscriptCall: true, "triton": true, "cupy": true, "numba": true, "pycuda": true, "cutlass": true,
		"cupyx": true, "LaunchConfig": true, "cuLaunchKernel": true, "cuLaunchKernelEx": true, "cuLaunchCooperativeKernel": true,
	}
}

func (f *finder) skipped() []project.Skipped {
	ofCpp, ofPython := launchWords()
	for at, forwards := range f.forwardings {
		if forwards == forwardsKernelAndShape {
			ofCpp[at.function.Name], ofPython[at.function.Name] = true, true
		}
	}
	all := f.project.Skipped(ofCpp, ofPython)
	for _, root := range f.roots {
		err := f.outcomes[root].failure
		if err == nil || !f.project.IsWanted(root.File) {
			continue
		}
		launchesInPython := root.File.IsPython && mayLaunchInPython(f.project, root)
		if launchesInPython || root.Mentions(func(word string) bool { return ofCpp[word] }) {
			reason := fmt.Sprintf("%s was not read to its end, as %v", cmp.Or(root.Name, "its top level"), err)
			all = append(all, project.Skipped{File: root.File.Path, Reason: reason})
		}
	}
	return all
}

func (f *finder) mentioning(isPython bool, words map[string]bool) ([]*syntax.File, error) {
	files, err := f.project.Mentioning(f.ctx, isPython, words)
	f.files = append(f.files, files...)
	return files, err
}

// rootsInCpp returns the functions that have any of some words, themselves or through macros.
func (f *finder) rootsInCpp(words map[string]bool) (roots []*syntax.Function, err error) {
	isRoot := map[*syntax.Function]bool{}
	for len(words) > 0 {
		maps.Copy(f.names, words)
		files, err := f.mentioning(false, words)
		if err != nil {
			return nil, err
		}
		ofMacros := map[string]bool{}
		for _, function := range functionsOf(files) {
			switch {
			case isRoot[function] || !function.Mentions(func(word string) bool { return words[word] }):
			case function.IsExpanded == nil:
				isRoot[function], roots = true, append(roots, function)
			case !slices.Contains(f.macros, function):
				ofMacros[function.Name], f.macros = true, append(f.macros, function)
			default:
				ofMacros[function.Name] = !f.names[function.Name] || !isRoot[function]
				isRoot[function] = true
			}
		}
		maps.DeleteFunc(ofMacros, func(_ string, isNew bool) bool { return !isNew })
		words = ofMacros
	}
	return roots, nil
}

func functionsOf(files []*syntax.File) (all []*syntax.Function) {
	for _, file := range files {
		all = append(all, file.Functions...)
	}
	return all
}

func (f *finder) rootsInPython(words map[string]bool, isFirst bool) ([]*syntax.Function, error) {
	files, err := f.mentioning(true, words)
	if !isFirst {
		maps.Copy(f.names, words)
	}
	return slices.DeleteFunc(functionsOf(files), func(function *syntax.Function) bool {
		if isFirst {
			return function.IsKernel || !mayLaunchInPython(f.project, function)
		}
		return !function.Mentions(func(word string) bool { return words[word] })
	}), err
}

func (f *finder) evaluateAll(roots []*syntax.Function) error {
	outcomes := make([]*outcome, len(roots))
	err := parallel.Each(f.ctx, len(roots), func(i int) error {
		outcomes[i] = evaluate(f.project, &f.summaries, roots[i])
		return nil
	})
	if err != nil {
		return err
	}
	for i, root := range roots {
		if f.outcomes[root] == nil {
			f.roots = append(f.roots, root)
		}
		f.outcomes[root] = outcomes[i]
	}
	return nil
}

// learn returns the names of the functions whose callers have become worth running.
func (f *finder) learn(roots []*syntax.Function) (ofCpp, ofPython map[string]bool) {
	ofCpp, ofPython = map[string]bool{}, map[string]bool{}
	for _, root := range roots {
		o := f.outcomes[root]
		role := max(f.roles[root], o.role)
		isNew := role != f.roles[root]
		for _, launch := range o.found {
			f.hasHazard[launch.Position] = f.hasHazard[launch.Position] || slices.ContainsFunc(launch.Hazards, followsCallers)
			at := siteKey{root, launch.Position}
			if most := max(f.forwardings[at], launch.forwards); most != f.forwardings[at] {
				f.forwardings[at], isNew = most, true
			}
		}
		if !isNew || root.Name == "" {
			continue
		}
		f.roles[root] = role
		if root.File.IsPython {
			ofPython[root.Name] = true
		} else {
			ofCpp[root.Name] = true
		}
	}
	return ofCpp, ofPython
}
