package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

const defaultWarps = 4

// tritonConfig is triton.Config({...}, num_warps=...), as one dict.
func (r python) tritonConfig(c *invocation) value {
	constants, isKnown := c.at(0, "kwargs").(*object)
	if t, isList := c.at(0, "kwargs").(*tuple); isList && len(t.items) == 0 {
		constants, isKnown = r.dictionary(nil), true
	}
	if !isKnown {
		return nil
	}
	if stages := c.at(2, "num_stages"); stages != nil {
		constants = constants.with("num_stages", stages)
	}
	return constants.with("num_warps", cmp.Or(c.at(1, "num_warps"), value(constant(defaultWarps))))
}

func (r python) readTriton(s *launchCall, k configured, c *invocation) {
	meta := &object{key: r.newKey(), kind: source.Fixed, members: map[string]value{}}
	if kernel, isKnown := k.kernel.(*callable); isKnown {
		f := kernel.functions[0]
		if !slices.ContainsFunc(c.arguments, func(a argument) bool { return a.isSpread && a.written.Text == "**" }) {
			meta.members["num_warps"] = constant(defaultWarps)
		}
		maps.Copy(meta.members, r.tuned(kernel))
		for i, parameter := range f.Signature().Parameters {
			if v := c.at(i, parameter.Name); v != nil {
				meta.members[parameter.Name] = v
			}
		}
	}
	for _, a := range c.arguments {
		if a.name != "" {
			meta.members[a.name] = a.value
		}
	}
	r.applyHeuristics(meta, c)
	s.grid, s.smem, s.meta = r.tritonGrid(k.figures, meta, c), nil, meta
	s.block = whole(formula.Mul(formula.Const(launch.WarpSize), r.integer(r.member(meta, "num_warps")).of))
	if spelling, operands := r.integer(r.member(meta, "num_warps")).of.Parts(); spelling == "?" {
		warp := formula.Const(launch.WarpSize)
		s.block = whole(formula.If(operands[0], formula.Mul(warp, operands[1]), formula.Mul(warp, operands[2])))
	}
	if blocks, _ := constantOf(meta.members["num_ctas"]); blocks > 1 {
		s.cluster, s.grid = []value{constant(blocks), constant(1), constant(1)}, r.inClusters(s.grid, blocks)
	}
	cooperates, _ := constantOf(meta.members["launch_cooperative_grid"])
	s.isCooperative = cooperates != 0
	s.isTile = func(unit expr) bool { return r.isTileOf(meta, unit) }
}

// inClusters is a grid of programs as one of blocks.
func (r python) inClusters(grid value, blocks int64) value {
	sides := r.sides(grid)
	if slices.Contains(sides[:], nil) {
		return grid
	}
	sides[0] = whole(formula.Mul(r.figure(sides[0]), formula.Const(blocks)))
	return &tuple{items: sides[:]}
}

// isTileOf reports whether a formula is the value of one of a Triton kernel's tile sizes.
func (r python) isTileOf(meta *object, unit expr) bool {
	for name, v := range meta.members {
		n, isNumber := v.(number)
		isSameNumber := isNumber && n.of.Same(unit)
		if isTileName(name) && (isSameNumber || r.keyOf(v) == unit.Variable()) {
			return true
		}
	}
	name, isOfMeta := strings.CutPrefix(unit.Variable(), meta.key+".")
	return isOfMeta && isTileName(name)
}

// heuristic computes one of a kernel's constants from its arguments.
type heuristic struct{ *callable }

func (r python) applyHeuristics(meta *object, c *invocation) {
	rules := map[string]heuristic{}
	for name, v := range meta.members {
		if rule, isRule := v.(heuristic); isRule {
			rules[name], meta.members[name] = rule, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if name == "num_warps" || isTileName(name) {
			meta.members[name] = r.callWithMeta(rules[name].callable, meta, c)
		}
	}
}

// callWithMeta runs a lambda such as "lambda meta: ...". It returns nil if that cannot be followed.
func (r python) callWithMeta(f *callable, meta *object, c *invocation) value {
	v, _ := r.follow(f, &invocation{node: c.node, arguments: []argument{{value: meta}}})
	return v
}

// isTileName is true of BLOCK_SIZE, TILE_M and BT.
func isTileName(name string) bool {
	upper := strings.ToUpper(name)
	isAbbreviated := name == upper && len(name) <= len("BT") && strings.HasPrefix(name, "B")
	return isAbbreviated || hasAny(upper, "BLOCK", "TILE")
}

func (r python) tritonGrid(grid value, meta *object, c *invocation) value {
	switch grid := grid.(type) {
	case *callable:
		return r.callWithMeta(grid, meta, c)
	case *either:
		return r.join(grid.condition, r.tritonGrid(grid.then, meta, c), r.tritonGrid(grid.otherwise, meta, c), "grid")
	}
	return grid
}

// tuned returns the constants that a kernel's decorators choose.
func (r python) tuned(kernel *callable) map[string]value {
	f := kernel.functions[0]
	if known, isKnown := r.tunings[f]; isKnown && kernel.applied == nil {
		return known
	}
	chosen := map[string]value{}
	r.outside(&syntax.Declaration{File: f.File}, nil, func() value {
		for _, decorator := range kernel.decorators() {
			if decorator.Kind != syntax.Call {
				continue
			}
			switch name := source.PlainName(decorator.Kids[0].LastName()); {
			case hasAny(name, "tune"):
				r.autotune(f, &invocation{arguments: r.arguments(decorator.Kids[1:])}, chosen)
			case name == "heuristics" && len(decorator.Kids) > 1:
				c := invocation{arguments: r.arguments(decorator.Kids[1:])}
				for name, v := range r.asObject(c.at(0, "values"), "").members {
					chosen[name] = nil
					if rule, isLambda := v.(*callable); isLambda && rule.closure != nil {
						chosen[name] = heuristic{rule}
					}
				}
			}
		}
		return nil
	})
	if kernel.applied == nil {
		r.tunings[f] = chosen
	}
	return chosen
}

// autotune makes an input of each constant in a kernel's configs. In chosen, nil means unknown.
func (r python) autotune(kernel *syntax.Function, c *invocation, chosen map[string]value) {
	chosen["num_warps"] = nil
	configs := possibleItems(cmp.Or(c.at(-1, "configs"), c.at(0, "")))
	if configs == nil {
		return
	}
	values := map[string][]value{}
	for _, config := range r.runnable(configs.items) {
		o, isKnown := config.(*object)
		if !isKnown || o.members == nil {
			return
		}
		for name, v := range o.members {
			values[name] = append(values[name], v)
		}
	}
	// Which configs a pruner or a failed static assertion drops is not followed.
	mayDropMore := c.at(2, "prune_configs_by") != nil ||
		kernel.Mentions(func(word string) bool { return word == "static_assert" })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		chosen[name] = r.oneOf(name, values[name])
		if in := r.inputs[r.keyOf(chosen[name])]; in != nil {
			in.IsGuess = mayDropMore
		}
	}
}

// runnable drops the configs with too many threads for a block, as the autotuner does, unless none would be left.
func (r python) runnable(configs []value) []value {
	const mostWarps = 32
	kept := slices.DeleteFunc(slices.Clone(configs), func(config value) bool {
		o, isObject := config.(*object)
		if !isObject || o.members["num_warps"] == nil {
			return false
		}
		warps, areKnown := leavesOf(r.integer(o.members["num_warps"]).of)
		return areKnown && slices.Max(warps) > mostWarps
	})
	if len(kept) == 0 {
		return configs
	}
	return kept
}
