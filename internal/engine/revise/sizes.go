package revise

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// point is one way in which a line launches, with a value for each input.
type point struct {
	view   *source.Launch
	values map[string]int64
	// assumed names the inputs that matter and got a default.
	assumed []string
	// sides are those of them that the block follows.
	sides []string
	// isMain says that a gain there counts. The other points must only not lose.
	isMain bool
}

// sizer chooses the values of a launch's inputs.
type sizer struct {
	view   *source.Launch
	inputs []source.Input
	// pinned are the values that an instance or the GPU settles.
	pinned map[string]int64
	// arguments are the inputs that decide the kernel's loops or addresses.
	arguments []string
}

func newSizer(view *source.Launch) *sizer {
	return &sizer{view: view, inputs: slices.Concat(view.Inputs, view.ArgumentInputs), pinned: map[string]int64{}}
}

// scale is a default size: the threads of the launch, and the length of what each thread or block loops over.
type scale struct {
	threads, length int64
	// only counts from 1 to the one length that is so long, while the others are short. With 0 they share it.
	only int
}

// scales has the one at which a gain is stated first.
var scales = []scale{
	{1 << 22, 256, 0}, {1 << 18, 1024, 0}, {1 << 14, 64, 0},
	{1 << 16, 4096, 1}, {1 << 16, 4096, 2}, {1 << 16, 4096, 3},
}

func reads(formulas []*formula.Expr, name string) bool {
	return slices.ContainsFunc(formulas, func(e *formula.Expr) bool { return e != nil && slices.Contains(e.Names(), name) })
}

func (s *sizer) matters(name string) bool {
	return s.view.Reads(name) || slices.Contains(s.arguments, name)
}

// weighed returns the points at which to time a launch: at each declared value, and at each scale for the rest.
func (s *sizer) weighed(l *Line) (all []point, err error) {
	combinations, err := s.declared(l)
	for _, declared := range combinations {
		for i, at := range scales {
			p, isFound := s.at(declared, at)
			isRepeat := slices.ContainsFunc(all, func(other point) bool { return maps.Equal(other.values, p.values) })
			if isFound && !isRepeat {
				p.isMain = i == 0
				all = append(all, p)
			}
		}
	}
	return all, err
}

// declared returns combinations of the values that are declared or listed, the largest first.
// A range counts as its ends and its middle.
func (s *sizer) declared(l *Line) ([]map[string]int64, error) {
	const mostCombinations = 6
	all := []map[string]int64{maps.Clone(s.pinned)}
	for _, in := range s.inputs {
		values, err := s.valuesOf(&in, l)
		if err != nil {
			return nil, err
		}
		if values == nil {
			continue
		}
		slices.Reverse(values)
		var longer []map[string]int64
		for _, combination := range all {
			for _, value := range slices.Compact(values) {
				longer = append(longer, maps.Clone(combination))
				longer[len(longer)-1][in.Name] = value
			}
		}
		all = spread(longer, mostCombinations)
	}
	return all, nil
}

// valuesOf returns those that the user declares or the source lists for an input that matters, in rising order.
func (s *sizer) valuesOf(in *source.Input, l *Line) ([]int64, error) {
	const mostListed = 3
	v, isDeclared := l.Declared(in)
	switch _, isPinned := s.pinned[in.Name]; {
	case isPinned || (!isDeclared && !s.matters(in.Name)):
		return nil, nil
	case !isDeclared:
		return slices.Clone(spread(in.List, mostListed)), nil
	}
	d, err := resolve.DomainOf(v, l.Vars)
	if d.List != nil || err != nil {
		return slices.Clone(d.List), err
	}
	return []int64{d.Low, max(d.Low, int64(math.Sqrt(float64(max(1, d.Low))*float64(d.High)))), d.High}, nil
}

// spread returns at most some items, with the first and the last.
func spread[T any](all []T, most int) (some []T) {
	if len(all) <= most {
		return all
	}
	for i := range most {
		some = append(some, all[i*(len(all)-1)/(most-1)])
	}
	return some
}

// usualValues are the defaults of inputs whose names say that they are no sizes. They decide only what is timed.
var usualValues = []struct {
	names *regexp.Regexp
	value int64
}{
	{regexp.MustCompile(`^sizeof`), 4},
	{regexp.MustCompile(`offset|start|begin|^base|^first`), 0},
	{regexp.MustCompile(`pad|dilat|^stride_?[hwdxyz]$|^groups?$`), 1},
	{regexp.MustCompile(`ksize|kernel_?([hwdxyz]|size|width|height)|radius|window|filter`), 3},
}

// roles sorts the inputs that get a default by what they decide.
type roles struct {
	// counts give the grid its size, lengths a loop or a pitch, and sides the block.
	counts, lengths, sides []string
	// capped give the block its size up to a limit.
	capped []string
}

// at gives each input that is not settled a default, such that the launch is about as large as a scale.
func (s *sizer) at(settled map[string]int64, at scale) (p point, isFound bool) {
	const usualThreads, beyondAnyBlock = 256, 2048
	p = point{view: s.view, values: maps.Clone(settled)}
	r := s.rolesAt(&p, settled)
	for side := root(usualThreads, len(r.sides)); side > 0 && len(r.sides) > 0; side /= 2 {
		p.set(r.sides, side)
		if p.of(formula.Mul(s.view.Block[:]...)) <= usualThreads {
			break
		}
	}
	p.set(r.capped, 2*root(beyondAnyBlock, len(r.capped)))
	if at.only > len(r.lengths) {
		return p, false
	}
	p.setLengths(r.lengths, at)
	hasKnownSize := slices.ContainsFunc(slices.Collect(maps.Keys(settled)), func(name string) bool {
		_, isPinned := s.pinned[name]
		return !isPinned && !reads(s.view.Block[:], name)
	})
	if r.counts == nil && !hasKnownSize && at.only == 0 {
		p.set(r.lengths, root(4*at.threads, len(r.lengths))) // The kernel loops over all of its work.
	}
	for side := int64(1); side <= root(4*at.threads, len(r.counts)) && len(r.counts) > 0; side *= 2 {
		p.set(r.counts, side)
		if p.threads() >= at.threads {
			break
		}
	}
	p.sides = r.sides
	return p, s.settle(&p, settled, isUsualIf(s.view))
}

// rolesAt gives every input that is not settled its usual value, and sorts those that are sizes.
func (s *sizer) rolesAt(p *point, settled map[string]int64) (r roles) {
	var sizes, namedOtherwise []string
	for _, in := range s.inputs {
		if _, isSettled := settled[in.Name]; isSettled {
			continue
		}
		value, isUsual := s.usualValue(&in)
		p.values[in.Name] = value
		if !s.matters(in.Name) || in.Low == in.High {
			continue
		}
		p.assumed = append(p.assumed, in.Name)
		if !isUsual {
			sizes = append(sizes, in.Name)
		} else if !in.IsBounded && value > 0 && !strings.HasPrefix(in.Name, "sizeof") {
			namedOtherwise = append(namedOtherwise, in.Name)
		}
	}
	for _, name := range sizes {
		r.add(p, name, sizes)
	}
	for _, name := range namedOtherwise {
		// Whatever it is called, it is a size if nothing else gives the grid one.
		var alone roles
		alone.add(p, name, sizes)
		if r.counts == nil && len(settled) == len(s.pinned) {
			r.counts = alone.counts
		}
	}
	return r
}

// add finds an input's role by how the launch answers when it grows.
func (r *roles) add(p *point, name string, others []string) {
	const small, large, largestBlock = 64, 1 << 20, 1024
	figures := func(value int64) (blocks, threads int64) {
		probe := point{view: p.view, values: maps.Clone(p.values)}
		probe.set(others, small)
		probe.values[name] = value
		blocks = probe.of(formula.Mul(p.view.Grid[:]...))
		threads = probe.of(formula.Mul(p.view.Block[:]...))
		return blocks, threads
	}
	fewBlocks, _ := figures(small)
	manyBlocks, threads := figures(large)
	switch isInBlock := reads(p.view.Block[:], name); {
	case isInBlock && threads > largestBlock:
		r.sides = append(r.sides, name)
	case manyBlocks > fewBlocks:
		r.counts = append(r.counts, name)
	case isInBlock:
		r.capped = append(r.capped, name)
	default:
		r.lengths = append(r.lengths, name)
	}
}

func (s *sizer) usualValue(in *source.Input) (value int64, isUsual bool) {
	const few = 8
	name := strings.ToLower(in.Name[strings.LastIndexByte(in.Name, '.')+1:])
	switch {
	case in.IsBounded:
		return in.High, true
	case in.IsFew():
		return few, true
	}
	for _, usual := range usualValues {
		if usual.names.MatchString(name) {
			return usual.value, true
		}
	}
	return 1, false
}

// root returns the largest power of two of which some make no more than a product.
func root(product int64, factors int) int64 {
	return 1 << (int(math.Log2(float64(product))) / max(1, factors))
}

func (p *point) set(names []string, value int64) {
	for _, name := range names {
		p.values[name] = value
	}
}

// setLengths makes each longer than the one before it, as two of them may be the ends of a loop.
func (p *point) setLengths(names []string, at scale) {
	const allLengths, short = 1 << 16, 4
	least := min(at.length, root(allLengths>>max(0, min(len(names), 8)-1), len(names)))
	if at.only > 0 {
		least = short
	}
	for i, name := range names {
		p.values[name] = least * int64(i+1)
	}
	if at.only > 0 {
		p.values[names[at.only-1]] = at.length
	}
}

// of evaluates a formula. It returns 0 for one that has no value.
func (p *point) of(e *formula.Expr) int64 {
	if e == nil {
		return 0
	}
	bound, err := e.Bind(func(name string) (*formula.Expr, error) {
		if value, isKnown := p.values[name]; isKnown {
			return formula.Const(value), nil
		}
		return formula.Name(name), nil
	})
	if err != nil {
		return 0
	}
	value, _ := bound.Small()
	return value
}

func (p *point) threads() int64 {
	return p.of(formula.Mul(slices.Concat(p.view.Grid[:], p.view.Block[:])...))
}

// settle moves a point as little as it must for a condition to hold. It reports whether that does.
func (s *sizer) settle(p *point, kept map[string]int64, happens *formula.Expr) bool {
	const reach, budget = 4096, 10_000
	if p.of(happens) != 0 {
		return true
	}
	space := newSpace(s.view, kept)
	condition := space.bind(happens)
	space.Budget = budget
	for slot, d := range space.Domains {
		variable, wanted := formula.Slot(slot, d.Name), formula.Const(p.values[d.Name])
		if !condition.Reads(slot) {
			continue
		}
		found, _ := space.First(formula.And(condition, formula.Equal(variable, wanted)))
		if !found.Found {
			most := formula.Const(2*p.values[d.Name] + reach)
			near := formula.And(formula.LessEq(wanted, variable), formula.LessEq(variable, most))
			found, _ = space.Extreme(formula.And(condition, near), slot, false)
		}
		if !found.Found {
			found, _ = space.Extreme(formula.And(condition, formula.LessEq(variable, wanted)), slot, true)
		}
		if !found.Found {
			found, _ = space.Extreme(condition, slot, false)
		}
		if !found.Found {
			return false
		}
		p.values[d.Name] = found.Values[slot]
		condition = condition.Replace(variable, formula.Const(found.Values[slot]))
		if p.of(happens) != 0 {
			break
		}
	}
	return p.of(happens) != 0
}
