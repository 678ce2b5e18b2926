package eval

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// collector puts the outcomes of all runs together, by site.
type collector struct {
	sites map[diag.Position]*source.Place
	// seen has each launch of a site once, and hasCaller the forwarding sites for which a caller was found.
	seen      map[string]bool
	hasCaller map[siteKey]bool
	// covered has the positions at which some run has launched.
	covered    map[diag.Position]bool
	unfollowed map[string]bool
	// isLaunched has the names at the sites, and isKernel those known to be a kernel's, not a variable's.
	isLaunched, isKernel map[string]bool
	optIns               []optIn
	depth                Depth
	// calls has each site's, in a scan for advice.
	calls map[*source.Place][]outerCall
}

func (f *finder) gather() (all Found) {
	g := &collector{
		sites: map[diag.Position]*source.Place{}, seen: map[string]bool{}, hasCaller: map[siteKey]bool{},
		covered: map[diag.Position]bool{}, unfollowed: map[string]bool{},
		isLaunched: map[string]bool{}, isKernel: map[string]bool{},
		depth: f.depth, calls: map[*source.Place][]outerCall{},
	}
	for _, root := range f.roots {
		g.survey(f.outcomes[root])
	}
	for _, isCall := range []bool{false, true} {
		for _, root := range f.roots {
			for _, launch := range f.outcomes[root].found {
				isReplacedByCaller := launch.forwards != 0 && g.hasCaller[siteKey{root, launch.Position}]
				if launch.isCall == isCall && !isReplacedByCaller && f.project.IsWanted(launch.file) {
					g.add(launch, f.outcomes[root], root)
				}
			}
		}
	}
	isDone := map[*syntax.File]bool{}
	for _, file := range f.files {
		if !isDone[file] && f.project.IsWanted(file) {
			isDone[file], all.Remarks = true, append(all.Remarks, remarksOf(file)...)
			g.addUnreached(file, f.outcomes)
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(g.sites), byPosition) {
		g.keepOutermostCalls(g.sites[at])
		all.Sites = append(all.Sites, *g.sites[at])
	}
	return all
}

func linesOf(f *syntax.Function) (first, last int) {
	if len(f.Tokens) == 0 {
		return 0, 0
	}
	return int(f.Tokens[0].Line), int(f.Tokens[len(f.Tokens)-1].Line)
}

func remarksOf(file *syntax.File) []syntax.Remark {
	remarks := slices.Clone(file.Remarks)
	for i, remark := range remarks {
		for _, f := range file.Functions {
			if first, last := linesOf(f); f.Name != "" && first <= remark.About && remark.At.Line <= last {
				remarks[i].Until = last
			}
		}
	}
	return remarks
}

func byPosition(a, b diag.Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (g *collector) survey(o *outcome) {
	g.optIns = append(g.optIns, o.optIns...)
	for name, times := range o.unfollowed {
		g.unfollowed[name] = g.unfollowed[name] || times > 0
	}
	for _, launch := range o.found {
		g.covered[launch.Position], g.isLaunched[launch.Kernel.Name] = true, true
		g.isKernel[launch.Kernel.Name] = g.isKernel[launch.Kernel.Name] || launch.Kernel.File != ""
		for _, through := range launch.through {
			g.hasCaller[through] = g.hasCaller[through] || !launch.isCall
		}
	}
}

func (g *collector) add(launch *found, run *outcome, root *syntax.Function) {
	site := g.sites[launch.Position]
	if g.depth == ForAdvice && launch.isCall && site != nil {
		g.optIn(launch, run)
		g.calls[site] = append(g.calls[site], outerCall{launch, root, run.failure == nil})
		return
	}
	identity := fmt.Sprint(launch.Position, launch.isCall, launch.Figures(), launch.When, launch.IsRuledOut,
		launch.Kernel.MaxThreads)
	for _, h := range launch.Hazards {
		if h.Kind != source.Wraps {
			identity += fmt.Sprint(h.Formulas())
		}
	}
	if g.depth == ForAdvice {
		identity += fmt.Sprint(launch.Passed(), launch.Kernel.Name, launch.Kernel.Instances)
	}
	// A test's sizes say nothing about a library's users.
	isOnlyTest := launch.isCall && isTest(launch.Caller.File, launch.Position.File)
	hasNoSite := launch.isCall && site == nil
	if g.seen[identity] || isOnlyTest || hasNoSite {
		return
	}
	g.seen[identity] = true
	g.optIn(launch, run)
	if launch.isCall {
		isPrivate := !launch.file.IsPython || launch.shapeOwner.IsLocal
		site.AreCallsAll = isPrivate && !g.unfollowed[launch.shapeOwner.Name] && (site.AreCallsAll || len(site.Calls) == 0)
		site.Calls = append(site.Calls, launch.Launch)
		return
	}
	if site == nil {
		site = new(launch.Place)
		g.sites[launch.Position] = site
	}
	if launch.forwards != 0 {
		launch.Obstacle = "it comes from a caller, and none was found"
	}
	site.Launches = append(site.Launches, launch.Launch)
}

// isTest reports whether the part of the caller's path that differs from the site's names a test or an example.
func isTest(caller, site string) bool {
	own, other := strings.Split(filepath.ToSlash(caller), "/"), strings.Split(filepath.ToSlash(site), "/")
	for len(own) > 0 && len(other) > 0 && own[0] == other[0] {
		own, other = own[1:], other[1:]
	}
	return hasAny(strings.ToLower(strings.Join(own, "/")), "test", "bench", "example")
}

// optIn marks a launch as opted in to large shared memory if any code may raise its kernel's limit.
func (g *collector) optIn(launch *found, run *outcome) {
	k := &launch.Kernel
	mayBeFor := func(o optIn) bool {
		isOfUnknownKernel := o.file == launch.file && !g.isLaunched[o.kernel]
		return o.kernel == k.Name || isOfUnknownKernel
	}
	k.OptsIn = k.OptsIn || slices.ContainsFunc(g.optIns, mayBeFor) ||
		slices.ContainsFunc(run.optIns, func(o optIn) bool { return !g.isKernel[o.kernel] || k.File == "" })
	k.IsOptInDoubtful = k.IsOptInDoubtful && k.OptsIn
}

// addUnreached makes a site without figures of each <<< that no run got to.
func (g *collector) addUnreached(file *syntax.File, outcomes map[*syntax.Function]*outcome) {
	for _, at := range file.Chevrons {
		if g.covered[at] {
			continue
		}
		site := &source.Place{Position: at, Lines: [2]int{at.Line, at.Line}, Form: source.Chevron}
		launch := source.Launch{Kernel: source.Callee{Name: "kernel"}, When: one}
		launch.Obstacle = "the code around it could not be read"
		for _, function := range file.Functions {
			if first, last := linesOf(function); at.Line < first || at.Line > last {
				continue
			}
			site.Function = function.Name
			if o := outcomes[function]; o != nil && o.failure != nil {
				launch.Obstacle = "its function was not read, as " + o.failure.Error()
			}
		}
		site.Launches, g.sites[at] = []source.Launch{launch}, site
	}
}
