package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/support/textfile"
)

// IsSource reports whether a file's name is one that is scanned.
func IsSource(path string) bool {
	return hasExtension(path, ".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc",
		".ipp", ".tpp", ".hip", ".py", notebookExtension)
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// Exclusion is a pattern as in a .gitignore of that folder, and of each folder that is scanned.
type Exclusion struct{ Folder, Pattern string }

// walker lists the sources under one path.
type walker struct {
	*Project
	excluded      patterns
	readsEmbedded bool
}

func (w walker) reads(path string) bool {
	return IsSource(path) && (w.readsEmbedded || !hasExtension(path, notebookExtension))
}

func (w walker) add(shown string, isWanted bool) error {
	absolute, err := filepath.Abs(shown)
	if err != nil {
		return err
	}
	info, err := os.Stat(shown)
	switch {
	case err != nil:
		_, err = textfile.Open(shown)
		return err
	case info.IsDir():
		ignored, _ := inherited(absolute)
		w.folder(shown, absolute, ignored, isWanted)
	case !IsSource(shown) || !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a folder nor a file of CUDA, C, C++ or Python", shown)
	case !w.reads(shown):
		return fmt.Errorf("%s is a notebook, which only scan reads; convert it with 'jupyter nbconvert --to script'", shown)
	default:
		e := w.entryFor(shown, absolute)
		e.shown, e.isWanted, e.isNamed = shown, true, true
		w.nearFiles = append(w.nearFiles, filepath.Dir(absolute))
	}
	return nil
}

// folder walks a folder. It follows no link, so it stays inside and cannot loop.
func (w walker) folder(shown, absolute string, ignored patterns, isWanted bool) {
	entries, err := os.ReadDir(absolute)
	if err != nil && isWanted {
		w.unlisted = append(w.unlisted, Skipped{shown, "the folder cannot be read"})
	}
	ignored = ignored.with(absolute, filepath.Join(absolute, ".gitignore"))
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(absolute, name)
		isFile := entry.Type().IsRegular()
		isFolder := entry.IsDir() && name != ".git" && !isEnvironment(path)
		if (!isFile && !isFolder) || ignored.match(path, isFolder) {
			continue
		}
		isKept := isWanted && !w.excluded.match(path, isFolder)
		switch {
		case isFolder:
			w.folder(filepath.Join(shown, name), path, ignored, isKept)
		case w.reads(name):
			e := w.entryFor(filepath.Join(shown, name), path)
			e.isWanted = e.isWanted || isKept
		case isKept && w.readsEmbedded:
			w.noteOtherLanguage(filepath.Join(shown, name), path)
		}
	}
}

// isEnvironment is true of a Python or conda environment, which holds other people's packages.
func isEnvironment(folder string) bool {
	return slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(folder, mark))
		return err == nil
	})
}
