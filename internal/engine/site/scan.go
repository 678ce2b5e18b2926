package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/input/capture"
	"github.com/gpucfg/gpucfg/internal/input/compile"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/eval"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/support/words"
)

const scanName = "scan"

// IsScan reports whether the site stands for the launches of some source code.
func (s Site) IsScan() bool { return s.Scanned != nil }

func scanOf(paths []string) Site {
	s := Site{Name: scanName}
	for _, path := range paths {
		place := placeOf(path)
		if _, err := os.Lstat(path); err == nil {
			place = diag.Position{File: path}
		}
		s.Scanned = append(s.Scanned, place)
	}
	return s
}

// IsCode reports whether a path names source code: a file, a line of one, or a folder that is no capture.
func IsCode(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return !capture.Is(path)
	}
	return project.IsSource(placeOf(path).File)
}

// Scan returns the scan of some paths, or of the working folder. The scan key of the default file gives what the
// flags and the paths leave open.
func (r Reader) Scan(asked spec.Spec, paths []string) (Site, error) {
	s, err := r.scanFromDefaultFile(&asked, paths)
	flags, settings := asked.Split()
	s.Spec = flags.Over(s.Spec.Over(settings))
	r.Inputs.Add(s.Spec.Inputs()...)
	return s, err
}

func (r Reader) scanFromDefaultFile(asked *spec.Spec, paths []string) (Site, error) {
	s := scanOf([]string{"."})
	filed, err := r.read(DefaultFile, asked)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Site{}, err
	}
	if at := slices.IndexFunc(filed, Site.IsScan); at >= 0 {
		s = filed[at]
		s.MayBeEmpty = false
	}
	if len(paths) > 0 {
		s.Scanned, s.Position = scanOf(paths).Scanned, diag.Position{}
	}
	return s, nil
}

// Searched is what was found in source code.
type Searched struct {
	Sites []Written
	// Files counts those that were read.
	Files   int
	Skipped []project.Skipped
	Notes   diag.Notes
	// Project has the files, and Database the flags of their build, if one was found.
	Project  *project.Project
	Database *compile.Database
}

// Written is a place in the source that launches, with what the user says of it.
type Written struct {
	source.Place
	// Scan is the one that found it.
	Scan *Site
	// Vars and Waivers have those of the whole scan, and then those of its comments.
	Vars    spec.List[spec.Variable]
	Waivers []diag.Waiver
}

// Search finds the launches that a scan stands for. It takes a compilation database out of the scan's --from.
func (r Reader) Search(ctx context.Context, s *Site, depth eval.Depth) (*Searched, error) {
	searched, err := r.search(ctx, s, depth)
	if err != nil {
		return nil, err
	}
	if unused := unusedRanges(s.Spec.Vars, searched.Sites); len(unused) > 0 && len(searched.Sites) > 0 {
		var notes diag.Notes
		notes.Add(diag.UnusedRange, "No launch has an input named %s.", words.List(unused, "or"))
		searched.Notes = append(notes, searched.Notes...)
	}
	return searched, nil
}

func (r Reader) search(ctx context.Context, s *Site, depth eval.Depth) (*Searched, error) {
	database, err := r.takeDatabase(s, depth)
	if err != nil {
		return nil, err
	}
	options := project.Options{IsBuiltIn: eval.IsBuiltIn, Macros: func(path string) string {
		return compile.Macros(slices.Concat(append([][]string{database.FlagsOf(path)}, s.Spec.NVCCFlags.Values()...)...))
	}}
	if depth == eval.ForAdvice {
		options.HeaderFolder = headerFolder(s.Scanned)
	} else {
		options.ReadsEmbedded = true
	}
	for _, place := range s.Scanned {
		options.Paths = append(options.Paths, place.File)
	}
	for _, pattern := range s.Spec.Exclude {
		folder := filepath.Dir(pattern.Origin.File)
		options.Excluded = append(options.Excluded, project.Exclusion{Folder: folder, Pattern: pattern.Value})
	}
	p, err := project.Open(ctx, options)
	if err != nil {
		return nil, diag.At(s.Position, err)
	}
	found, err := eval.Find(ctx, p, depth)
	r.Inputs.Add(p.Paths()...)
	if err != nil {
		return nil, err
	}
	searched := &Searched{Files: p.Count(), Skipped: found.Skipped, Project: p, Database: database}
	for _, one := range found.Sites {
		searched.Sites = append(searched.Sites, Written{one, s, slices.Clip(s.Spec.Vars), slices.Clip(s.Waivers)})
	}
	if err := r.applyComments(searched, found.Remarks); err != nil {
		return nil, err
	}
	return searched, searched.keepLines(s.Scanned)
}

// keepLines drops the other launches of a file of which lines were named.
func (s *Searched) keepLines(places []diag.Position) error {
	lines := slices.DeleteFunc(slices.Clone(places), func(place diag.Position) bool { return place.Line == 0 })
	for _, place := range lines {
		if !slices.ContainsFunc(s.Sites, func(w Written) bool { return w.isAt(place) }) {
			return fmt.Errorf("%s: there is no launch at this line%s", place.Where(), s.hint(place.File))
		}
	}
	s.Sites = slices.DeleteFunc(s.Sites, func(w Written) bool {
		return slices.ContainsFunc(lines, w.isInFileOf) && !slices.ContainsFunc(lines, w.isAt)
	})
	return nil
}

func (w *Written) isInFileOf(place diag.Position) bool {
	return filepath.Clean(place.File) == filepath.Clean(w.Position.File)
}

func (w *Written) isAt(place diag.Position) bool {
	isInStatement := w.Lines[0] <= place.Line && place.Line <= w.Lines[1]
	isOnLine := isInStatement || place.Line == w.Position.Line
	return w.isInFileOf(place) && isOnLine && (place.Column == 0 || place.Column == w.Position.Column)
}

// hint says where a file launches, or why that is not known.
func (s *Searched) hint(file string) string {
	var places []string
	for _, w := range s.Sites {
		if w.isInFileOf(diag.Position{File: file}) {
			places = append(places,
				fmt.Sprintf("%d:%d (%s)", w.Position.Line, w.Position.Column, w.Launches[0].Kernel.Name))
		}
	}
	switch {
	case len(places) > 0:
		return "; the file launches at " + words.Some(places)
	case len(s.Skipped) > 0:
		return "; the file was skipped, as " + s.Skipped[0].Reason
	}
	return ""
}

// Declared returns the variable that gives an input its values. Of several the last counts.
func (w *Written) Declared(in *source.Input) (spec.Value[spec.Variable], bool) {
	for _, v := range slices.Backward(w.Vars) {
		if in.IsCalled(v.Value.Name) {
			return v, true
		}
	}
	return spec.Value[spec.Variable]{}, false
}

// Site returns the place as the judge takes it.
func (w *Written) Site() Site {
	return Site{Position: w.Position, Spec: w.Scan.Spec, Waivers: w.Waivers, Written: w}
}
