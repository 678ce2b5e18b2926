package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/edit/patch"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Goal is the shape that a launch is to get.
type Goal struct {
	From, To launch.Dim3
	Grid     [3]Side
	// Rank is how many sides of the grid may be other than 1.
	Rank int
	// Rebuilds says that the kernel's template arguments follow the block.
	Rebuilds bool
}

// Side says what becomes of a side of the grid. The zero Side is kept.
type Side struct {
	// Times and Over scale it, rounding up.
	Times, Over int64
	// Fixed is its new number of blocks, whatever the size.
	Fixed int64
}

func (s Side) isFraction() bool { return s.Over > 0 && s.Times%s.Over != 0 && s.Over%s.Times != 0 }

// restating is a way to make a side of the grid follow the block.
type restating uint8

const (
	byItself   restating = iota // it is computed from the block already
	byNewBlock                  // the new block stands wherever the old one did
	byRounding                  // a count that was divided exactly is rounded up
	byScaling                   // the old side is multiplied or divided
)

// manner is one way to write a goal.
type manner struct {
	restating
	// keepsConstants leaves the definitions of numbers alone. isWhole is as in shapeOf.
	keepsConstants, isWhole, keepsSmem bool
}

// draft is the edits of one launch in one manner.
type draft struct {
	*ownership
	manner
	// first is the first of the launches that are edited together. They share a constant.
	call, first *call
	goal        Goal
	edits       []patch.Edit
	// stale has for each side of the block the names that held it, and still hold the old value.
	stale [3][]string
	// own is the constant that the launch is given, if any. ownType is empty for an int.
	own, ownType string
	// isLossy says that an edit drops an effect of the code that it replaces.
	isLossy bool
	// obstacle is why no draft can be trusted.
	obstacle error
}

// Drafts returns ways to give some launches of one function a shape, the most natural first.
func (e Editor) Drafts(places []*source.Place, goal Goal) (all [][]patch.Edit, err error) {
	var calls []*call
	for _, place := range places {
		c, err := findCall(e.Project, place)
		if err != nil {
			return nil, err
		}
		calls = append(calls, c)
	}
	owned := e.ownedBy(calls, goal.Rebuilds)
	for _, m := range manners() {
		// Nobody writes (blocks * 8 + 2) / 3.
		if m.restating == byScaling && slices.ContainsFunc(goal.Grid[:], Side.isFraction) {
			continue
		}
		var lists [][]patch.Edit
		isLossy := false
		for _, c := range calls {
			d := &draft{ownership: owned, manner: m, call: c, first: calls[0], goal: goal}
			if d.make(); d.obstacle != nil {
				return nil, d.obstacle
			}
			lists, isLossy = append(lists, d.edits), isLossy || d.isLossy
		}
		edits, err := patch.Merge(lists...)
		isKnown := slices.ContainsFunc(all, func(other []patch.Edit) bool { return slices.Equal(other, edits) })
		if err == nil && !isKnown && !isLossy {
			all = append(all, edits)
		}
	}
	return all, nil
}

func manners() (all []manner) {
	for _, isWhole := range []bool{false, true} {
		for how := byItself; how <= byScaling; how++ {
			for _, keepsConstants := range []bool{false, true} {
				all = append(all, manner{how, keepsConstants, isWhole, false}, manner{how, keepsConstants, isWhole, true})
			}
		}
	}
	return all
}

// replacing notes if the edit would lose more than a value.
func (d *draft) replacing(s span, text string) patch.Edit {
	d.isLossy = d.isLossy || d.dropsEffects(s, text)
	return d.function.replacing(s, text)
}

func (d *draft) make() {
	d.refuseDefaults(d.call.block, 0)
	d.setBlock()
	d.setGrid()
	for _, operand := range []span{d.call.smem, d.call.templates} {
		isWanted := (operand == d.call.smem && !d.keepsSmem) || (operand == d.call.templates && d.goal.Rebuilds)
		if !isWanted || operand.count() == 0 {
			continue
		}
		if text := d.withNewBlock(operand, d.firstChangedAxis(), true, 0); text != "" {
			d.edits = append(d.edits, d.replacing(operand, text))
		}
	}
	if d.own != "" {
		d.declareOwn()
	}
}

func (d *draft) firstChangedAxis() int {
	for axis, side := range d.goal.To.Array() {
		if side != d.goal.From.Array()[axis] {
			return axis
		}
	}
	return 0
}

func (d *draft) setBlock() {
	s := d.shapeOf(d.call.block, d.isWhole)
	from, to := d.goal.From.Array(), d.goal.To.Array()
	isInPlace := s.isInPlace([3]bool{from[0] != to[0], from[1] != to[1], from[2] != to[2]})
	var texts [3]string
	for axis := range texts {
		switch {
		case from[axis] == to[axis]:
		case isInPlace && s.sides[axis].count() > 0:
			texts[axis] = d.setNumber(s.sides[axis], to[axis], &d.stale[axis], 0)
		default:
			texts[axis] = strconv.FormatInt(to[axis], 10)
			if s.holder != "" && !isInPlace {
				d.stale[axis] = append(d.namesOf(s.sides[axis], 0), d.sideOf(s, axis))
			}
		}
	}
	isNeededTwice := d.restating == byNewBlock && d.goal.Grid[0].Over > 0 && len(d.stale[0]) > 0
	if isNeededTwice && texts[0] != "" && max(d.goal.From.Rank(), d.goal.To.Rank()) == 1 {
		d.own = d.nameForOwn()
		texts[0] = cmp.Or(d.own, texts[0])
	}
	d.write(s, texts, d.goal.To.Rank())
}

const mostDepth = 8

// setNumber returns the new text of a value, or "" if it has changed the definition that the value names.
func (d *draft) setNumber(value span, number int64, stale *[]string, depth int) string {
	text := strconv.FormatInt(number, 10)
	if value.count() != 1 || depth == mostDepth {
		return text
	}
	if _, suffix, isNumeral := numeralOf(d.tokens[value.from]); isNumeral {
		return text + suffix
	}
	v := d.variableAt(value.from)
	switch {
	case d.keepsConstants:
	case v != nil && d.owns(v) && len(v.sets) == 1:
		if inner := d.setNumber(v.sets[0].value, number, stale, depth+1); inner != "" {
			d.edits = append(d.edits, d.replacing(v.sets[0].value, inner))
		}
		return ""
	case v == nil:
		if c := d.editor.global(d.file, d.text(value)); c != nil && d.editor.servesOnly(c, d.ownership) {
			d.edits = append(d.edits, c.Set(number))
			return ""
		}
	}
	*stale = append(*stale, d.namesOf(value, 0)...)
	return text
}

// namesOf lists the names through which a value is copied.
func (d *draft) namesOf(value span, depth int) []string {
	if value.count() != 1 || !d.isName(value.from) || depth == mostDepth {
		return nil
	}
	names := []string{d.text(value)}
	if v := d.variableAt(value.from); v != nil {
		if set, isSet := v.lastSet(wholeValue, value.from); isSet {
			names = append(names, d.namesOf(set.value, depth+1)...)
		}
	}
	return names
}

// refuseDefaults looks for a macro that the build may set, as the block may then not be the one that was scanned.
func (d *draft) refuseDefaults(value span, depth int) {
	for i := value.from; i < value.to && depth < mostDepth; i++ {
		if v := d.variableAt(i); v != nil {
			for _, set := range v.sets {
				d.refuseDefaults(set.value, depth+1)
			}
		} else if name := d.editor.defaultIn(d.file, d.tokens[i], 0); name != "" {
			d.obstacle = fmt.Errorf("the build may set %s", name)
		}
	}
}

func (d *draft) setGrid() {
	s := d.shapeOf(d.call.grid, d.isWhole)
	var changes [3]bool
	for axis, side := range d.goal.Grid {
		changes[axis] = side != Side{}
	}
	isInPlace := s.isInPlace(changes)
	var texts [3]string
	for axis, side := range d.goal.Grid {
		written := s.sides[axis]
		switch {
		case side == Side{}:
		case side.Fixed > 0 && isInPlace && written.count() > 0:
			texts[axis] = d.setNumber(written, side.Fixed, new([]string), 0)
		case side.Fixed > 0:
			texts[axis] = strconv.FormatInt(side.Fixed, 10)
		case d.restating == byItself:
		case d.restating == byScaling && isInPlace && written.count() > 0:
			texts[axis] = d.scaled(d.operandText(written), side)
		case d.restating == byScaling || written.count() == 0:
			texts[axis] = d.scaled(d.sideOf(s, axis), side)
		case d.restating == byRounding:
			texts[axis] = d.roundedUp(written, side, isInPlace)
		default:
			texts[axis] = d.withNewBlock(written, d.axisOf(side, axis), isInPlace, 0)
		}
	}
	d.write(s, texts, d.goal.Rank)
}

// axisOf returns the side of the block that a side of the grid follows. Most follow their own.
func (d *draft) axisOf(side Side, own int) int {
	from, to := d.goal.From.Array(), d.goal.To.Array()
	for _, axis := range []int{own, 0, 1, 2} {
		if from[axis]*side.Over == to[axis]*side.Times {
			return axis
		}
	}
	return own
}

// declareOwn puts the launch's constant on a line of its own.
func (d *draft) declareOwn() {
	start, indent := d.startOfLine()
	text := fmt.Sprintf("const %s %s = %d;", cmp.Or(d.ownType, plainInt.name), d.own, d.goal.To.X)
	if d.file.IsPython {
		text = fmt.Sprintf("%s = %d", d.own, d.goal.To.X)
	}
	d.edits = append(d.edits, patch.Edit{File: d.file.Path, Start: start, End: start, Text: indent + text + "\n"})
}

// firstToUseOwn returns the launch's statement, or an earlier one that declares its grid or its block.
func (d *draft) firstToUseOwn() span {
	at := d.first.at
	for _, operand := range []span{d.first.grid, d.first.block} {
		v := d.variableAt(operand.from)
		if operand.count() == 1 && v != nil && d.owns(v) {
			at = min(at, v.declared)
		}
	}
	return d.statement(at)
}

// startOfLine returns that of the first statement to use the constant, and what stands before the statement there.
func (d *draft) startOfLine() (start int, before string) {
	at, _ := d.file.Span(d.of(d.firstToUseOwn()))
	start = strings.LastIndexByte(d.file.Text[:at], '\n') + 1
	return start, d.file.Text[start:at]
}

// nameForOwn is empty where a declaration cannot stand before that statement.
func (d *draft) nameForOwn() string {
	kernel, statement := d.first.place.Launches[0].Kernel.Name, d.firstToUseOwn()
	start, before := d.startOfLine()
	earlier := strings.TrimSpace(d.file.Text[:start])
	lastLine := strings.TrimSpace(earlier[strings.LastIndexByte(earlier, '\n')+1:])
	followsPragma := !d.file.IsPython && strings.HasPrefix(lastLine, "#")
	hasJumps := slices.ContainsFunc(d.tokens, func(t syntax.Token) bool { return t.Is("case") || t.Is("goto") })
	isNested := d.is(statement.from, "if", "else", "for", "while", "do", "elif", "with")
	if strings.TrimSpace(before) != "" || hasJumps || isNested || followsPragma {
		return ""
	}
	const plainName = "threads"
	isFree := countWord(d.file.Tokens, plainName) == 0 && !d.hidden[plainName] && d.editor.macrosOf(d.file)[plainName] == nil
	if isFree && countWord(d.tokens, "<<<") == 1 {
		return plainName
	}
	name := kernel + "_threads"
	if kernel != strings.ToLower(kernel) && !strings.Contains(kernel, "_") {
		name = strings.ToLower(kernel[:1]) + kernel[1:] + "Threads"
	}
	if launches := countWord(d.tokens[:d.statement(d.first.at).from], kernel); launches > 0 {
		name += strconv.Itoa(launches + 1)
	}
	if d.editor.Project.MentionsAnywhere(d.file.File, name) {
		return ""
	}
	return name
}
