package report

import "github.com/gpucfg/gpucfg/internal/result"

func (p *page) rules(r result.Rules) {
	for _, rule := range r.Rules {
		p.heading(rule.Rule + " (" + string(rule.Severity) + ")")
		p.item(plain, "  ", rule.Summary)
		p.item(plain, "  fails: ", rule.Failing)
		p.item(plain, "  fixed: ", rule.Fixed)
	}
}

func (p *page) rulesMarkdown(r result.Rules) {
	p.WriteString("# Rules\n\n`gpucfg rules` prints this page. " +
		"Each example is an entry of a [launch file](launch-file.md), or code to [scan](scan.md);\n" +
		"the first breaks the rule and the second is mended. An error makes a launch `refused` or `wrong`, a warning fails\n" +
		"only `--strict`, and a note fails nothing. A rule's findings may be less severe than its heading says.\n")
	for _, rule := range r.Rules {
		p.blank()
		p.line("## `%s` (%s)", rule.Rule, rule.Severity)
		p.blank()
		p.line("%s", markdownText(rule.Summary))
		if rule.IsSource {
			p.WriteString("\n```cpp\n" + rule.Failing + "\n" + rule.Fixed + "\n```\n")
		} else {
			p.WriteString("\n```yaml\n- " + rule.Failing + "\n- " + rule.Fixed + "\n```\n")
		}
	}
}

func (p *page) starter(r result.Init) {
	if r.File == "-" {
		p.WriteString(r.Text)
		return
	}
	p.paragraph(plain, "Wrote %s. Name your GPUs and fill in the ranges there, then run 'gpucfg check'.", r.File)
}
