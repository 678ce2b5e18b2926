package project

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/embedded"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
)

const (
	notebookExtension = ".ipynb"
	// maxNotebookBytes allows for a notebook's outputs.
	maxNotebookBytes = 64 << 20
	maxUnits         = 200
)

// takeEmbedded gives each notebook the text of its Python, and adds an entry for each unit of CUDA in it or in a module.
func (p *Project) takeEmbedded(ctx context.Context) error {
	hosts := p.wanted()
	cuda := make([][]embedded.Unit, len(hosts))
	err := parallel.Each(ctx, len(hosts), func(i int) error {
		if hosts[i].isPython() {
			cuda[i] = hosts[i].takeEmbedded()
		}
		return nil
	})
	for i, host := range hosts {
		if len(cuda[i]) > maxUnits {
			host.unread, host.text = fmt.Errorf("it has over %d pieces of CUDA", maxUnits), new("")
			continue
		}
		for number, unit := range cuda[i] {
			e := p.entryFor(host.shown, fmt.Sprintf("%s.%d.cu", host.absolute, number))
			e.text, e.isWanted, e.isNamed, e.isEmbedded = new(unit.Text()), true, host.isNamed, true
		}
	}
	return err
}

func (e *entry) takeEmbedded() (cuda []embedded.Unit) {
	if !hasExtension(e.absolute, notebookExtension) {
		text, _ := e.read() // Its words are learnt next, which keeps the error.
		return embedded.InStrings(text)
	}
	var module string
	text, err := readFile(e.absolute, maxNotebookBytes)
	if err == nil && (e.isNamed || mentionsGPU.MatchString(text)) {
		module, cuda, err = embedded.Notebook(text)
	}
	e.text, e.unread = &module, err
	return append(cuda, embedded.InStrings(module)...)
}

var mentionsGPU = regexp.MustCompile(`cuda|triton|cupy|<<<`)

// otherLanguages are those that launch kernels and are not read, by extension.
var otherLanguages = map[string]struct {
	name   string
	launch *regexp.Regexp
}{
	".rs":    {"Rust", regexp.MustCompile(`launch!\s*\(|\bLaunchConfig\b|\bcuLaunch|\blaunch_builder\b`)},
	".jl":    {"Julia", regexp.MustCompile(`@cuda\s`)},
	".cuf":   {"Fortran", regexp.MustCompile(`<<<`)},
	".f90":   {"Fortran", regexp.MustCompile(`<<<.*>>>`)},
	".f":     {"Fortran", regexp.MustCompile(`<<<.*>>>`)},
	".go":    {"Go", regexp.MustCompile(`\.(?:cu)?Launch(?:Kernel|AndSync)\(`)},
	".java":  {"Java", regexp.MustCompile(`\bcuLaunchKernel\(`)},
	".cs":    {"C#", regexp.MustCompile(`\bcuLaunchKernel\(|\.GridDimensions\b|\bLoadStreamKernel\b`)},
	".m":     {"MATLAB", regexp.MustCompile(`\.ThreadBlockSize\b`)},
	".mojo":  {"Mojo", regexp.MustCompile(`\benqueue_function`)},
	".in":    {"a template", regexp.MustCompile(`<<<[^<]*>>>\s*\(`)},
	".jinja": {"a template", regexp.MustCompile(`<<<[^<]*>>>\s*\(`)},
	".pyx":   {"Cython", regexp.MustCompile(`\b(?:cuL|cudaL|l)aunchKernel\(`)},
}

// noteOtherLanguage lists a file as skipped if it is in one, and seems to launch.
func (w walker) noteOtherLanguage(shown, absolute string) {
	language, isKnown := otherLanguages[strings.ToLower(filepath.Ext(shown))]
	if !isKnown {
		return
	}
	if text, _ := readFile(absolute, maxFileBytes); language.launch.MatchString(text) { // What cannot be read shows no launch.
		w.unlisted = append(w.unlisted, Skipped{shown, fmt.Sprintf("there seem to be launches, but %s is not read", language.name)})
	}
}
