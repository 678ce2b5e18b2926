package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gpucfg/gpucfg/internal/artifact"
	"github.com/gpucfg/gpucfg/internal/artifact/image"
	"github.com/gpucfg/gpucfg/internal/artifact/toolkit"
	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/textfile"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/devices"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

const maxArgsBytes = 1 << 20

// builtKernel is the kernel that --from and --kernel name.
type builtKernel struct {
	name   string
	loaded map[devices.Capability]artifact.Loaded
	// arguments is the text of --args, read from its file if it names one.
	arguments string
	studies   map[string]*study
}

// openKernel returns nil without --from.
func openKernel(ctx context.Context, asked spec.Spec, chosen fleet) (*builtKernel, error) {
	build, keys, err := inputsOf(ctx).matchKernels(ctx, asked, chosen)
	switch name, _ := asked.Get("kernel"); {
	case build == nil:
		return nil, err
	case len(keys) > 1:
		return nil, severalKernels(name, keys)
	}
	return loadKernel(ctx, build, keys[0], asked, chosen)
}

func severalKernels(name spec.Value, keys []string) error {
	return name.Errorf("name one of %s: %s", words.Plural(int64(len(keys)), "kernel"), artifact.ListNames(keys))
}

// matchKernels returns the build of --from, and the keys of its kernels that --kernel matches. Without --from there is no build.
func (in *inputs) matchKernels(ctx context.Context, asked spec.Spec, chosen fleet) (*artifact.Build, []string, error) {
	if !asked.Has("from") {
		for _, key := range []string{"kernel", "args", "nvcc-flags"} {
			if value, given := asked.Get(key); given {
				return nil, nil, value.Errorf("it needs --from, the file that holds the kernel")
			}
		}
		return nil, nil, nil
	}
	var paths []string
	for _, value := range asked.All("from") {
		paths = append(paths, value.Text)
	}
	// Only what is compiled here depends on the devices.
	key := textsOf(asked, "from", "nvcc-flags")
	if slices.ContainsFunc(paths, artifact.IsSource) {
		key += textsOf(asked, "cc", "gpu")
	}
	build, err := in.builds.get(key, func() (*artifact.Build, error) { return openFiles(ctx, paths, asked, chosen) })
	if err != nil {
		return nil, nil, err
	}
	name, named := asked.Get("kernel")
	keys, err := build.Match(name.Text)
	switch {
	case err != nil && named:
		return nil, nil, name.Errorf("%w", err)
	case err != nil:
		return nil, nil, aboutFiles(paths, err)
	}
	return build, keys, nil
}

func aboutFiles(paths []string, err error) error { return fmt.Errorf("%s: %w", someOf(paths), err) }

type stdinKey struct{}

// WithStdin returns a context in which the file "-" is read from stdin.
func WithStdin(ctx context.Context, stdin io.Reader) context.Context {
	return context.WithValue(ctx, stdinKey{}, stdin)
}

func openFiles(ctx context.Context, paths []string, asked spec.Spec, chosen fleet) (*artifact.Build, error) {
	var options artifact.Options
	options.Stdin, _ = ctx.Value(stdinKey{}).(io.Reader)
	for _, value := range asked.All("nvcc-flags") {
		flags, err := toolkit.SplitFlags(value.Text)
		if err != nil {
			return nil, value.Errorf("%w", err)
		}
		if err := toolkit.CheckHarmless(flags); err != nil && isUntrusted(asked, value) {
			return nil, value.Errorf("%w; if you trust this file add --trust, or give the flag with --nvcc-flags", err)
		}
		options.NVCCFlags = append(options.NVCCFlags, flags...)
	}
	for _, device := range chosen.devices {
		options.Targets = append(options.Targets, image.ArchOf(device.CC))
	}
	build, err := artifact.Open(ctx, paths, options)
	if artifact.IsUnable(err) {
		err = Unable(err)
	}
	return build, discreet(asked, "from", err)
}

func loadKernel(ctx context.Context, build *artifact.Build, key string, asked spec.Spec, chosen fleet) (*builtKernel, error) {
	kernel, err := build.Kernel(key)
	if err != nil {
		return nil, discreet(asked, "from", err)
	}
	k := &builtKernel{name: artifact.Name(key), loaded: map[devices.Capability]artifact.Loaded{}, studies: map[string]*study{}}
	if k.arguments, err = argumentText(asked); err != nil {
		return nil, err
	}
	var capabilities []devices.Capability
	for _, device := range chosen.devices {
		if _, seen := k.loaded[device.CC]; !seen {
			k.loaded[device.CC], capabilities = artifact.Loaded{}, append(capabilities, device.CC)
		}
	}
	all := make([]artifact.Loaded, len(capabilities))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, cc := range capabilities {
		group.Go(func() error {
			all[i] = kernel.On(ctx, cc)
			return ctx.Err()
		})
	}
	err = group.Wait()
	for i, cc := range capabilities {
		k.loaded[cc] = all[i]
	}
	return k, err
}

func argumentText(asked spec.Spec) (string, error) {
	value, _ := asked.Get("args")
	path, isFile := strings.CutPrefix(value.Text, "@")
	if !isFile {
		return value.Text, nil
	}
	text, err := textfile.Read(path, maxArgsBytes)
	if err != nil {
		return "", value.Errorf("%w", err)
	}
	return string(text), nil
}

// hasCode reports whether there is PTX to study.
func (k *builtKernel) hasCode(device devices.Device) bool {
	return k != nil && k.loaded[device.CC].Program != nil
}

// fill gives a description the build's figures, where no flag has.
func (k *builtKernel) fill(d *description, device devices.Device) {
	if k == nil {
		return
	}
	loaded := k.loaded[device.CC]
	figure := func(value launch.Optional[int64]) *formula.Expr {
		if number, given := value.Get(); given {
			return formula.Const(number)
		}
		return nil
	}
	d.regs, d.staticSmem = cmp.Or(d.regs, figure(loaded.Regs)), cmp.Or(d.staticSmem, figure(loaded.StaticSmem))
	d.barriers, d.requiredBlock = cmp.Or(d.barriers, figure(loaded.Barriers)), cmp.Or(d.requiredBlock, loaded.RequiredBlock)
	if d.maxThreads == nil {
		d.maxThreads, d.minBlocks = figure(loaded.MaxThreads), figure(loaded.MinBlocks)
	}
	if cluster, given := loaded.Cluster.Get(); given && d.cluster == nil {
		d.cluster = constants(cluster.X, cluster.Y, cluster.Z)
	}
	if size, given := loaded.DynamicSmem.Get(); given && d.dynamicSmem == nil {
		if d.dynamicSmem = formula.Const(size); size+loaded.StaticSmem.Or(0) > device.SmemPerBlock {
			d.maxDynamicSmem = cmp.Or(d.maxDynamicSmem, d.dynamicSmem)
		}
	}
}

// withOwnBlock gives a launch that has no block the only one that its kernel takes.
func (k *builtKernel) withOwnBlock(asked spec.Spec, chosen fleet) spec.Spec {
	if k == nil || asked.Has("block") {
		return asked
	}
	var own spec.Spec
	if block, given := k.loaded[chosen.devices[0].CC].RequiredBlock.Get(); given {
		_ = own.Set(spec.Value{Key: "block", Text: sidesText(block)}) // any text is taken for this key
	}
	return asked.Over(own)
}

func constants(values ...int64) []*formula.Expr {
	var all []*formula.Expr
	for _, value := range values {
		all = append(all, formula.Const(value))
	}
	return all
}

// assumptions says where the build's figures are not those of these devices.
func (k *builtKernel) assumptions(asked spec.Spec, chosen ...devices.Device) Remarks {
	notes := Remarks{}
	if k == nil {
		return notes
	}
	var foreign, estimated []string
	var first artifact.Loaded
	for _, device := range chosen {
		loaded := k.loaded[device.CC]
		for _, doubt := range loaded.Doubts {
			notes.add(codeBuildDoubt, "About the kernel: %s.", doubt)
		}
		if loaded.Lack != nil {
			foreign = append(foreign, device.ID)
		}
		if loaded.Estimated != "" && loaded.Regs.IsGiven() && !asked.Has("regs") {
			if estimated = append(estimated, device.ID); len(estimated) == 1 {
				first = loaded
			}
		}
	}
	if len(foreign) > 0 {
		notes.add(codeNoImage, "The build has no code that runs on %s; it is taken to be rebuilt for that.", someOf(foreign))
	}
	if len(estimated) > 0 {
		where := ""
		if len(chosen) > 1 {
			where = " on " + someOf(estimated)
		}
		notes.add(codeEstimatedRegisters, "%s a thread%s, %s; a cubin or --regs makes occupancy exact.", words.Plural(first.Regs.Or(0), "register"), where, first.Estimated)
	}
	return notes
}

func someOf(names []string) string {
	const named = 3
	if len(names) > named+1 {
		names = append(names[:named:named], fmt.Sprintf("%d more", len(names)-named))
	}
	return words.List(names, "and")
}
