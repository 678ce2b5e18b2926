package app

import (
	"context"

	"github.com/gpucfg/gpucfg/internal/explain"
	"github.com/gpucfg/gpucfg/internal/result"
	"github.com/gpucfg/gpucfg/internal/spec"
)

// Explain makes the case for the launch's own block, or for the best block.
func (s *Session) Explain(ctx context.Context, asked spec.Spec, files []string) (result.Explain, error) {
	l, err := s.loadOne(ctx, asked, files)
	if err != nil {
		return result.Explain{}, err
	}
	r, err := explain.Launch(ctx, l, s.judge)
	r.Command = asked.CommandLine("explain", files)
	return r, err
}
