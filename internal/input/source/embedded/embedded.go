// Package embedded takes code out of the files that hold it: the cells of a notebook, and CUDA in Python's strings.
// The code keeps the line numbers that it has in its file.
package embedded

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/python"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// page is text that is written line by line.
type page struct {
	strings.Builder
	lines int
}

// put starts text at a line, counted from 1, or at the next free one.
func (p *page) put(line int, text string) {
	text = strings.Repeat("\n", max(0, line-1-p.lines)) + strings.TrimSuffix(text, "\n") + "\n"
	p.WriteString(text)
	p.lines += strings.Count(text, "\n")
}

var (
	launch = regexp.MustCompile(`[\w>)]\s*<<<[^<;]+?[^;]*>>>\s*\(`)
	// field matches what an f-string fills in, or a brace that it keeps.
	field = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`)
)

// Unit is CUDA that is compiled on its own, and so shares no names with the others of its file.
type Unit struct {
	line int
	code string
}

// Text has the code at its lines.
func (u Unit) Text() string {
	var p page
	p.put(u.line, u.code)
	return p.String()
}

var escapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`)

// InStrings returns the CUDA in the strings of a Python module, unless none of it launches.
func InStrings(module string) (units []Unit) {
	if !launch.MatchString(module) {
		return nil
	}
	tokens := python.Tokens(module)
	for i, t := range tokens {
		if t.Kind != syntax.Quoted || !isCUDA(t.Text) || isDocstring(tokens, i) {
			continue
		}
		quoted := strings.TrimLeft(t.Text, "rbufRBUF")
		prefix, code := strings.ToLower(strings.TrimSuffix(t.Text, quoted)), strings.Trim(quoted, quoted[:1])
		if strings.Contains(prefix, "f") {
			code = field.ReplaceAllStringFunc(code, withoutField)
		}
		if !strings.Contains(prefix, "r") {
			code = escapes.Replace(code)
		}
		units = append(units, Unit{int(t.Line), code})
	}
	if !slices.ContainsFunc(units, func(u Unit) bool { return launch.MatchString(u.code) }) {
		return nil
	}
	return units
}

func isCUDA(text string) bool {
	return strings.Contains(text, "__global__") || launch.MatchString(text)
}

// isDocstring is true of a string that is a statement of its own.
func isDocstring(tokens []syntax.Token, at int) bool {
	return (at == 0 || slices.ContainsFunc([]string{"\n", "{", "}"}, tokens[at-1].Is)) &&
		(at+1 == len(tokens) || tokens[at+1].Is("\n"))
}

// withoutField leaves what is filled in as a name that the code does not declare.
func withoutField(match string) string {
	if match == "{{" || match == "}}" {
		return match[:1]
	}
	return strings.Join(strings.FieldsFunc(match, func(r rune) bool { return r > '~' || !syntax.IsLetter(byte(r)) }), "_")
}

var (
	// magic matches a line for IPython or the shell, and timing the start of one that runs Python.
	magic  = regexp.MustCompile(`(?m)^([ \t]*)(?:\w+ *= *)?(?:![^=]|%[a-z%]).*`)
	timing = regexp.MustCompile(`(?m)^([ \t]*)%time(?:it)? +(?:-[a-z] *\d* +)*`)
	// title matches the blank lines and comments that may stand before a cell's magic.
	title = regexp.MustCompile(`^(?:[ \t]*(?:#.*)?\r?\n)*`)
)

// Notebook returns the Python of a Jupyter notebook, and the CUDA of cells such as %%cuda and %%writefile.
func Notebook(text string) (module string, cuda []Unit, _ error) {
	var notebook struct {
		Cells []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
		}
	}
	if err := json.Unmarshal([]byte(text), &notebook); err != nil || notebook.Cells == nil {
		return "", nil, errors.New("it is not a notebook of format 4")
	}
	var ofPython page
	line := 1
	for _, cell := range notebook.Cells {
		before, after, _ := strings.Cut(text, string(cell.Source))
		line += strings.Count(before, "\n")
		first := line + min(1, strings.Count(string(cell.Source), "\n")) // A list has an item on each further line.
		text, line = after, line+strings.Count(string(cell.Source), "\n")
		code := joined(cell.Source)
		skipped := title.FindString(code)
		head, rest, _ := strings.Cut(code[len(skipped):], "\n")
		switch {
		case cell.Type != "code":
		case !strings.HasPrefix(head, "%%") || isPythonCell.MatchString(head):
			code = magic.ReplaceAllString(timing.ReplaceAllString(code, "$1"), "${1}pass")
			// A cell that is left as an exercise must not cost the others their launches.
			if strings.Contains(code, "](") || syntax.Match(python.Tokens(code)) == nil {
				ofPython.put(first, code)
			}
		case isCUDA(rest):
			cuda = append(cuda, Unit{first + strings.Count(skipped, "\n") + 1, rest})
		}
	}
	return ofPython.String(), cuda, nil
}

var isPythonCell = regexp.MustCompile(`^%%(time|capture|prun|.*\.py\s*$)`)

// joined reads a cell's source, which is a string or a list of them.
func joined(source json.RawMessage) (code string) {
	var lines []string
	if json.Unmarshal(source, &lines) != nil {
		_ = json.Unmarshal(source, &code) // Anything else holds no code.
	}
	return code + strings.Join(lines, "")
}
