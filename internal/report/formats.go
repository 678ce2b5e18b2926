package report

import (
	"io"
	"reflect"

	"github.com/gpucfg/gpucfg/internal/result"
)

// format is one way to write one type of result.
type format struct {
	name  string
	of    reflect.Type
	write func(io.Writer, result.Result, Options) error
}

// formats lists every format but JSON, which all results have. A new one needs only a line here.
func formats() []format {
	all := []format{
		onPage("text", (*page).suggest), forBuild("env"), forBuild("cmake"), forBuild("header"),
		onPage("text", (*page).check), onPage("text", (*page).scan), raw("baseline", writeBaseline),
		raw("github", writeAnnotations), withOptions("sarif", writeSARIF), raw("junit", writeJUnit),
		onPage("markdown", (*page).checkMarkdown),
		onPage("text", (*page).explain),
		onPage("markdown", (*page).explainMarkdown),
		raw("html", writeExplainPage),
		withOptions("svg", func(out io.Writer, r result.Explain, o Options) error { return writeFigure(out, r, o.Figure) }),
		onPage("text", (*page).run), onPage("markdown", (*page).runMarkdown), raw("html", writeRunPage),
		raw("github", annotateRun), withOptions("sarif", writeRunSARIF),

		onPage("text", (*page).advice), onPage("markdown", (*page).adviceMarkdown), raw("html", writeAdvicePage),
		raw("github", annotateAdvice), withOptions("sarif", writeAdviceSARIF),

		onPage("text", (*page).occupancy),
		onPage("text", (*page).simulate), raw("perfetto", writePerfetto),
		onPage("text", (*page).index),
		onPage("text", (*page).devices),
		onPage("yaml", func(p *page, r result.Devices) { p.WriteString(r.DeviceFile) }),
		onPage("text", (*page).kernels),
		onPage("text", (*page).diff), onPage("markdown", (*page).diffMarkdown),
		onPage("text", (*page).tune), raw("csv", writeTimes),
		onPage("text", func(p *page, r result.Calibrate) { p.WriteString(r.DeviceFile) }),
		onPage("text", (*page).rules), onPage("markdown", (*page).rulesMarkdown),
		onPage("text", (*page).starter),
		onPage("text", func(p *page, r result.Version) { p.line("gpucfg %s (%s, %s)", r.Version, r.Go, r.Platform) }),
	}
	// A scan has the other formats of a check.
	for _, f := range all {
		if f.of == reflect.TypeFor[result.Check]() && f.name != "text" {
			all = append(all, withOptions(f.name, func(out io.Writer, r result.Scan, o Options) error {
				return f.write(out, asCheck(r), o)
			}))
		}
	}
	return all
}

// FormatsOf names the formats of a type of result: text, JSON and then its own.
func FormatsOf[R result.Result]() []string {
	names := []string{"text", "json"}
	for _, f := range formats() {
		if f.of == reflect.TypeFor[R]() && f.name != "text" {
			names = append(names, f.name)
		}
	}
	return names
}

func withOptions[R result.Result](name string, write func(io.Writer, R, Options) error) format {
	writeAny := func(out io.Writer, r result.Result, o Options) error { return write(out, r.(R), o) }
	return format{name, reflect.TypeFor[R](), writeAny}
}

// raw is a format that escapes users' text by itself.
func raw[R result.Result](name string, write func(io.Writer, R) error) format {
	return withOptions(name, func(out io.Writer, r R, _ Options) error { return write(out, r) })
}

// onPage is a format of lines, none of which a CI runner takes for a command.
func onPage[R result.Result](name string, draw func(*page, R)) format {
	return withOptions(name, func(out io.Writer, r R, o Options) error {
		p := &page{colored: o.Color}
		draw(p, r)
		return p.writeTo(out)
	})
}

func forBuild(name string) format {
	return withOptions(name, func(out io.Writer, r result.Suggest, o Options) error {
		p := &page{}
		if err := p.buildOutput(r, o); err != nil {
			return err
		}
		return p.writeTo(out)
	})
}

func (p *page) writeTo(out io.Writer) error {
	_, err := io.WriteString(out, Defused(p.String()))
	return err
}
