// Package project is the source files under some paths. It reads each once to learn its words, and parses only those
// that are asked for.
package project

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gpucfg/gpucfg/internal/input/source/cpp"
	"github.com/gpucfg/gpucfg/internal/input/source/python"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/internal/support/memo"
	"github.com/gpucfg/gpucfg/internal/support/parallel"
	"github.com/gpucfg/gpucfg/internal/support/textfile"
)

const maxFileBytes = 4 << 20

// Options say what belongs to a project.
type Options struct {
	Paths    []string
	Excluded []Exclusion
	// HeaderFolder, unless it is empty, is searched for headers and modules but not for launches.
	HeaderFolder string
	// Macros, unless it is nil, returns the #define lines that the build gives the file at an absolute path.
	Macros func(path string) string
	// ReadsEmbedded takes in notebooks and the CUDA in Python's strings, which can be judged but not edited.
	ReadsEmbedded bool
	// IsBuiltIn names what no macro may replace.
	IsBuiltIn func(name string) bool
}

// Skipped is a file that may hold launches, and why it was not read.
type Skipped struct{ File, Reason string }

// Project is safe for concurrent use once it is open.
type Project struct {
	isBuiltIn func(name string) bool
	macros    func(path string) string
	seed      maphash.Seed
	// edited has the text that some files are taken to have, by absolute path.
	edited   map[string]string
	entries  []*entry
	unlisted []Skipped
	// supporting are headers that the named files include. Their wrappers are followed, but their launches not reported.
	supporting []*entry
	// nearFiles are the folders of the files that were named, in which their headers are sought without a listing.
	nearFiles []string
	// byName has the listed files by the last part of their path.
	byName map[string][]*entry
	// byPath has entries by their absolute path, and byFile those that are parsed.
	byPath, byFile sync.Map
	withWord       memo.Map[wordOfLanguage, []*entry]
	nearest        memo.Map[wordFrom, []*entry]
	declared       memo.Map[wordFrom, []*syntax.Declaration]
	visible        memo.Map[*syntax.File, []*syntax.File]
	texts          memo.Map[*entry, *Text]
}

type entry struct {
	shown, absolute string
	// text is nil unless it stands in for the file.
	text *string
	// isWanted says that its launches are reported. isNamed says that it was asked for by name.
	isWanted, isNamed, isGenerated bool
	// isEmbedded says that it is a part of another entry's file.
	isEmbedded bool
	// words has the hashes of its names, in rising order.
	words   []uint32
	unread  error
	parsed  func() (parsedFile, error)
	reached func() []*entry
}

type parsedFile struct {
	*syntax.File
	withMacros *cpp.File
}

// Open lists and reads the files.
func Open(ctx context.Context, o Options) (*Project, error) {
	p := &Project{isBuiltIn: o.IsBuiltIn, macros: o.Macros, seed: maphash.MakeSeed(), byName: map[string][]*entry{}}
	w := walker{Project: p, readsEmbedded: o.ReadsEmbedded}
	for _, x := range o.Excluded {
		for _, folder := range append([]string{x.Folder}, o.Paths...) {
			excluded, err := exclusion(folder, x.Pattern)
			if err != nil {
				return nil, err
			}
			w.excluded = append(w.excluded, excluded)
		}
	}
	var errs []error
	for _, path := range o.Paths {
		errs = append(errs, w.add(path, true))
	}
	if o.HeaderFolder != "" {
		errs = append(errs, w.add(o.HeaderFolder, false))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if o.ReadsEmbedded {
		if err := p.takeEmbedded(ctx); err != nil {
			return nil, err
		}
	}
	named := slices.DeleteFunc(p.wanted(), func(e *entry) bool { return !e.isNamed })
	for _, e := range named {
		if _, err := e.parsed(); err == nil {
			p.supporting = append(p.supporting, slices.DeleteFunc(slices.Clone(e.reached()), p.isSearched)...)
		}
	}
	return p, each(ctx, slices.Concat(p.wanted(), p.supporting), p.learnWords)
}

func (p *Project) isSearched(e *entry) bool { return e.isWanted || slices.Contains(p.supporting, e) }

// IsWanted reports whether a file's launches are to be reported. Other files only supply declarations.
func (p *Project) IsWanted(file *syntax.File) bool { return p.entryOf(file).isWanted }

func each(ctx context.Context, entries []*entry, do func(*entry)) error {
	return parallel.Each(ctx, len(entries), func(i int) error {
		do(entries[i])
		return nil
	})
}

func (p *Project) wanted() []*entry {
	return slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return !e.isWanted })
}

func (p *Project) entryFor(shown, absolute string) *entry {
	e, isNew := p.remember(shown, absolute)
	if isNew {
		name := filepath.Base(absolute)
		p.entries, p.byName[name] = append(p.entries, e), append(p.byName[name], e)
	}
	return e
}

func (p *Project) remember(shown, absolute string) (_ *entry, isNew bool) {
	e := &entry{shown: shown, absolute: absolute}
	if text, isEdited := p.edited[absolute]; isEdited {
		e.text = &text
	}
	e.parsed = sync.OnceValues(func() (parsedFile, error) { return p.parse(e) })
	e.reached = sync.OnceValue(func() []*entry { return p.reach(e) })
	stored, isKnown := p.byPath.LoadOrStore(absolute, e)
	return stored.(*entry), !isKnown
}

func (e *entry) isPython() bool { return hasExtension(e.absolute, ".py", notebookExtension) }

func (e *entry) read() (string, error) {
	if e.text != nil {
		return *e.text, nil
	}
	return readFile(e.absolute, maxFileBytes)
}

func readFile(path string, mostBytes int64) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > mostBytes {
		return "", fmt.Errorf("it is larger than %d MiB", mostBytes>>20)
	}
	text, err := textfile.Read(path, mostBytes)
	if fault, is := errors.AsType[*textfile.Error](err); is {
		err = fault.Cause
	}
	return string(text), err
}

func (p *Project) parse(e *entry) (f parsedFile, err error) {
	text, err := e.read()
	switch {
	case err != nil:
	case e.isPython():
		f.File, err = python.Parse(e.shown, text)
	default:
		headers := sync.OnceValue(func() (all []*cpp.File) {
			for _, header := range e.reached() {
				parsed, _ := header.parsed() // Only those that parse are reached.
				all = append(all, parsed.withMacros)
			}
			return append(all, p.predefined(e)...)
		})
		if f.withMacros, err = cpp.Parse(e.shown, text, headers, p.isBuiltIn); err == nil {
			f.File = &f.withMacros.File
		}
	}
	if err != nil {
		return parsedFile{}, err
	}
	p.byFile.Store(f.File, e)
	return f, nil
}

func (p *Project) entryOf(file *syntax.File) *entry {
	e, _ := p.byFile.Load(file)
	return e.(*entry)
}

// Count is how many files were read.
func (p *Project) Count() int {
	return len(slices.DeleteFunc(p.wanted(), func(e *entry) bool { return e.unread != nil || e.isEmbedded }))
}

// Skipped lists the files that could not be read, and those that have a launch word but could not be parsed.
func (p *Project) Skipped(ofCpp, ofPython map[string]bool) []Skipped {
	all := slices.Clone(p.unlisted)
	isAsked := map[*entry]bool{}
	for _, e := range slices.Concat(p.having(false, ofCpp), p.having(true, ofPython)) {
		isAsked[e] = true
	}
	for _, e := range p.wanted() {
		err := e.unread
		if isAsked[e] && e.isGenerated {
			err = errors.New("it is marked as generated; name it to have it scanned")
		} else if isAsked[e] {
			_, err = e.parsed()
		}
		if err != nil {
			all = append(all, Skipped{e.shown, err.Error()})
		}
	}
	return all
}

// Paths returns the path of each file that was listed, or reached so far.
func (p *Project) Paths() (paths []string) {
	p.byPath.Range(func(path, _ any) bool {
		paths = append(paths, path.(string))
		return true
	})
	return paths
}

// predefined returns the macros of a file's build as a header, if there are any.
func (p *Project) predefined(e *entry) []*cpp.File {
	if p.macros == nil {
		return nil
	}
	header, err := cpp.Parse("", p.macros(e.absolute), func() []*cpp.File { return nil }, p.isBuiltIn)
	if err != nil {
		return nil
	}
	return []*cpp.File{header}
}
