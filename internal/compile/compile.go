// Package compile runs nvcc and ptxas, where they are on PATH. It uses no shell, but nvcc does.
package compile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gpucfg/gpucfg/internal/artifact/image"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/memo"
)

const (
	timeLimit = 10 * time.Minute
	// shownLines of a compiler's complaints go into an error.
	shownLines = 12
)

// ErrMissing is wrapped by the error for a program that is not installed.
var ErrMissing = errors.New("is not on PATH")

func unable(program string, cause error) error {
	return diag.Unable(fmt.Errorf("%s could not be run: %w", program, cause))
}

// run runs a program in which output stands for a temporary file, and returns what it writes there.
func run(ctx context.Context, program string, arguments func(folder, output string) ([]string, error)) ([]byte, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, diag.Unable(fmt.Errorf("%s %w", program, ErrMissing))
	}
	folder, err := os.MkdirTemp("", "gpucfg")
	if err != nil {
		return nil, unable(program, err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // a leftover temporary folder harms nothing
	output := filepath.Join(folder, "output")
	list, err := arguments(folder, output)
	if err != nil {
		return nil, unable(program, err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	command := exec.CommandContext(ctx, path, list...)
	command.WaitDelay = time.Second
	said, err := command.CombinedOutput()
	if exit := (*exec.ExitError)(nil); err != nil && (ctx.Err() != nil || !errors.As(err, &exit)) {
		return nil, unable(program, errors.Join(ctx.Err(), err))
	}
	if err != nil {
		lines := strings.Split(
			strings.TrimSpace(strings.ReplaceAll(string(said), folder+string(filepath.Separator), "")),
			"\n",
		)
		return nil, fmt.Errorf("%s failed:\n%s", program, strings.Join(lines[:min(len(lines), shownLines)], "\n"))
	}
	written, err := os.ReadFile(output)
	if err != nil {
		return nil, fmt.Errorf("%s wrote no output", program)
	}
	return written, nil
}

// Compiler runs the toolkit's programs, and remembers what ptxas made. Its zero value is ready, and goroutines may share it.
type Compiler struct{ cubins memo.Map[string, []byte] }

var choosesArch = regexp.MustCompile(`^(-arch|--gpu-architecture|-gencode|--generate-code)\b`)

// ToPTX compiles CUDA source with line information, for the lowest of
// these targets that nvcc knows, unless the flags name one.
func (*Compiler) ToPTX(ctx context.Context, source string, flags []string, targets []image.Arch) ([]byte, error) {
	if !slices.ContainsFunc(flags, choosesArch.MatchString) {
		flags = append(lowestKnown(ctx, targets), flags...)
	}
	if !slices.Contains(flags, "-G") && !slices.Contains(flags, "--device-debug") {
		flags = append([]string{"-lineinfo"}, flags...)
	}
	return run(ctx, "nvcc", func(folder, output string) ([]string, error) {
		input, err := safeSource(source, folder)
		return slices.Concat([]string{"-ptx", "-x", "cu"}, flags, []string{input, "-o", output}), err
	})
}

func lowestKnown(ctx context.Context, targets []image.Arch) []string {
	listed, _ := exec.CommandContext(ctx, "nvcc", "--list-gpu-arch").Output() // without a list, nvcc's default serves
	for _, target := range slices.SortedFunc(slices.Values(targets), func(a, b image.Arch) int { return a.Number - b.Number }) {
		if name := fmt.Sprint("compute_", target.Number); slices.Contains(strings.Fields(string(listed)), name) {
			return []string{"-arch=" + name}
		}
	}
	return nil
}

// Assemble returns the cubin that ptxas makes of one kernel.
func (c *Compiler) Assemble(
	ctx context.Context,
	ptx []byte,
	symbol string,
	target image.Arch,
	flags []string,
) ([]byte, error) {
	key := fmt.Sprintf("%x %q %s %q", sha256.Sum256(ptx), symbol, target, flags)
	return c.cubins.Get(key, func() ([]byte, error) {
		return run(ctx, "ptxas", func(folder, output string) ([]string, error) {
			input := filepath.Join(folder, "kernel.ptx")
			own := []string{"-arch=" + target.String(), "--entry=" + symbol, input, "-o", output}
			return slices.Concat(flags, own), os.WriteFile(input, ptx, 0o600)
		})
	})
}

// AssemblerFlags returns the flags that nvcc would pass on to ptxas.
func AssemblerFlags(nvccFlags []string) (passed []string) {
	for i, flag := range nvccFlags {
		name, value, joined := strings.Cut(flag, "=")
		if !joined && i+1 < len(nvccFlags) {
			value = nvccFlags[i+1]
		}
		switch name {
		case "-Xptxas", "--ptxas-options":
			passed = append(passed, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		case "-maxrregcount", "--maxrregcount":
			passed = append(passed, "--maxrregcount="+value)
		case "-G", "--device-debug":
			passed = append(passed, "-g")
		}
	}
	return passed
}

var (
	word   = regexp.MustCompile(`(?:[^\s"']+|"[^"]*"|'[^']*')+|["']`)
	quoted = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

// SplitFlags cuts text at spaces outside quotes. Nothing is expanded, and a
// backslash is itself, as Windows paths need.
func SplitFlags(text string) ([]string, error) {
	flags := word.FindAllString(text, -1)
	for i, flag := range flags {
		if flag == `"` || flag == "'" {
			return nil, errors.New("a quote is not closed")
		}
		flags[i] = quoted.ReplaceAllString(flag, "$1$2")
	}
	return flags, nil
}
