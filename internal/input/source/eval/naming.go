package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// relevantConditions joins the conditions that share an input with keys, or with such a condition. It adds their
// inputs to keys.
func relevantConditions(path []expr, keys []string) (expr, []string) {
	const mostInputs, mostNodes = 20, 600
	when, isTaken := one, make([]bool, len(path))
	for range 2 {
		reached := slices.Clone(keys)
		for i, holds := range slices.Backward(path) {
			own := holds.Names()
			if isTaken[i] || !slices.ContainsFunc(own, func(key string) bool { return slices.Contains(reached, key) }) {
				continue
			}
			added := slices.DeleteFunc(own, func(key string) bool { return slices.Contains(keys, key) })
			hasRoom := len(keys)+len(added) <= mostInputs && when.Nodes() < mostNodes
			if len(added) == 0 || hasRoom {
				when, keys, isTaken[i] = formula.And(holds, when), append(keys, added...), true
			}
		}
	}
	return when, keys
}

// sizesIn lists the inputs that a figure computes with, as against those that it only tests.
func sizesIn(e expr) (keys []string) {
	if e == nil || isCondition(e) {
		return nil
	}
	spelling, operands := e.Parts()
	if spelling == "?" {
		operands = operands[1:]
	}
	if e.Variable() != "" {
		return []string{e.Variable()}
	}
	for _, operand := range operands {
		keys = append(keys, sizesIn(operand)...)
	}
	return keys
}

// isSwitch reports whether a launch only tests an input against 0, as it would a pointer or a bool.
func isSwitch(key string, when expr, figures []expr) bool {
	var isComputedWith func(e expr, isTested bool) bool
	isComputedWith = func(e expr, isTested bool) bool {
		if e == nil || e.Variable() != "" {
			return e != nil && e.Variable() == key && !isTested
		}
		spelling, operands := e.Parts()
		isZeroTest := (spelling == "==" || spelling == "!=") && operands[1].Same(formula.Const(0))
		isLogical := spelling == "!" || spelling == "&&" || spelling == "||"
		for i, operand := range operands {
			isSelector := spelling == "?" && i == 0
			if isComputedWith(operand, isZeroTest || isLogical || isSelector) {
				return true
			}
		}
		return false
	}
	all := append(slices.Clip(figures), when)
	return slices.Contains(namesIn(all), key) &&
		!slices.ContainsFunc(all, func(e expr) bool { return isComputedWith(e, e == when) })
}

func hasLargeConstant(l *source.Launch) bool {
	const surelyLegal = 1024
	threads := one
	for _, side := range l.Block {
		threads = formula.Mul(threads, cmp.Or(side, one))
	}
	return slices.ContainsFunc([]expr{threads, l.Grid[1], l.Grid[2], l.DynamicSmem}, func(figure expr) bool {
		size, isConstant := cmp.Or(figure, one).Small()
		return isConstant && size > surelyLegal
	})
}

// isDoubtful reports whether a branch rests on a guess, or on unknown conditions that may exclude each other.
func (r *run) isDoubtful(choices []expr) bool {
	keys := namesIn(choices)
	isGuess := func(key string) bool { return r.inputs[key].IsGuess }
	isHidden := func(key string) bool {
		return r.inputs[key].Kind == source.Opaque || r.inputs[key].Kind == source.Fixed
	}
	mayConflict := len(choices) > 1 && len(keys) > 1 && slices.ContainsFunc(keys, isHidden)
	return mayConflict || slices.ContainsFunc(keys, isGuess)
}

func (r *run) nameInputs(f *found) {
	figures := append(f.Figures(), f.Cluster...)
	var sizes []string
	for _, figure := range figures {
		sizes = append(sizes, sizesIn(figure)...)
	}
	keys := namesIn(figures)
	if hasLargeConstant(&f.Launch) {
		// Whether it is an error then rests on conditions that its figures no longer show.
		const mostConditions = 4
		keys = namesIn(slices.Concat(figures, f.choices, f.path[max(0, len(f.path)-mostConditions):]))
	}
	var passed []string
	if r.summaries.depth == ForAdvice {
		const mostKeys = 16
		passed = namesIn(append(f.Passed(), f.TemplateValues...))
		if all := namesIn(slices.Concat(figures, f.Passed(), f.TemplateValues)); len(all) <= mostKeys {
			keys = all
		}
	}
	when, keys := relevantConditions(f.path, keys)
	var ofHazards []expr
	for i := range f.Hazards {
		h := &f.Hazards[i]
		sizes = slices.Concat(sizes, sizesIn(h.Value), sizesIn(h.Limit))
		own, _ := relevantConditions(f.path, namesIn(h.Formulas()))
		h.When = formula.And(own, h.When)
		ofHazards = append(ofHazards, h.Formulas()...)
	}
	f.IsDoubtful = r.isDoubtful(f.choices)
	names := map[string]string{}
	describe := func(key string) source.Input {
		in := r.inputs[key].Input
		in.Aliases = r.inputNames[key]
		in.Name = unique(r.nameOf(&in), names)
		names[key] = in.Name
		switch {
		case in.IsBounded:
		case slices.Contains(sizes, key), strings.HasPrefix(in.Text, "sizeof("):
			in.Low = 1
		case slices.Contains(passed, key):
			in.Low = 0
		case isSwitch(key, when, figures) && !slices.Contains(namesIn(ofHazards), key):
			in.Low, in.High = 0, 1
		default:
			in.Low = -1
		}
		return in
	}
	for _, key := range keys {
		f.Inputs = append(f.Inputs, describe(key))
	}
	others := slices.Concat(f.Passed(), f.TemplateValues, ofHazards)
	for _, floor := range f.Floors {
		others = append(others, floor.Count, floor.Unit)
	}
	for _, key := range namesIn(others) {
		if names[key] == "" {
			f.ArgumentInputs = append(f.ArgumentInputs, describe(key))
		}
	}
	rename := func(e expr) expr {
		renamed, _ := e.Bind(func(key string) (expr, error) { return formula.Name(names[key]), nil }) // It grows no larger.
		return renamed
	}
	f.Launch, f.path = f.Rewritten(rename), nil
	f.When = rename(when)
}

// nameOf is the source's own name for an input, or the variable that holds it, or else its text without punctuation.
func (r *run) nameOf(in *source.Input) string {
	const longest = 40
	if formula.IsName(in.Text) && !strings.Contains(in.Text, ".") {
		return in.Text
	}
	isApt := func(name string) bool {
		return formula.IsName(name) && name != "_" && !slices.Contains(r.counterNames, name)
	}
	if at := slices.IndexFunc(in.Aliases, isApt); at >= 0 {
		return in.Aliases[at]
	}
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(strings.ReplaceAll(in.Text, "::", "."), "[-", "[m"), ".") {
		words := strings.FieldsFunc(part, func(c rune) bool { return !formula.IsName("_" + string(c)) })
		if name := strings.Join(words, "_"); formula.IsName(name) {
			parts = append(parts, name)
		}
	}
	name := strings.Join(parts, ".")
	return cmp.Or(strings.TrimRight(name[:min(len(name), longest)], "."), "value")
}

func unique(name string, taken map[string]string) string {
	isTaken := func(candidate string) bool {
		return slices.Contains([]string{"min", "max", "cdiv", "next_pow2"}, candidate) ||
			slices.Contains(slices.Collect(maps.Values(taken)), candidate)
	}
	candidate := name
	for i := 2; isTaken(candidate); i++ {
		candidate = fmt.Sprintf("%s_%d", name, i)
	}
	return candidate
}
