package cpp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// group is an #if with the branches that may be taken, as far as it has been read.
type group struct {
	branches []branch
	// isSettled says that an earlier branch is taken if none before it is. isDead is about the present branch.
	isSettled, isDead bool
	// isOpen says that the build decides whether the present branch is taken. isDefault is for #ifndef X, #define X.
	isOpen, isDefault bool
	// needsMacro says that the present branch is taken only if the build defines some macro.
	needsMacro bool
}

type branch struct {
	// condition is empty for a branch that is taken if none before it is.
	condition string
	tokens    []token
}

// preprocessor carries out the directives of one file, with no knowledge of others.
type preprocessor struct {
	file   *File
	groups []*group
}

func (p *preprocessor) run(tokens []token) ([]token, error) {
	p.groups = []*group{{branches: []branch{{}}}}
	for len(tokens) > 0 {
		start := slices.IndexFunc(tokens, func(t token) bool { return t.Kind == directive })
		if start < 0 {
			p.keep(tokens)
			break
		}
		end := start + slices.IndexFunc(tokens[start:], func(t token) bool { return t.Kind == endOfDirective })
		p.keep(tokens[:start])
		if err := p.obey(tokens[start+1:end], tokens[end+1:]); err != nil {
			return nil, err
		}
		tokens = tokens[end+1:]
	}
	if len(p.groups) > 1 {
		return nil, errors.New("it is unbalanced: an #if has no #endif")
	}
	return slices.Clone(p.groups[0].branches[0].tokens), nil // They are kept for long, so without spare room.
}

func (p *preprocessor) innermost() *group { return p.groups[len(p.groups)-1] }

func (p *preprocessor) keep(tokens []token) {
	if g := p.innermost(); !g.isDead {
		last := &g.branches[len(g.branches)-1]
		last.tokens = append(last.tokens, tokens...)
	}
}

func (p *preprocessor) obey(line, after []token) error {
	if len(line) == 0 {
		return nil
	}
	name, rest := line[0].Text, line[1:]
	switch name {
	case "if", "ifdef", "ifndef":
		if len(p.groups) > syntax.MaxNesting {
			return fmt.Errorf("#if is nested more than %d deep on line %d", syntax.MaxNesting, line[0].Line)
		}
		p.groups = append(p.groups, &group{isSettled: p.innermost().isDead})
		p.enter(p.conditionOf(name, rest, after))
	case "elif", "elifdef", "elifndef", "else", "endif":
		if len(p.groups) == 1 {
			return fmt.Errorf("it is unbalanced: the #%s on line %d has no #if", name, line[0].Line)
		}
		if name == "endif" {
			p.close()
		} else {
			p.enter(p.conditionOf(strings.Replace(name, "elif", "if", 1), rest, nil))
		}
	default:
		if !p.innermost().isDead && len(rest) > 0 {
			p.record(name, rest)
		}
	}
	return nil
}

func (p *preprocessor) enter(c condition) {
	g := p.innermost()
	g.isDead = g.isSettled || c.truth == never
	if g.isDead {
		return
	}
	g.isSettled, g.isOpen, g.isDefault = c.truth == always, c.truth == maybe || len(g.branches) > 0, c.isDefault
	followsNegation := slices.ContainsFunc(g.branches, func(b branch) bool { return strings.HasPrefix(b.condition, "!") })
	g.needsMacro = followsNegation || (c.truth == maybe && !strings.HasPrefix(c.text, "!"))
	if g.isSettled {
		c.text = ""
	}
	g.branches = append(g.branches, branch{condition: c.text})
}

func (p *preprocessor) record(name string, rest []token) {
	isOpen := slices.ContainsFunc(p.groups, func(g *group) bool { return g.isOpen })
	switch name {
	case "include":
		p.file.Includes = append(p.file.Includes, strings.Trim(spell(rest), `"<>`))
	case "pragma":
		p.file.packs = p.file.packs || rest[0].Is("pack")
	case "define":
		m := newMacro(rest)
		m.isOpen, m.isDefault = isOpen, p.innermost().isDefault
		m.isUsual = !slices.ContainsFunc(p.groups, func(g *group) bool { return g.needsMacro })
		p.file.macros[m.name] = append(p.file.macros[m.name], m)
	case "undef":
		gone := &macro{name: rest[0].Text, line: rest[0].Line, isUndefined: true, isOpen: isOpen}
		p.file.macros[gone.name] = append(p.file.macros[gone.name], gone)
	}
}

func spell(tokens []token) string {
	var text strings.Builder
	for i := range tokens {
		if i > 0 && tokens[i].IsSpaced {
			text.WriteByte(' ')
		}
		text.WriteString(tokens[i].Text)
	}
	return text.String()
}

// close puts a group's tokens into the one around it.
func (p *preprocessor) close() {
	branches := p.innermost().branches
	p.groups = p.groups[:len(p.groups)-1]
	if !slices.ContainsFunc(branches, func(b branch) bool { return len(b.tokens) > 0 }) {
		return
	}
	outer := p.innermost().branches
	before := outer[len(outer)-1].tokens
	follows := func(marks ...string) bool {
		return len(before) > 0 && slices.ContainsFunc(marks, before[len(before)-1].Is)
	}
	all := func(is func([]token) bool) bool {
		return !slices.ContainsFunc(branches, func(b branch) bool { return !is(b.tokens) })
	}
	isAlone := len(branches) == 1
	switch {
	case branches[0].condition == "":
		p.keep(branches[0].tokens)
	case all(areStatements) && (!isAlone || len(before) == 0 || follows(";", "{", "}", ":")):
		p.keepBraced(branches)
	case !isAlone && all(isValue) && follows("=", "(", ",", "return", "*", "/", "+", "-", "<<<"):
		p.keep([]token{{Text: "@"}}) // It reads as a value that is not known.
	case all(func(tokens []token) bool {
		return syntax.Match(tokens) == nil && syntax.Find(tokens, "case", "else") >= 0
	}):
		for _, b := range branches {
			p.keep(b.tokens)
		}
	case !isAlone && follows("(") && all(isListOf(len(syntax.Split(branches[0].tokens, ",")))):
		for range len(syntax.Split(branches[0].tokens, ",")) - 1 {
			p.keep([]token{{Text: "@"}, {Text: ","}})
		}
		p.keep([]token{{Text: "@"}})
	default:
		p.keep(branches[0].tokens)
		for _, dropped := range branches[1:] {
			p.file.noteChevrons(dropped.tokens)
		}
	}
}

func isListOf(count int) func([]token) bool {
	return func(tokens []token) bool {
		if syntax.Match(tokens) != nil {
			return false
		}
		parts := syntax.Split(tokens, ",")
		isNumeral := func(t token) bool { return t.Kind == syntax.Numeral }
		return len(parts) == count && slices.ContainsFunc(tokens, isNumeral) &&
			!slices.ContainsFunc(parts, func(part []token) bool { return !isValue(part) })
	}
}

func (p *preprocessor) keepBraced(branches []branch) {
	kind := conditional
	for _, b := range branches {
		p.keep([]token{{Kind: kind, Text: b.condition}, {Text: "{"}})
		p.keep(b.tokens)
		p.keep([]token{{Text: "}"}})
		kind = alternative
	}
}

func areStatements(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	last := &tokens[len(tokens)-1]
	return (last.Is(";") || last.Is("}")) && !tokens[0].Is("else") &&
		syntax.Match(tokens) == nil && syntax.Find(tokens, "case") < 0
}

func isValue(tokens []token) bool {
	return len(tokens) > 0 && syntax.Match(tokens) == nil && syntax.Find(tokens, ";", "<<<", ",") < 0
}
