package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/tune"
)

const (
	tuneRounds      = 5
	defaultPatience = 30 * time.Second
)

// WorkerCommand is the hidden command by which tune starts this program again, to run ServeWorker.
const WorkerCommand = tune.WorkerCommand

// ServeWorker does the measuring of tune.
func ServeWorker(job io.Reader, events io.Writer) { tune.Serve(job, events) }

// Tune times a kernel on the attached GPU. If the measuring stops early, the result says why.
func Tune(ctx context.Context, asked spec.Spec, files []string, stdin io.Reader) (TuneResult, error) {
	asked, err := oneLaunch(asked, files, stdin)
	if err != nil {
		return TuneResult{}, err
	}
	job, options, err := tuneSettings(asked)
	if err == nil {
		asked, err = onOneLocalGPU(asked, "tune")
	}
	if err != nil {
		return TuneResult{}, err
	}
	p, err := makePlan(withSharedInputs(ctx), asked)
	if err != nil {
		return TuneResult{}, err
	}
	result := p.describe(job)
	if len(p.shapes) == 0 {
		return result, nil
	}
	if err := p.fill(&job); err != nil {
		return result, err
	}
	options.Progress = progressOf(ctx, "Timing shapes")
	result.record(p, tune.Measure(ctx, job, options))
	return result, nil
}

func tuneSettings(asked spec.Spec) (job tune.Job, options tune.Options, err error) {
	job.Rounds, options.Patience = tuneRounds, defaultPatience
	if value, given := asked.Get("tolerance"); given {
		if job.Tolerance, err = strconv.ParseFloat(value.Text, 64); err != nil || !(job.Tolerance > 0 && job.Tolerance < 1) {
			return job, options, value.Errorf("%q is not a share between 0 and 1, such as 1e-4", value.Text)
		}
	}
	if value, given := asked.Get("timeout"); given {
		if options.Patience, err = time.ParseDuration(value.Text); err != nil || options.Patience <= 0 {
			return job, options, value.Errorf("%q is not a time such as 90s", value.Text)
		}
	}
	return job, options, require(asked, "tune", "from")
}

// fill gives a job its code, its arguments and its shapes.
func (p *plan) fill(job *tune.Job) (err error) {
	q := p.question
	device := q.fleet.devices[0]
	loaded := q.kernel.loaded[device.CC]
	from, _ := q.asked.Get("from")
	if loaded.Code == nil {
		return from.Errorf("there is no cubin or PTX of %s that runs on %s (cc %s); a log, a profile and relocatable code cannot be run", q.kernel.name, device.ID, device.CC)
	}
	if job.Code, err = loaded.Code(); err != nil {
		return err
	}
	if job.Binding, err = q.binding(); err != nil {
		return err
	}
	if job.Ordinal, job.Symbol = q.fleet.local[0].Ordinal, loaded.Symbol; q.asked.On("cold") {
		const leastFlush = 32 << 20
		job.FlushBytes = max(leastFlush, 3*device.L2Bytes)
	}
	for _, shape := range p.shapes {
		job.Shapes = append(job.Shapes, shape.forDriver())
	}
	return nil
}

// binding returns arguments that a real launch can take: no size is open, and no value that matters is made up.
func (q *question) binding() (binding args.Binding, err error) {
	source, _ := q.asked.Get("args")
	s := q.scenarios[0]
	if s.study != nil {
		binding, err = s.study.kernel.Binding, s.study.needsValues()
	} else {
		names := q.scope(s.target.Device, s.vars)
		list, parseErr := args.Parse(q.kernel.arguments, func(text string) (int64, error) { return names.integer(source, text) })
		binding, err = args.BindUntyped(q.kernel.loaded[s.target.Device.CC].ParamBytes, list)
		err = cmp.Or(parseErr, err)
	}
	for _, buffer := range binding.Buffers {
		if buffer.Bytes == 0 && err == nil {
			err = fmt.Errorf("tune must know the type and size of argument %d, counting from 0, as in '%d=f32[1000]'", buffer.Position, buffer.Position)
		}
	}
	if err != nil {
		return binding, discreet(q.asked, "args", source.Errorf("%w", err))
	}
	return binding, nil
}
