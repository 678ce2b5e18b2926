// Package embedded takes code out of the files that hold it: the cells of a notebook, and CUDA in Python's strings.
// The code keeps the line numbers that it has in its file.
package embedded

import (
	"encoding/json"
	"errors"
	"regexp"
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

// InStrings returns the CUDA in the strings of a Python module, or "" if none of it launches.
func InStrings(module string) string {
	if !launch.MatchString(module) {
		return ""
	}
	var cuda page
	for _, t := range python.Tokens(module) {
		if t.Kind != syntax.Quoted || (!strings.Contains(t.Text, "__global__") && !launch.MatchString(t.Text)) {
			continue
		}
		quoted := strings.TrimLeft(t.Text, "rbufRBUF")
		prefix, code := strings.ToLower(strings.TrimSuffix(t.Text, quoted)), strings.Trim(quoted, quoted[:1])
		if strings.Contains(prefix, "f") {
			code = field.ReplaceAllStringFunc(code, withoutField)
		}
		if !strings.Contains(prefix, "r") {
			code = strings.ReplaceAll(code, `\\`, `\`)
		}
		cuda.put(int(t.Line), code)
	}
	if !launch.MatchString(cuda.String()) {
		return ""
	}
	return cuda.String()
}

// withoutField leaves what is filled in as a name that the code does not declare.
func withoutField(match string) string {
	if match == "{{" || match == "}}" {
		return match[:1]
	}
	return strings.Join(strings.FieldsFunc(match, func(r rune) bool { return r > '~' || !syntax.IsLetter(byte(r)) }), "_")
}

// magic matches a line for IPython or the shell.
var magic = regexp.MustCompile(`(?m)^([ \t]*)(?:\w+ *= *)?(?:![^=]|%[a-z%]).*`)

// Notebook returns the Python of a Jupyter notebook, and the CUDA of cells such as %%cuda and %%writefile.
func Notebook(text string) (module, cuda string, _ error) {
	var notebook struct {
		Cells []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
		}
	}
	if err := json.Unmarshal([]byte(text), &notebook); err != nil || notebook.Cells == nil {
		return "", "", errors.New("it is not a notebook of format 4")
	}
	var ofPython, ofCUDA page
	line := 1
	for _, cell := range notebook.Cells {
		before, after, _ := strings.Cut(text, string(cell.Source))
		line += strings.Count(before, "\n")
		first := line + min(1, strings.Count(string(cell.Source), "\n")) // A list has an item on each further line.
		text, line = after, line+strings.Count(string(cell.Source), "\n")
		code := joined(cell.Source)
		head, rest, _ := strings.Cut(code, "\n")
		switch {
		case cell.Type != "code":
		case !strings.HasPrefix(head, "%%") || isPythonCell.MatchString(head):
			ofPython.put(first, magic.ReplaceAllString(code, "${1}pass"))
		case strings.Contains(rest, "__global__") || launch.MatchString(rest):
			ofCUDA.put(first+1, rest)
		}
	}
	return ofPython.String(), ofCUDA.String(), nil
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
