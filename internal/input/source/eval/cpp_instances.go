package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// describeInstance spells the instances of a kernel that a launch may stand for.
func (r cpp) describeInstance(l *source.Launch, c *callable, written *node, kernel *syntax.Function) {
	const mostInstances = 8
	parameters := kernel.Signature().Templates
	lists := [][]string{nil}
	for i, parameter := range parameters {
		var given value
		var spelled *node
		if i < len(c.templates) {
			given = c.templates[i]
		}
		if written != nil && written.Kind == syntax.Instance && i+1 < len(written.Kids) {
			spelled = written.Kids[i+1]
		}
		if given == nil && (parameter.Default != nil || parameter.IsRest) {
			break
		}
		var choices []string
		var number expr
		switch {
		case parameter.Type == nil:
			choices = r.typeChoices(&l.Kernel, parameter, given, spelled)
		case given != nil:
			number = r.integer(given).of
			choices = r.numberChoices(parameter, number)
		case parameter.Type.Name.LastName() == "bool":
			choices = []string{"0", "1"}
		}
		l.TemplateValues, lists = append(l.TemplateValues, number), withEach(lists, choices)
		if len(lists) > mostInstances {
			lists = nil
		}
	}
	for _, list := range lists {
		instance := kernel.Name
		if len(parameters) > 0 {
			instance += "<" + strings.Join(list, ", ") + ">"
		}
		l.Kernel.Instances = append(l.Kernel.Instances, instance)
	}
}

// withEach extends every list by each choice. Types that are guessed go together: all float, then all double.
func withEach(lists [][]string, choices []string) (longer [][]string) {
	for _, list := range lists {
		for _, choice := range choices {
			mixesGuesses := slices.Equal(choices, usualFloats) && !slices.Contains(list, choice) &&
				slices.ContainsFunc(usualFloats, func(other string) bool { return slices.Contains(list, other) })
			if !mixesGuesses {
				longer = append(longer, append(slices.Clip(list), choice))
			}
		}
	}
	return longer
}

var usualFloats = []string{"float", "double"}

func (r cpp) typeChoices(k *source.Callee, parameter syntax.Parameter, given value, spelled *node) []string {
	_, isUnknown := given.(*object)
	if spelled != nil && !r.mentionsVariable(spelled) {
		// A dispatch macro declares names such as scalar_t.
		isDispatched := isUnknown && spelled.Kind == syntax.Name && strings.HasSuffix(spelled.Text, "_t")
		if !isDispatched {
			return []string{spelled.String()}
		}
	}
	if name := nameOfType(given); name != "" {
		return []string{name}
	}
	k.GuessesTypes = true
	if hasAny(source.PlainName(parameter.Name), "index", "idx", "idtype", "offset", "size") {
		return []string{"int", "long"}
	}
	return usualFloats
}

func (r cpp) mentionsVariable(n *node) (mentions bool) {
	n.Walk(func(part *node) bool {
		mentions = mentions || (part.Kind == syntax.Name && r.isVariable(part))
		return !mentions
	})
	return mentions
}

// nameOfType is empty for a type whose value does not tell it from another.
func nameOfType(of value) string {
	if record, isRecord := of.(*recordType); isRecord && record.templates == nil {
		return strings.Join(append(slices.Clip(record.Scope), record.Name), "::")
	}
	switch t, _ := of.(builtInType); {
	case t.isBool:
		return "bool"
	case t.class == integer && t.isUnsigned:
		return fmt.Sprintf("uint%d_t", 8*t.bytes)
	case t.class == integer:
		return fmt.Sprintf("int%d_t", 8*t.bytes)
	}
	return templateText(of)
}

func (r cpp) numberChoices(parameter syntax.Parameter, number expr) (choices []string) {
	values, areKnown := leavesOf(number)
	of := parameter.Type.Name
	switch in := r.inputs[number.Variable()]; {
	case areKnown:
	case in != nil && in.List != nil:
		values = in.List
	case of.LastName() == "bool":
		values = []int64{0, 1}
	default:
		return nil
	}
	_, isBuiltIn := builtInTypeOf(of.LastName())
	for _, v := range slices.Compact(slices.Sorted(slices.Values(values))) {
		text := strconv.FormatInt(v, 10)
		if !isBuiltIn && of.LastName() != "auto" {
			text = "(" + of.String() + ")" + text // It may be an enum.
		}
		choices = append(choices, text)
	}
	return choices
}
