package formula

import (
	"strconv"
	"strings"
)

// String spells the formula so that [Parse] reads it back, provided that it is
// within Parse's limits and holds no [Apply]. A slot is spelled by its name.
func (e *Expr) String() string {
	var out strings.Builder
	e.write(&out, levelIf)
	return out.String()
}

// write brackets e if it binds more loosely than its place needs.
func (e *Expr) write(out *strings.Builder, needed int) {
	spelling, level := e.op.syntax()
	if e.op == opConst && e.value.Sign() < 0 {
		level = levelUnary
	}
	if level < needed {
		out.WriteByte('(')
		defer out.WriteByte(')')
	}
	switch {
	case e.op == opConst:
		out.WriteString(e.value.String())
	case e.op == opName || e.op == opSlot:
		out.WriteString(e.name)
	case e.op == opApply:
		writeCall(out, e.function.Name, e.args)
	case level == levelAtom:
		writeCall(out, spelling, e.args)
	case level == levelUnary:
		out.WriteString(spelling)
		e.args[0].write(out, levelUnary)
	case level == levelIf:
		e.writePair(out, levelOr, " ? ", levelIf)
		out.WriteString(" : ")
		e.args[2].write(out, levelIf)
	case level == levelPower:
		e.writePair(out, levelAtom, spelling, levelUnary)
	case level == levelCompare:
		e.writePair(out, level+1, " "+spelling+" ", level+1)
	default:
		e.writePair(out, level, " "+spelling+" ", level+1)
	}
}

func (e *Expr) writePair(out *strings.Builder, left int, between string, right int) {
	e.args[0].write(out, left)
	out.WriteString(between)
	e.args[1].write(out, right)
}

func writeCall(out *strings.Builder, name string, args []*Expr) {
	out.WriteString(name + "(")
	for i, arg := range args {
		if i > 0 {
			out.WriteString(", ")
		}
		arg.write(out, levelIf)
	}
	out.WriteByte(')')
}

// quote makes users' text safe and short enough for a message.
func quote(text string) string {
	const longest = 120
	count := 0
	for offset := range text {
		count++
		if count > longest {
			return strconv.Quote(text[:offset]) + "..."
		}
	}
	return strconv.Quote(text)
}
