package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// formOfKernel knows a kernel by its decorator.
func (r python) formOfKernel(v value) (_ source.Form, isKernel bool) {
	if e, isEither := v.(*either); isEither {
		return r.formOfKernel(e.then)
	}
	c, isCallable := v.(*callable)
	if !isCallable {
		return "", false
	}
	for _, decorator := range c.decorators() {
		if decorator.Kind == syntax.Call {
			decorator = decorator.Kids[0]
		}
		switch written := decorator.String(); {
		case decorator.LastName() != "jit" && decorator.LastName() != "rawkernel":
		case decorator.LastName() == "rawkernel":
			return source.CuPy, true
		case hasAny(written, "cuda"):
			return source.Numba, true
		case hasAny(written, "triton", "gluon") || r.project.Mentions(c.functions[0].File, "triton"):
			return source.Triton, true
		default:
			return source.Numba, r.project.Mentions(c.functions[0].File, "cuda")
		}
	}
	return "", false
}

func (r python) launches(c *invocation) bool {
	if strings.HasPrefix(c.name, "cuLaunch") {
		return cpp(r).launches(c) // cuda.bindings has the driver's own functions.
	}
	s := launchCall{at: c.At, kernel: c.callee, written: c.Kids[0], smem: constant(0)}
	k, isConfigured := r.configuredBy(c)
	switch config := slices.IndexFunc(c.arguments, isLaunchConfig); {
	case c.name == "launch" && config >= 0 && len(c.arguments) > 1:
		r.readCoreLaunch(&s, c, config)
	case isConfigured && k.form == source.Triton:
		s.kernel, s.written, s.form = k.kernel, k.written, k.form
		r.readTriton(&s, k, c)
	case isConfigured:
		figures, isTuple := k.figures.(*tuple)
		if !isTuple || len(figures.items) < 2 {
			figures = &tuple{items: []value{nil, nil}}
		}
		s.kernel, s.written, s.form, s.arguments = k.kernel, k.written, k.form, c.arguments
		s.grid, s.block, s.isOptedIn = figures.items[0], figures.items[1], r.mayOptInInPython()
		if k.form == source.CuPy {
			s.smem = orZero(c.at(-1, "shared_mem"))
		} else if len(figures.items) > 3 {
			s.smem = figures.items[3]
		}
	case r.isRawKernel(c):
		s.form, s.grid, s.block, s.smem = source.CuPy, c.at(0, "grid"), c.at(1, "block"), orZero(c.at(-1, "shared_mem"))
		if t, isTuple := c.at(2, "args").(*tuple); isTuple {
			s.arguments = positional(t.items)
		}
		s.isOptedIn = r.mayOptInInPython()
	case r.hasLaunchKeywords(c):
		s.form, s.grid, s.block = source.Keywords, cmp.Or(c.at(-1, "grid"), value(constant(1))), c.at(-1, "block")
		s.smem, s.isOptedIn = orZero(cmp.Or(c.at(-1, "smem"), c.at(-1, "shared"))), true
		if callee := c.Kids[0]; c.name == "launch" && callee.Kind == syntax.Member && callee.Kids[0].Kind == syntax.Call {
			s.kernel, s.written = nil, callee.Kids[0].Kids[0]
		}
	default:
		return false
	}
	s.isCooperative = s.isCooperative || isCooperative(s.kernel)
	r.record(s)
	return true
}

// configuredBy returns the kernel of k[...](...), or of Triton's k.run(..., grid=...).
func (r python) configuredBy(c *invocation) (_ configured, isKernel bool) {
	if k, isConfigured := c.callee.(configured); isConfigured {
		return k, true
	}
	if c.Kids[0].Kind == syntax.Index {
		return r.unknownKernel(c)
	}
	if form, _ := r.formOfKernel(c.receiver); form == source.Triton && c.name == "run" {
		return configured{kernel: c.receiver, figures: c.at(-1, "grid"), form: form, written: c.Kids[0].Kids[0]}, true
	}
	return configured{}, false
}

// decorated is the result of a call such as triton.jit(f) or triton.heuristics(...)(k), or nil for any other.
func decorated(c *invocation) value {
	f, isFunction := c.at(0, "").(*callable)
	name := c.name
	if c.Kids[0].Kind == syntax.Call {
		name = c.Kids[0].Kids[0].LastName()
	}
	if !isFunction || !slices.Contains([]string{"jit", "rawkernel", "heuristics", "autotune"}, name) {
		return nil
	}
	kernel := *f
	kernel.applied = &decoration{c.Kids[0], f.applied}
	return &kernel
}

// redefined is a function after the assignments to its name that decorate it, as in f = triton.jit(f).
func (r python) redefined(f *callable, later []*syntax.Declaration) *callable {
	for _, d := range later {
		if d.Variable == nil {
			continue
		}
		next := r.outside(d, nil, func() value {
			r.declare(variable{name: d.Name}, f)
			return r.value(d.Variable().Kids[0])
		})
		if kernel, isKernel := next.(*callable); isKernel && kernel.applied != nil {
			f = kernel
		}
	}
	return f
}

// isCooperative is true of a CuPy kernel that was made so, and of a Numba kernel that synchronises its grid.
func isCooperative(kernel value) bool {
	switch kernel := kernel.(type) {
	case *object:
		enabled, _ := constantOf(kernel.members[rawKernelCooperates])
		return enabled != 0
	case *callable:
		has := func(wanted string) bool {
			return kernel.functions[0].Mentions(func(word string) bool { return word == wanted })
		}
		return has("this_grid") && has("sync")
	}
	return false
}

// launchConfigMark is a member that only the LaunchConfig of cuda.core has.
const launchConfigMark = "launch config"

func isLaunchConfig(a argument) bool {
	o, isObject := a.value.(*object)
	return isObject && o.members[launchConfigMark] != nil
}

// readCoreLaunch reads launch(stream, config, kernel, ...) of cuda.core, or its older launch(kernel, config, ...).
func (r python) readCoreLaunch(s *launchCall, c *invocation, at int) {
	config, kernel := c.arguments[at].value.(*object), c.arguments[0]
	if strings.Contains(strings.ToLower(kernel.written.String()), "kern") || at+1 == len(c.arguments) {
		s.arguments = c.arguments[at+1:]
	} else {
		kernel, s.arguments = c.arguments[at+1], c.arguments[at+2:]
	}
	s.form, s.kernel, s.written, s.isOptedIn = source.Keywords, kernel.value, kernel.written, r.mayOptInInPython()
	s.grid, s.block, s.smem = config.members["grid"], config.members["block"], orZero(config.members["shmem_size"])
	cooperates, isKnown := constantOf(orZero(cmp.Or(config.members["cooperative_launch"], config.members["is_cooperative"])))
	// With clusters, what the grid counts differs by version.
	s.isCooperative, s.hasOpenAttribute = cooperates != 0, !isKnown || config.members["cluster"] != nil
}

// mayOptInInPython reports whether any code raises a shared memory limit. It searches the whole project and its
// imports, as a kernel is often set up in one module and launched in another.
func (r python) mayOptInInPython() bool {
	words := []string{"max_dynamic_shared_size_bytes", "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"}
	optsIn := func(f *syntax.Function) bool {
		return f.Mentions(func(word string) bool { return slices.Contains(words, word) })
	}
	for used := range r.globals {
		if file := used.declaration.File; !r.project.IsWanted(file) && slices.ContainsFunc(file.Functions, optsIn) {
			return true
		}
	}
	return slices.ContainsFunc(words, func(word string) bool { return r.project.MentionsAnywhere(r.frame.file, word) })
}

// unknownKernel guesses from the subscript and the names whether k[grid] is a launch, where k was not found.
func (r python) unknownKernel(c *invocation) (k configured, isKernel bool) {
	written, index := c.Kids[0].Kids[0], c.Kids[0].Kids[1]
	k = configured{kernel: r.value(written), figures: r.value(index), written: written}
	t, isTuple := k.figures.(*tuple)
	_, isCallable := k.figures.(*callable)
	isShortTuple := isTuple && len(t.items) <= 3
	isNamedSo := hasAny(source.PlainName(written.String()+index.String()), "grid", "kernel") ||
		slices.ContainsFunc(c.arguments, isMetaParameter)
	switch file := r.frame.file; {
	case index.Kind == syntax.Tuple && len(index.Kids) > 1 && r.project.Mentions(file, "numba"):
		k.form = source.Numba
		threads, _ := constantOf(r.value(index.Kids[1]))
		return k, isNamedSo || threads >= launch.WarpSize || hasAny(source.PlainName(index.String()), "block", "thread", "tpb")
	case isShortTuple || isCallable || hasAny(source.PlainName(index.LastName()), "grid"):
		k.form = source.Triton
		return k, isNamedSo && (r.project.Mentions(file, "triton") || r.project.Mentions(file, "torch"))
	}
	return k, false
}

// isMetaParameter is true of a keyword that is spelled as Triton's constants are.
func isMetaParameter(a argument) bool {
	return a.name == "num_warps" || (a.name != "" && a.name == strings.ToUpper(a.name))
}

func (r python) isRawKernel(c *invocation) bool {
	grid, block, arguments := c.at(0, "grid"), c.at(1, "block"), c.at(2, "args")
	if grid == nil || block == nil || arguments == nil || c.at(3, "") != nil {
		return false
	}
	if _, isOwn := c.callee.(*callable); isOwn {
		form, _ := r.formOfKernel(c.callee)
		return form == source.CuPy
	}
	if o, isObject := c.callee.(*object); isObject && o.members[rawKernelName] != nil {
		return true
	}
	if _, isOfModule := c.callee.(module); isOfModule && c.receiver != nil && isLibrary(c.callee.(module).name) {
		return false
	}
	isLike := func(place int, v value, words ...string) bool {
		t, isTuple := v.(*tuple)
		a := c.arguments[min(place, len(c.arguments)-1)]
		isFittingTuple := isTuple && (place == 2 || len(t.items) <= 3)
		return isFittingTuple || hasAny(source.PlainName(a.name+a.written.String()), words...)
	}
	return r.project.Mentions(r.frame.file, "cupy") && c.isDiscarded &&
		isLike(0, grid, "grid", "blocks") && isLike(1, block, "block", "thread") && isLike(2, arguments, "args")
}

// These are the members under which a kernel of CuPy or PyCUDA has its name, its source and its kind of launch.
const rawKernelName, rawKernelCode, rawKernelCooperates = "kernel name", "kernel code", "kernel cooperates"

func (r python) rawKernel(c *invocation, name, code value) value {
	if _, isText := name.(text); !isText {
		name = text("")
	}
	kernel := r.opaque(c.String()).with(rawKernelName, name)
	if _, isText := code.(text); isText {
		kernel = kernel.with(rawKernelCode, code)
	}
	module, _ := c.receiver.(*object)
	if enabled := c.at(-1, "enable_cooperative_groups"); enabled != nil {
		kernel = kernel.with(rawKernelCooperates, enabled)
	} else if module != nil && module.members[rawKernelCooperates] != nil {
		kernel = kernel.with(rawKernelCooperates, module.members[rawKernelCooperates])
	}
	return kernel
}

func (r python) hasLaunchKeywords(c *invocation) bool {
	_, isOwn := c.callee.(*callable)
	if isOwn || c.at(-1, "block") == nil {
		return false
	}
	isLaunchMethod := c.name == "launch" && c.at(-1, "grid") != nil
	return isLaunchMethod || r.project.Mentions(r.frame.file, "pycuda")
}

// plainCode returns the source that CuPy is given, unless options may change what that means.
func plainCode(c *invocation) value {
	if c.at(2, "options") != nil {
		return nil
	}
	return c.at(0, "code")
}

func mayLaunchInPython(p *project.Project, f *syntax.Function) bool {
	for i := 1; i < len(f.Tokens); i++ {
		before, t := &f.Tokens[i-1], &f.Tokens[i]
		callsSubscript := before.Is("]") && t.Is("(")
		namesBlock := (before.Is("block") || before.Is("grid")) && t.Is("=")
		if callsSubscript || namesBlock {
			return true
		}
		if before.Is("[") && (t.Is("(") || t.Is("grid")) && p.Mentions(f.File, "triton") {
			return true // It may be called later.
		}
	}
	callsDriver := f.Mentions(func(word string) bool { return word == "LaunchConfig" || strings.HasPrefix(word, "cuLaunch") })
	isImported := func(word string) bool { return p.Mentions(f.File, word) }
	return callsDriver || slices.ContainsFunc([]string{"cupy", "cupyx", "numba"}, isImported)
}
