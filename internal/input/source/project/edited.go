package project

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/cpp"
	"github.com/gpucfg/gpucfg/internal/input/source/python"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// Edited returns the project with other texts for some files, and with only the launches of the files that are wanted.
// It lists no folder again.
func (p *Project) Edited(texts map[string]string, wanted []string) *Project {
	edited := &Project{
		isBuiltIn: p.isBuiltIn, macros: p.macros, seed: p.seed, nearFiles: p.nearFiles,
		edited: map[string]string{}, byName: map[string][]*entry{},
	}
	for path, text := range texts {
		edited.edited[p.named(path).absolute] = text
	}
	for _, old := range slices.Concat(p.entries, p.supporting) {
		edited.entryFor(old.shown, old.absolute).words = old.words
	}
	for _, path := range wanted {
		e := edited.named(path)
		e.isWanted, e.isNamed = true, true
		edited.learnWords(e)
	}
	return edited
}

// WithTexts returns the whole project with other texts for some files.
func (p *Project) WithTexts(texts map[string]string) *Project {
	edited := p.Edited(texts, nil)
	for _, old := range slices.Concat(p.entries, p.supporting) {
		e := edited.entryFor(old.shown, old.absolute)
		e.text, e.unread = cmp.Or(e.text, old.text), old.unread
		e.isWanted, e.isNamed, e.isGenerated, e.isEmbedded = old.isWanted, old.isNamed, old.isGenerated, old.isEmbedded
		if slices.Contains(p.supporting, old) {
			edited.supporting = append(edited.supporting, e)
		}
	}
	return edited
}

// named returns the entry of a path that a scan of the project has shown.
func (p *Project) named(path string) *entry {
	absolute, _ := filepath.Abs(path) // It worked when the project was opened.
	e, _ := p.remember(path, absolute)
	return e
}

// Text is a file as it was read.
type Text struct {
	*syntax.File
	Text string
	// Tokens are all that it has, with those of directives and of code that #if leaves out.
	Tokens []syntax.Token
	// Directives are the lines of those tokens that start with #.
	Directives [][]syntax.Token
	// Pieces are the declarations of a file of C++ that stand outside functions and records.
	Pieces []cpp.Piece
	// IsWanted says that it is in the paths that were asked for.
	IsWanted bool

	lines []int
}

// Text reads a file that a scan of the project has shown.
func (p *Project) Text(path string) (*Text, error) {
	e := p.named(path)
	return p.texts.Get(e, func() (*Text, error) {
		if hasExtension(e.absolute, notebookExtension) {
			return nil, errors.New("a notebook is not edited")
		}
		text, readErr := e.read()
		parsed, err := e.parsed()
		if err := errors.Join(readErr, err); err != nil {
			return nil, err
		}
		t := &Text{File: parsed.File, Text: text, IsWanted: e.isWanted, lines: lineStarts(text)}
		if e.isPython() {
			t.Tokens = python.Tokens(text)
		} else {
			t.Tokens, t.Pieces = cpp.Tokens(text), parsed.withMacros.Pieces()
			t.Directives = cpp.Directives(t.Tokens)
		}
		return t, nil
	})
}

// Header returns the path of the project's file that an #include in another names, or "".
func (p *Project) Header(from, written string) string {
	if e := p.find(p.named(from), written); e != nil {
		return e.shown
	}
	return ""
}

// Naming returns the paths of the files that have a word and may see what one file declares.
func (p *Project) Naming(word string, declaring *syntax.File) (paths []string) {
	hash := p.hash(word)
	own := p.entryOf(declaring)
	units := append(p.includers(own), own)
	for _, unit := range units {
		for _, e := range append([]*entry{unit}, unit.reached()...) {
			if (e.words == nil || e.has(hash)) && !slices.Contains(paths, e.shown) {
				paths = append(paths, e.shown)
			}
		}
	}
	return paths
}

// includers returns the files that include one, directly or not.
func (p *Project) includers(header *entry) []*entry {
	all := []*entry{header}
	for i := 0; i < len(all); i++ {
		word := p.hash(lastWordOfStem(all[i].absolute))
		for _, e := range p.entries {
			if e.isPython() || slices.Contains(all, e) || (e.words != nil && !e.has(word)) {
				continue
			}
			if _, err := e.parsed(); err == nil && slices.Contains(e.reached(), all[i]) {
				all = append(all, e)
			}
		}
	}
	return all[1:]
}

// Unit returns the file that the build is likely to compile for the code of another: a .cu file that includes it
// and is included by none, or else the file itself.
func (p *Project) Unit(path string) string {
	own := p.named(path)
	isCUDA := func(e *entry) bool { return filepath.Ext(e.absolute) == ".cu" }
	includers := slices.DeleteFunc(p.includers(own), func(e *entry) bool { return !isCUDA(e) })
	slices.SortStableFunc(includers, func(a, b *entry) int { return nearness(b, own) - nearness(a, own) })
	for _, e := range includers {
		includes := func(other *entry) bool { return slices.Contains(other.reached(), e) }
		if !slices.ContainsFunc(includers, includes) {
			return e.shown
		}
	}
	return path
}

// IsPredefined reports whether the build of a file defines a macro.
func (p *Project) IsPredefined(path, name string) bool {
	return p.macros != nil && strings.Contains(p.macros(p.named(path).absolute), "#define "+name+" ")
}

var systemHeaders = []string{"assert.h", "float.h", "limits.h", "math.h", "stdint.h", "string.h", "time.h", "unistd.h"}

// IncludeFolders returns those that a compiler must search to find the project's headers for a file.
func (p *Project) IncludeFolders(path string) (folders []string) {
	own := p.named(path)
	if _, err := own.parsed(); err != nil {
		return nil
	}
	for _, from := range append([]*entry{own}, own.reached()...) {
		parsed, _ := from.parsed() // Only those that parse are reached.
		for _, written := range parsed.Includes {
			header := p.find(from, written)
			// A project's math.h or unistd.h is not the one that the system's headers mean.
			if header == nil || slices.Contains(systemHeaders, written) {
				continue
			}
			folder, isBelow := strings.CutSuffix(header.absolute, string(filepath.Separator)+filepath.Clean(written))
			isBeside := folder == filepath.Dir(from.absolute) && from != own
			if isBelow && !isBeside && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
