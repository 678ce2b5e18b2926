// Package source is what a scan finds: launches whose figures are formulas over named inputs. Its subpackages read
// C++ and Python into one kind of tree, and evaluate that.
package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
)

// Kind says what is known of an input's values.
type Kind string

// The kinds of input.
const (
	// Count is a size of the data.
	Count Kind = "count"
	// Knob is a value at run time whose name says that somebody chooses it, such as block_size.
	Knob Kind = "knob"
	// Fixed is settled by the build or by the GPU.
	Fixed Kind = "fixed"
	// Opaque is the result of code that was not followed.
	Opaque Kind = "opaque"
)

// Input is a variable of a launch's formulas.
type Input struct {
	Name string
	// Text is how the source writes it, and Aliases are the variables that hold it.
	Text    string
	Aliases []string
	Kind    Kind
	// Low and High enclose its values. List has them all, if the source lists them.
	Low, High int64
	List      []int64
	// IsBounded says that the source or the hardware gives that range. Otherwise it is assumed.
	IsBounded bool
	// IsWide says that its type is known to hold more than 32 bits.
	IsWide bool
	// IsGuess says that it chooses among definitions of which the scan cannot tell the right one.
	IsGuess bool
	// IsRead says that the program reads it from text, such as an option. Preset is what it keeps if that fails.
	IsRead bool
	Preset string
}

// IsCalled reports whether a name that a user gives is the input's: its own, an alias, or its last member.
func (in *Input) IsCalled(name string) bool {
	return in.Name == name || slices.Contains(in.Aliases, name) || strings.HasSuffix(in.Name, "."+name)
}

// IsSMCount reports whether it is the GPU's number of SMs.
func (in *Input) IsSMCount() bool {
	return strings.HasSuffix(strings.ToLower(strings.ReplaceAll(in.Text, "_", "")), "multiprocessorcount")
}

// Floor is a side of the grid that is a count divided by what a block covers, rounded down.
type Floor struct {
	Axis        int
	Count, Unit *formula.Expr
	// IsCeiled says that ceil was applied to it, too late.
	IsCeiled bool
	// IsPlainConstant says that both are numbers, and that nothing was added to the count.
	IsPlainConstant bool
	// Added is what the count was raised by, where that is too little to round up.
	Added int64
	// At is the operator of the division.
	At diag.Position
}

// Callee is what the source shows of the kernel that is launched.
type Callee struct {
	Name string
	// File has its body, unless it is empty.
	File       string
	Parameters []string
	// Templates has the template arguments that are written, with "" for what is no number and no plain type.
	Templates []string
	// Scope is the namespaces around it.
	Scope []string
	// Instances spell it with all its template arguments, once for each guess at those that the call leaves open.
	// There are none if a number is open.
	Instances []string
	// GuessesTypes says that some of those arguments are types which the scan could not tell.
	GuessesTypes bool
	// Code is the CUDA source that a Python program gives it as a string.
	Code string
	// MaxThreads is from __launch_bounds__, or 0.
	MaxThreads int64
	// MayBeNonPortable says that some code may allow it a cluster of over 8 blocks.
	MayBeNonPortable bool
	// OptsIn says that some code raises its limit of dynamic shared memory: to OptIn, if that is above 0.
	OptsIn bool
	OptIn  int64
	// IsOptInDoubtful says that this was not shown to happen before the launch, for its instance and its size.
	IsOptInDoubtful bool
}

// Instance is its name with the template arguments that are known, as a pattern for --kernel if some are not.
func (c *Callee) Instance() string {
	if !slices.ContainsFunc(c.Templates, func(argument string) bool { return argument != "" }) {
		return c.Name
	}
	var patterns []string
	for _, argument := range c.Templates {
		patterns = append(patterns, argumentPattern(argument))
	}
	return `/(^|::)` + regexp.QuoteMeta(c.Name) + `<` + strings.Join(patterns, `, ?`) + `[,>]/`
}

// argumentPattern matches a template argument as demanglers write it.
func argumentPattern(argument string) string {
	if argument == "" {
		return ".+"
	}
	truth := map[string]string{"0": "|false", "1": "|true"}[argument]
	return `(\([^)]*\))?(` + regexp.QuoteMeta(argument) + truth + `)[ul]*`
}

// Member is an integer in a struct that a kernel takes by value.
type Member struct {
	// Position is the argument's. Offset and Bytes are within it, and Whole is the size of the struct.
	Position             int
	Offset, Bytes, Whole int64
	Value                *formula.Expr
	// IsGuess says that it has the value only in the usual case.
	IsGuess bool
}

// Launch is one way in which a Place launches. A figure that could not be followed is nil.
type Launch struct {
	Kernel      Callee
	Grid, Block [3]*formula.Expr
	DynamicSmem *formula.Expr
	// Cluster is nil, or has three sides of which any may be nil.
	Cluster       []*formula.Expr
	IsCooperative bool
	// HasOpenAttribute says that it may have a cluster or be cooperative in a way that was not followed.
	HasOpenAttribute bool
	// When is the conditions on the way to it that constrain its inputs.
	When *formula.Expr
	// IsRuledOut says that the source's constants never let it happen.
	IsRuledOut bool
	// IsBranch says that it is one of several values of a variable, of which some may only be placeholders.
	IsBranch bool
	// IsDoubtful says that it rests on a guess, or on conditions that may exclude each other.
	IsDoubtful bool
	Floors     []Floor
	// Hazards are given only by a scan for limits. Guarded has the axes of the grid along which the kernel was seen to
	// check the bounds of every access.
	Hazards []Hazard
	Guarded [3]bool
	// ChecksEmpty says that the way to it tests whether a tensor or a container is empty.
	ChecksEmpty bool
	// Inputs are those of the figures, and then of When.
	Inputs []Input
	// Arguments are the kernel's, with nil for any that is no integer. ArgumentInputs are the inputs that only they read.
	Arguments      []*formula.Expr
	ArgumentInputs []Input
	// Members and TemplateValues are given only by a scan for advice. A template argument that is no number is nil.
	Members        []Member
	TemplateValues []*formula.Expr
	// Callers are the calls that lead to it, innermost first.
	Callers []diag.Position
	// Caller is the call that gave it its values, if they are not those of its own function.
	Caller diag.Position
	// Obstacle says why figures are missing, if that is known.
	Obstacle string
}

// Figures returns the grid's sides, the block's, and the dynamic shared memory.
func (l *Launch) Figures() []*formula.Expr {
	return slices.Concat(l.Grid[:], l.Block[:], []*formula.Expr{l.DynamicSmem})
}

// Passed returns the formulas of the kernel's arguments and their members. Some may be nil.
func (l *Launch) Passed() []*formula.Expr {
	all := slices.Clone(l.Arguments)
	for _, member := range l.Members {
		all = append(all, member.Value)
	}
	return all
}

// Reads reports whether a figure of the launch reads a name.
func (l *Launch) Reads(name string) bool {
	return slices.ContainsFunc(append(l.Figures(), l.Cluster...), func(figure *formula.Expr) bool {
		return figure != nil && slices.Contains(figure.Names(), name)
	})
}

// WhyNotFollowed is the obstacle, or else the usual one.
func (l *Launch) WhyNotFollowed() string {
	return cmp.Or(l.Obstacle, "it is set by code that is beyond the scan")
}

// Rewritten returns the launch with each formula but When changed.
func (l Launch) Rewritten(change func(*formula.Expr) *formula.Expr) Launch {
	each := func(formulas []*formula.Expr) []*formula.Expr {
		changed := slices.Clone(formulas)
		for i, e := range changed {
			if e != nil {
				changed[i] = change(e)
			}
		}
		return changed
	}
	figures := each(l.Figures())
	l.Grid, l.Block, l.DynamicSmem = [3]*formula.Expr(figures[:3]), [3]*formula.Expr(figures[3:6]), figures[6]
	l.Cluster, l.Arguments, l.Floors = each(l.Cluster), each(l.Arguments), slices.Clone(l.Floors)
	l.Members, l.TemplateValues = slices.Clone(l.Members), each(l.TemplateValues)
	for i, member := range l.Members {
		l.Members[i].Value = change(member.Value)
	}
	l.Hazards = slices.Clone(l.Hazards)
	for i, hazard := range l.Hazards {
		l.Hazards[i] = hazard.rewritten(change)
	}
	for i, floor := range l.Floors {
		l.Floors[i].Count, l.Floors[i].Unit = change(floor.Count), change(floor.Unit)
	}
	return l
}

// Bound returns the launch with a formula in the place of each input for which value has one. An argument that reads
// any other becomes nil.
func (l Launch) Bound(value func(*Input) *formula.Expr) Launch {
	values := map[string]*formula.Expr{}
	for _, in := range slices.Concat(l.Inputs, l.ArgumentInputs) {
		values[in.Name] = value(&in)
	}
	bind := func(e *formula.Expr) *formula.Expr {
		bound, err := e.Bind(func(name string) (*formula.Expr, error) { return values[name], nil })
		if err != nil {
			return e
		}
		return bound
	}
	isOpen := func(e *formula.Expr) bool {
		return e != nil && slices.ContainsFunc(e.Names(), func(name string) bool { return values[name] == nil })
	}
	l.Arguments = slices.Clone(l.Arguments)
	for i, argument := range l.Arguments {
		if isOpen(argument) {
			l.Arguments[i] = nil
		}
	}
	l.Members = slices.DeleteFunc(slices.Clone(l.Members), func(m Member) bool { return isOpen(m.Value) })
	l.Hazards = slices.DeleteFunc(slices.Clone(l.Hazards), func(h Hazard) bool { return slices.ContainsFunc(h.Formulas(), isOpen) })
	l.When = bind(l.When)
	return l.Rewritten(bind)
}

// Place is a launch site in the source.
type Place struct {
	Position diag.Position
	// Lines are the first and the last of its statement.
	Lines    [2]int
	Function string
	Form     Form
	// Launches has one for each branch that shapes it, or for each caller if its grid or block is a parameter.
	Launches []Launch
	// Calls has the launch again for each call of its function. AreCallsAll says that no other calls are expected.
	// A scan for advice follows callers further up, and keeps the outermost.
	Calls       []Launch
	AreCallsAll bool
}
