package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// at returns the file at an absolute path, if it belongs to the project.
func (p *Project) at(path string) *entry {
	if e, isKnown := p.byPath.Load(path); isKnown {
		return e.(*entry)
	}
	for _, folder := range p.nearFiles {
		inside, err := filepath.Rel(folder, path)
		if err == nil && filepath.IsLocal(inside) && IsSource(path) && isRegularIn(folder, inside) {
			e, _ := p.remember(path, path)
			return e
		}
	}
	return nil
}

// isRegularIn is false for a file that a link leads out of the folder to.
func isRegularIn(folder, path string) bool {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return false
	}
	defer func() { _ = root.Close() }() // it was only read
	info, err := root.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// sharedFolders counts the folders that two files share from the top.
func sharedFolders(a, b *entry) (shared int) {
	for i := 0; i < min(len(a.absolute), len(b.absolute)) && a.absolute[i] == b.absolute[i]; i++ {
		if os.IsPathSeparator(a.absolute[i]) {
			shared++
		}
	}
	return shared
}

// find resolves an #include without the build's search path: beside the file, or else the nearest with that ending.
func (p *Project) find(from *entry, written string) *entry {
	written = filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if e := p.at(filepath.Join(filepath.Dir(from.absolute), written)); e != nil && e != from {
		return e
	}
	var nearest *entry
	most := -1
	for _, e := range p.byName[filepath.Base(written)] {
		if e == from || !strings.HasSuffix(e.absolute, string(filepath.Separator)+filepath.Clean(written)) {
			continue
		}
		if shared := sharedFolders(e, from); shared > most {
			nearest, most = e, shared
		} else if shared == most {
			nearest = nil
		}
	}
	return nearest
}

// reach returns the files that one includes, directly or not, nearest first.
func (p *Project) reach(start *entry) []*entry {
	const mostHeaders = 1000
	all, seen := []*entry{start}, map[*entry]bool{start: true}
	for i := 0; i < len(all) && len(all) < mostHeaders; i++ {
		parsed, _ := all[i].parsed() // Only those that parse are listed.
		for _, written := range parsed.Includes {
			var e *entry
			if start.isPython() {
				e = p.module(all[i], written)
			} else {
				e = p.find(all[i], written)
			}
			if e == nil || seen[e] || e.isPython() != start.isPython() {
				continue
			}
			seen[e] = true
			if _, err := e.parsed(); err == nil {
				all = append(all, e)
			}
		}
	}
	return all[1:]
}

// Visible returns a file and those whose declarations it sees.
func (p *Project) Visible(file *syntax.File) []*syntax.File {
	all, _ := p.visible.Get(file, func() ([]*syntax.File, error) {
		return append([]*syntax.File{file}, filesOf(p.entryOf(file).reached())...), nil
	})
	return all
}

func (p *Project) module(from *entry, name string) *entry {
	dotted := strings.TrimLeft(name, ".")
	path, dots := strings.ReplaceAll(dotted, ".", "/"), len(name)-len(dotted)
	for _, file := range []string{path + ".py", filepath.Join(path, "__init__.py")} {
		var e *entry
		if dots > 0 {
			e = p.at(filepath.Join(filepath.Dir(from.absolute), strings.Repeat("../", dots-1), file))
		} else {
			e = p.find(from, file)
		}
		if e != nil {
			return e
		}
	}
	return nil
}

// Module returns the Python module that a file imports by a name, or nil.
func (p *Project) Module(from *syntax.File, name string) *syntax.File {
	e := p.module(p.entryOf(from), name)
	if e == nil {
		return nil
	}
	parsed, _ := e.parsed() // Without a file the module is not the project's.
	return parsed.File
}

// nearness is sharedFolders, but highest for a header and the source of the same name.
func nearness(a, b *entry) int {
	stem := func(e *entry) string { return strings.TrimSuffix(filepath.Base(e.absolute), filepath.Ext(e.absolute)) }
	if a != b && stem(a) == stem(b) {
		return sharedFolders(a, b) + len(b.absolute)
	}
	return sharedFolders(a, b)
}

// nearestWith returns the few files of one's language that have a word and lie nearest to it.
func (p *Project) nearestWith(own *entry, word string) []*entry {
	const mostFiles = 16
	nearest, _ := p.nearest.Get(wordFrom{word, own}, func() ([]*entry, error) {
		byNearness := func(a, b *entry) int { return nearness(b, own) - nearness(a, own) }
		all := slices.SortedStableFunc(slices.Values(p.allWith(own.isPython(), word)), byNearness)
		return slices.Clone(all[:min(len(all), mostFiles)]), nil
	})
	return nearest
}

type wordFrom struct {
	word string
	from *entry
}

// Declared returns the declarations of a name that a file sees. They must not be changed.
func (p *Project) Declared(file *syntax.File, name string) []*syntax.Declaration {
	all, _ := p.declared.Get(wordFrom{name, p.entryOf(file)}, func() (all []*syntax.Declaration, _ error) {
		for _, visible := range p.Visible(file) {
			all = append(all, visible.Declared[name]...)
		}
		return all, nil
	})
	return all
}

// Definitions does the linker's job: it returns a function's bodies in the files nearest to its prototype.
func (p *Project) Definitions(from *syntax.File, name string) (all []*syntax.Declaration) {
	own, nearest := p.entryOf(from), -1
	for _, e := range p.nearestWith(own, name) {
		if nearness(e, own) < nearest {
			break
		}
		parsed, err := e.parsed()
		if err != nil {
			continue
		}
		for _, d := range parsed.Declared[name] {
			if d.Function != nil && !d.Function.IsLocal {
				all, nearest = append(all, d), nearness(e, own)
			}
		}
	}
	return all
}

// Sharing returns the file of a global or a member, and those near it that can name the same variable.
func (p *Project) Sharing(d *syntax.Declaration) []*syntax.File {
	own := p.entryOf(d.File)
	near := slices.DeleteFunc(slices.Clone(p.nearestWith(own, d.Name)), func(e *entry) bool { return e == own })
	if own.isPython() {
		module := p.hash(own.moduleName())
		return append(filesOf(slices.DeleteFunc(near, func(e *entry) bool { return !e.has(module) })), d.File)
	}
	isLinked := func(other *syntax.Declaration) bool { return other.IsExtern || (d.IsExtern && other.Variable != nil) }
	declaresIt := func(file *syntax.File) bool {
		return file == d.File || slices.ContainsFunc(file.Declared[d.Name], isLinked)
	}
	if !own.isHeader() && !d.IsExtern {
		// Most globals are declared in no other file, and few files need parsing to learn that.
		extern := p.hash("extern")
		declaring := slices.DeleteFunc(slices.Clone(near), func(e *entry) bool { return !e.has(extern) })
		if !slices.ContainsFunc(filesOf(declaring), declaresIt) {
			return []*syntax.File{d.File}
		}
	}
	isBlind := func(file *syntax.File) bool { return !slices.ContainsFunc(p.Visible(file), declaresIt) }
	return append(slices.DeleteFunc(filesOf(near), isBlind), d.File)
}

func (e *entry) isHeader() bool {
	return !hasExtension(e.absolute, ".c", ".cc", ".cpp", ".cxx", ".cu")
}

func (e *entry) moduleName() string {
	if name := strings.TrimSuffix(filepath.Base(e.absolute), ".py"); name != "__init__" {
		return name
	}
	return filepath.Base(filepath.Dir(e.absolute))
}
