package cpp

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

type macro struct {
	name       string
	line       int32
	parameters []string
	body       []token
	// isOpen says that the build decides whether it holds, and isDefault that it gives way to an earlier definition.
	isOpen, isDefault                      bool
	hasParameters, isVariadic, isUndefined bool
	// isUsual says that it holds in a build that defines no macros of its own.
	isUsual    bool
	isExpanded atomic.Bool
}

// newMacro reads what follows #define.
func newMacro(line []token) *macro {
	m := &macro{name: line[0].Text, line: line[0].Line, body: line[1:]}
	if len(line) > 1 && line[1].Is("(") && !line[1].IsSpaced {
		m.readParameters()
	}
	m.body = slices.Clone(m.body)
	return m
}

func (m *macro) readParameters() {
	m.hasParameters = true
	for i := 1; i < len(m.body); i++ {
		switch t := &m.body[i]; {
		case t.Is(")"):
			m.body = m.body[i+1:]
			return
		case t.Is("..."):
			m.isVariadic = true
			if m.body[i-1].Kind != syntax.Word {
				m.parameters = append(m.parameters, "__VA_ARGS__")
			}
		case t.Kind == syntax.Word:
			m.parameters = append(m.parameters, t.Text)
		}
	}
}

func (m *macro) parameterAt(t *token) int {
	if t.Kind != syntax.Word {
		return -1
	}
	return slices.Index(m.parameters, t.Text)
}

func has(tokens []token, text string) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.Is(text) })
}

// passesShapeOn reports whether the <<< at a place of the body takes its figures from the macro's arguments.
func (m *macro) passesShapeOn(at int) bool {
	commas := 0
	for i := at + 1; i+1 < len(m.body) && commas < 2 && (!m.body[i].Is(">") || !m.body[i+1].Is(">")); i++ {
		if m.body[i].Is(",") {
			commas++
		}
		if m.parameterAt(&m.body[i]) >= 0 {
			return true
		}
	}
	return false
}

// inForce returns the definitions that a name may have on a line of the file, by that file alone.
func (f *File) inForce(name string, line int32) (all []*macro) {
	for _, m := range f.macros[name] {
		if m.line > line {
			break
		}
		if !m.isOpen {
			all = nil
		}
		if !m.isUndefined {
			all = append(all, m)
		}
	}
	return all
}

// definitions returns those that a name may have on a line, with those of the headers.
func (f *File) definitions(name string, line int32) []*macro {
	own := f.inForce(name, line)
	if len(own) > 0 && !own[0].isDefault {
		return own
	}
	included, _ := f.includedMacros.Get(name, func() (all []*macro, _ error) {
		for _, header := range f.included() {
			all = append(all, header.inForce(name, math.MaxInt32)...)
		}
		return all, nil
	})
	all := slices.Concat(included, own)
	if firm := slices.DeleteFunc(slices.Clone(all), func(m *macro) bool { return m.isDefault }); len(firm) > 0 {
		return firm
	}
	return all
}

// definition returns the macro that a name means on a line. If the candidates differ, it returns one that
// launches, the usual one if that does, or nil.
func (f *File) definition(name string, line int32) *macro {
	all := f.definitions(name, line)
	if len(all) == 0 {
		return nil
	}
	differs := func(m *macro) bool {
		return !slices.EqualFunc(m.body, all[0].body, func(a, b token) bool { return a.Text == b.Text })
	}
	if !slices.ContainsFunc(all[1:], differs) {
		return all[0]
	}
	isPartOfLaunch := func(t token) bool { return t.Is("<<<") || strings.HasPrefix(t.Text, "cudaLaunch") }
	if at := slices.IndexFunc(all, func(m *macro) bool { return m.isUsual && slices.ContainsFunc(m.body, isPartOfLaunch) }); at >= 0 {
		return all[at]
	}
	if at := slices.IndexFunc(all, func(m *macro) bool { return has(m.body, "<<<") }); at >= 0 {
		return all[at]
	}
	return nil
}
