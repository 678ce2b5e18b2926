package eval

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// The limits of reading kernels: for one launch, for one place that launches many instances, and for one function.
const (
	maxKernelSteps        = 8000
	maxReadsAtPlace       = 4
	maxKernelStepsInRun   = 120_000
	maxDeviceHelperTokens = 2500
)

// reading is the run of a kernel under one launch. Only its indices, guards and shared arrays are followed.
type reading struct {
	launch *source.Launch
	// hostKeys is how many keys the host had made.
	hostKeys int
	ids      map[string]id
	counters map[string]counter
	// builtIns has threadIdx and its kin.
	builtIns map[string]*object
	accesses []memoryAccess
	hazards  []source.Hazard
	// wrapped are the formulas whose wraps were looked for, and wrapGuards under how many conditions.
	wrapped    []expr
	wrapGuards []int
	// compared has the axes of the grid whose block number some test or some unknown code has seen.
	compared [3]bool
	// isPartial says that code was passed over which may test anything, and strides that the grid's size was read.
	isPartial, strides bool
	// addressing counts the & around the expression that is being evaluated.
	addressing int
	// sharedBytes is the size of the kernel's own shared arrays, as far as it is sure.
	sharedBytes int64
	// tiles has the elements of each tile that Triton has loaded, by its key. stages is the depth of its pipeline.
	tiles  map[string]expr
	stages expr
}

// id is the number of a block, of a thread, or of an element of one of Triton's ranges. It runs from 0 to count - 1.
type id struct {
	isBlock bool
	axis    int
	// count is nil if it is not known.
	count expr
}

// idMark starts the key of each id.
const idMark = "@"

// counter is a loop's. Its start is nil if that is not known, and so is its end unless the loop's head gives one.
type counter struct {
	start, end expr
	at         diag.Position
	name       string
}

// pointer is what is known of one that a kernel has.
type pointer struct {
	name string
	// offset is in elements, and nil if it is not known. lanes are the ranges of Triton that it was moved by.
	offset expr
	lanes  []string
	// lengths are those of the dimensions that are left of a shared array. isFlat says that no outer subscript varied.
	lengths          []expr
	isShared, isFlat bool
}

func pointerOf(v value) *pointer {
	switch v := v.(type) {
	case *object:
		return v.pointer
	case *either:
		if p := pointerOf(v.then); p != nil {
			return p.somewhere()
		}
	}
	return nil
}

func (p pointer) somewhere() *pointer {
	p.offset, p.lengths = nil, nil
	return &p
}

func (r *run) newPointer(p pointer) *object {
	o := r.opaque(p.name)
	o.pointer = &p
	return o
}

// memoryAccess is a load or a store in global memory.
type memoryAccess struct {
	index  expr
	guards []expr
	at     diag.Position
	name   string
}

// readKernel runs a launch's kernel, and returns nil if it does not parse. bind declares its parameters.
func (r *run) readKernel(l *source.Launch, f *syntax.Function, bind func(*run)) *reading {
	body, err := f.Body()
	if err != nil {
		return nil
	}
	// The kernel sees the host's values, but changes nothing of its run.
	k := *r
	k.kernel = &reading{
		launch: l, hostKeys: r.made, ids: map[string]id{}, counters: map[string]counter{}, tiles: map[string]expr{},
		builtIns: map[string]*object{},
	}
	k.frame = &frame{function: f, file: f.File, within: f.Scope, scope: &scope{}, parent: r.frame, helpers: 1}
	k.loops = 0
	k.state, k.variables, k.heldCells, k.steps, k.depth = state{}, nil, 0, maxSteps-maxKernelSteps, 0
	k.outer, k.aliasSets, k.outcome = map[string]outerVariable{}, map[string]string{}, outcome{unfollowed: map[string]int{}}
	k.remainders, k.uncalled, k.calledBack, k.exposed, k.exposedAliasSets, k.replaced = nil, nil, nil, nil, nil, nil
	bind(&k)
	k.execute(body)
	k.kernel.isPartial = k.kernel.isPartial || !k.hasFuel()
	r.made, r.kernelSteps = k.made, r.kernelSteps+k.steps-(maxSteps-maxKernelSteps)
	return k.kernel
}

// isWorthReading spends the steps for kernels. One that a caller launches is read again only if the values that this
// gives could settle a hazard.
func (r *run) isWorthReading(f *found) bool {
	if f.IsRuledOut || r.kernelSteps > maxKernelStepsInRun || (f.isCall && !r.summaries.hasHazard[f.Position]) {
		return false
	}
	r.reads[f.Position]++
	return r.reads[f.Position] <= maxReadsAtPlace
}

// onDevice is a value as a kernel gets it: what refers to the host's variables is unknown there.
func (r *run) onDevice(v value, name string) value {
	switch v := v.(type) {
	case nil, reference:
		return r.opaque(name)
	case *callable:
		if v.closure != nil || v.receiver != nil {
			return r.opaque(name)
		}
	}
	parts := slices.Clone(partsOf(v))
	if len(parts) == 0 || !r.enter() {
		return v
	}
	defer r.leave()
	for i, part := range parts {
		parts[i] = r.onDevice(part, name)
	}
	return withParts(v, parts)
}

// newID returns an id as a formula, which is 0 if it has only that value.
func (r *run) newID(key, text string, own id) expr {
	if own.count != nil && own.count.Same(one) {
		return formula.Const(0)
	}
	r.kernel.ids[idMark+key] = own
	return r.variable(&object{key: idMark + key, text: text, kind: source.Opaque})
}

func (r *run) blockID(axis int) expr {
	return r.newID("block."+axisNames[axis], "blockIdx."+axisNames[axis], id{true, axis, r.kernel.launch.Grid[axis]})
}

// sideOrUnknown is a side of the launch as the kernel reads it.
func (r *run) sideOrUnknown(side expr) expr {
	if side == nil {
		return r.variable(r.opaque("side"))
	}
	return side
}

var serials = regexp.MustCompile(`#(\d+)`)

// isOfHost reports whether an input has one value for the whole launch, which the host could know.
func (r *run) isOfHost(key string) bool {
	if strings.Contains(key, idMark) {
		return false
	}
	in := r.inputs[key]
	if in.isOfHostAt != r.kernel {
		in.isOfHostAt, in.isOfHost = r.kernel, key[0] == '#' || in.Kind == source.Fixed || r.kernel.launch.Reads(key)
		for _, match := range serials.FindAllStringSubmatch(key, -1) {
			serial, _ := strconv.Atoi(match[1])
			in.isOfHost = in.isOfHost && (serial <= r.kernel.hostKeys || (in.Kind == source.Fixed && in.IsBounded))
		}
	}
	return in.isOfHost
}

func (r *run) isUniform(e expr) bool {
	return !slices.ContainsFunc(e.Names(), func(key string) bool { return !r.isOfHost(key) })
}

// reads reports whether a formula reads an id of some sort, also through the start of a counter.
func (k *reading) reads(e expr, isOfSort func(id) bool) bool {
	return e != nil && slices.ContainsFunc(e.Names(), func(key string) bool {
		own, isID := k.ids[key]
		return (isID && isOfSort(own)) || k.reads(k.counters[key].start, isOfSort)
	})
}

// isOfThread is true of an access that both the block's and the thread's number go into.
func (k *reading) isOfThread(a memoryAccess) bool {
	return k.reads(a.index, isThread) && k.reads(a.index, func(own id) bool { return own.isBlock })
}

func isThread(own id) bool { return !own.isBlock }

func isBlockAlong(axis int) func(id) bool {
	return func(own id) bool { return own.isBlock && own.axis == axis }
}

// noteSeen records that a test, or code that is not followed, has seen a value.
func (k *reading) noteSeen(v value) {
	if n, isNumber := v.(number); isNumber {
		for axis := range k.compared {
			k.compared[axis] = k.compared[axis] || k.reads(n.of, isBlockAlong(axis))
		}
	}
}

func (k *reading) noteAllSeen(c *invocation) {
	for _, a := range c.arguments {
		k.noteSeen(a.value)
	}
}

// noteUnfollowed is for a call that is not inlined. One of the project's may read the block's number itself.
func (k *reading) noteUnfollowed(c *invocation) {
	k.noteAllSeen(c)
	_, isOwn := c.callee.(*callable)
	isGivenPointer := slices.ContainsFunc(c.arguments, func(a argument) bool { return pointerOf(a.value) != nil })
	k.isPartial = k.isPartial || isOwn || isGivenPointer
}

// noteComparison takes both sides for indices if either varies within the launch.
func (r *run) noteComparison(a, b number) {
	if a.over != nil || b.over != nil || r.isUniform(a.of) == r.isUniform(b.of) {
		// A size may be loaded, but what is compared with data after an access cannot be the test for that.
		if !slices.ContainsFunc(r.kernel.accesses, r.kernel.isOfThread) {
			r.kernel.noteSeen(a)
			r.kernel.noteSeen(b)
		}
		return
	}
	for _, side := range []number{a, b} {
		r.kernel.noteSeen(side)
		if r.kernel.reads(a.of, func(id) bool { return true }) || r.kernel.reads(b.of, func(id) bool { return true }) {
			r.noteIndex(side.of)
		}
	}
	if own, isCounter := r.kernel.counters[a.of.Variable()]; isCounter && a.typed.bits == cInt.bits && r.isUniform(b.of) {
		r.noteCounterEnd(own, a.typed, b.of)
	}
}

func (r *run) guards() (all []expr) {
	for _, s := range r.state.path {
		all = append(all, conjuncts(s.holds)...)
	}
	return all
}

// moved is a pointer plus or minus an offset.
func (r *run) moved(p *pointer, operator string, by value) *object {
	distance, next := r.integer(by).of, *p
	r.noteIndex(distance)
	next.lengths = nil
	if p.offset != nil && p.offset.Nodes()+distance.Nodes() < maxNodes {
		next.offset = formula.Operate(operator, p.offset, distance)
	} else {
		next.offset = nil
	}
	for _, key := range distance.Names() {
		if own, isID := r.kernel.ids[key]; isID && !own.isBlock && !slices.Contains(next.lanes, key) {
			next.lanes = append(slices.Clip(next.lanes), key)
		}
	}
	return r.newPointer(next)
}

// noteAccess records one that is made under the path's conditions and a mask, which may be nil.
func (r *run) noteAccess(p *pointer, mask expr, at diag.Position) {
	if p.isShared || p.offset == nil || r.state.reach != live {
		return
	}
	guards := r.guards()
	if mask != nil {
		guards = append(guards, conjuncts(mask)...)
	}
	r.kernel.accesses = append(r.kernel.accesses, memoryAccess{p.offset, guards, at, p.name})
}

// countersOf returns a function that records the counters of a loop, at the start of each run of its body.
func (r *run) countersOf(loop *node) (note func()) {
	starts := map[*node]value{}
	if r.kernel != nil && loop.Kind == syntax.Loop {
		eachAssigned(loop.Kids[2], true, func(name *node) { starts[name] = r.mentioned(name).value })
	}
	return func() {
		for name, start := range starts {
			current, isUnknown := r.mentioned(name).value.(*object)
			if !isUnknown || current.class != integer {
				continue
			}
			own := counter{at: name.At, name: name.Text}
			if typeOfInteger(start).isKnown() && r.keyOf(start) != current.key {
				own.start = r.integer(start).of
			}
			r.kernel.counters[current.key] = own
		}
	}
}
