// Package command has one short function for each command, from what the user asked to a result.
package command

import (
	"context"
	"io"
	"path/filepath"

	"github.com/gpucfg/gpucfg/internal/engine/fleet"
	"github.com/gpucfg/gpucfg/internal/engine/judge"
	"github.com/gpucfg/gpucfg/internal/engine/kernel"
	"github.com/gpucfg/gpucfg/internal/engine/resolve"
	"github.com/gpucfg/gpucfg/internal/engine/search"
	"github.com/gpucfg/gpucfg/internal/engine/site"
	"github.com/gpucfg/gpucfg/internal/engine/spec"
	"github.com/gpucfg/gpucfg/internal/gpu/driver"
	"github.com/gpucfg/gpucfg/internal/input/capture/record"
	"github.com/gpucfg/gpucfg/internal/input/compile"
	"github.com/gpucfg/gpucfg/internal/support/diskcache"
	"github.com/gpucfg/gpucfg/internal/support/textfile"
)

const cacheBytes = 512 << 20

// Options are what a Session gets from outside.
type Options struct {
	// Stdin is read for the file "-".
	Stdin  io.Reader
	Driver driver.Opener
	// Program has the output streams of a program that is captured, and the cache.
	Program record.Options
	// Progress hears of long work. It may be nil.
	Progress kernel.Progress
}

// Session is one run of a command, with all that it reads and compiles.
type Session struct {
	options  Options
	inputs   textfile.Inputs
	fleets   *fleet.Chooser
	kernels  *kernel.Loader
	sites    site.Reader
	resolver resolve.Resolver
	judge    *judge.Judge
	searcher search.Searcher
}

// NewSession connects the parts of the engine, so that they share their caches.
func NewSession(options Options) *Session {
	var cache *diskcache.Cache
	if options.Program.CacheDir != "" {
		cache = diskcache.In(filepath.Join(options.Program.CacheDir, "gpucfg", "builds"), cacheBytes)
	}
	s := &Session{
		options: options,
		fleets:  &fleet.Chooser{Driver: options.Driver},
		kernels: &kernel.Loader{Stdin: options.Stdin, Compiler: &compile.Compiler{Cache: cache}, Progress: options.Progress},
	}
	s.kernels.Inputs = &s.inputs
	s.sites = site.Reader{Inputs: &s.inputs, Stdin: options.Stdin, Fleets: s.fleets}
	s.resolver = resolve.Resolver{Fleets: s.fleets, Kernels: s.kernels}
	s.judge = &judge.Judge{Resolver: s.resolver, Compare: search.Compare, Progress: options.Progress}
	s.searcher = search.Searcher{Resolver: s.resolver, Cache: cache, Progress: options.Progress}
	return s
}

// Inputs returns the files that were named to be read, on the command line or in a launch file, or were scanned.
func (s *Session) Inputs() []string { return s.inputs.Paths() }

// Halt returns once no compiler has a temporary folder. The session then cannot go on.
func (s *Session) Halt() { s.kernels.Compiler.Halt() }

// loadOne loads the launch of a command that is about one.
func (s *Session) loadOne(ctx context.Context, asked spec.Spec, files []string) (*resolve.Loaded, error) {
	one, err := s.one(ctx, asked, files)
	if err != nil {
		return nil, err
	}
	return s.resolver.Load(ctx, one)
}
