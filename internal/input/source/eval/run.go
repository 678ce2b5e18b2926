package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/project"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// The limits of running one function, with all that it calls.
const (
	maxSteps = 1_000_000
	maxDepth = 4000
)

// run is the evaluation of one function, whose parameters are inputs.
type run struct {
	project   *project.Project
	summaries *summaries
	frame     *frame
	state     state
	// variables describes each cell of a state.
	variables  []variable
	inputs     map[string]*input
	inputNames map[string][]string
	// counterNames are those that loops add to, which make poor names for what they start from.
	counterNames []string
	shortKeys    map[string]string
	globals      map[globalKey]value
	// alternatives has the names with several definitions, by the first.
	alternatives map[*syntax.Declaration]value
	tunings      map[*syntax.Function]map[string]value
	// remainders are the counts whose remainder the code computes.
	remainders []expr
	// pads says that it calls something that pads data, most likely to whole blocks.
	pads bool
	// uncalled are the lambdas that were made and not yet run.
	uncalled []madeLambda
	// calledBack are those that are being run for code that is not followed.
	calledBack []*syntax.Function
	// dispatched are those that have been run with the tag of a type.
	dispatched []*callable
	outer      map[string]outerVariable
	// aliasSets leads from the key of each shared object towards the root of its alias set.
	aliasSets        map[string]string
	exposed          []exposure
	exposedAliasSets []string
	replaced         []replacement
	origins          map[expr]*origin
	// kernel is nil on the host.
	kernel *reading
	// reads counts the readings of kernels by place, and kernelSteps their steps.
	reads       map[diag.Position]int
	kernelSteps int
	// loops counts those around the code that is being run.
	loops int
	outcome
	// heldCells is how many cells a pointer may still reach. A lambda may reach any.
	heldCells, lambdaUses int
	made, steps, depth    int
}

type variable struct {
	name string
	// of is its type, if that converts what is assigned.
	of                                      value
	isOfUnknownType                         bool
	isConst, isVolatile, isArray, isPointer bool
	// isBorrowed says that it is a reference whose target is not known.
	isBorrowed bool
	// writtenAt is the step of the last write to it, on any path.
	writtenAt int
	// outside is the value of a global or a member on the paths that do not assign to it.
	outside value
}

type scope struct {
	places map[string]place
	parent *scope
}

func (s *scope) find(name string) (p place, found bool) {
	for ; s != nil && !found; s = s.parent {
		p, found = s.places[name]
	}
	return p, found
}

// frame is a function that is being run.
type frame struct {
	function *syntax.Function
	file     *syntax.File
	// within is the namespaces and records around it.
	within []string
	scope  *scope
	parent *frame
	// call is where it was called, and lines the statement that it is at.
	call  diag.Position
	lines [2]int
	// host is, for a lambda, the frame that made it, or the one that calls it once that has returned.
	host *frame
	// helpers counts the frames up to this one that are run only for their results.
	helpers int
	returns []exit
	// breaks is nil outside a loop or a switch.
	breaks           *[]exit
	continues, gotos []exit
	// record is the one whose member is being evaluated, or nil.
	record *recordType
}

// owner is the named function that a frame's code is part of.
func (f *frame) owner() *frame {
	for f.host != nil {
		f = f.host
	}
	return f
}

func (f *frame) isCalledBy(outer *frame) bool {
	for f != nil && f != outer {
		f = f.parent
	}
	return f != nil
}

func (r *run) hasFuel() bool { return r.steps < maxSteps }

// enter is called on the way into a node, and leave on the way out if it returned true.
func (r *run) enter() bool {
	r.steps++
	if r.depth == maxDepth {
		r.steps = maxSteps
	}
	if r.hasFuel() {
		r.depth++
	}
	return r.hasFuel()
}

func (r *run) leave() { r.depth-- }

func (r *run) declare(v variable, initial value) place {
	p, isDeclared := r.frame.scope.places[v.name] // as in both branches of an #if
	if isDeclared && p.path == "" && r.variables[p.cell].name == v.name {
		r.variables[p.cell] = v
		r.state.set(p.cell, initial)
	} else {
		p = r.newCell(v, initial)
		r.bind(v.name, p)
	}
	r.noteName(initial, v.name)
	return p
}

func (r *run) newCell(v variable, initial value) place {
	r.variables = append(r.variables, v)
	r.state.set(len(r.variables)-1, initial)
	return place{cell: len(r.variables) - 1}
}

// bind gives a place a name.
func (r *run) bind(name string, p place) {
	if r.frame.scope.places == nil {
		r.frame.scope.places = map[string]place{}
	}
	r.frame.scope.places[name] = p
}

// release drops the variables from a cell on, as every branch copies all that there are.
func (r *run) release(first int) {
	if first >= r.heldCells && first < len(r.variables) {
		r.variables = r.variables[:first]
		r.state.cells = r.state.cells[:min(first, len(r.state.cells))]
		r.exposed = slices.DeleteFunc(r.exposed, func(e exposure) bool { return e.cell >= first })
	}
}

// evaluate runs a function for the launches that it makes.
func evaluate(p *project.Project, known *summaries, root *syntax.Function) (o *outcome) {
	defer func() {
		// One function that the evaluator cannot take must not cost a project its scan.
		if fault := recover(); fault != nil {
			o = &outcome{failure: fmt.Errorf("gpucfg failed on it (%v)", fault)}
		}
	}()
	r := &run{
		project: p, summaries: known, inputs: map[string]*input{}, inputNames: map[string][]string{},
		shortKeys: map[string]string{}, globals: map[globalKey]value{}, alternatives: map[*syntax.Declaration]value{},
		outcome: outcome{unfollowed: map[string]int{}}, origins: map[expr]*origin{},
		reads:   map[diag.Position]int{},
		tunings: map[*syntax.Function]map[string]value{}, outer: map[string]outerVariable{}, aliasSets: map[string]string{},
		frame: &frame{function: root, file: root.File, within: root.Scope, scope: &scope{}},
	}
	body, err := root.Body()
	if err == nil {
		for _, parameter := range root.Signature().Templates {
			r.declare(variable{name: parameter.Name, isConst: true}, r.freeTemplate(parameter))
		}
		r.declareFree(root.Signature().Parameters)
		r.execute(body)
		r.runUncalled()
	}
	if !r.hasFuel() {
		err = errors.New("it takes too many steps to follow")
	}
	r.failure = err
	r.finish()
	return &r.outcome
}

func (r *run) freeTemplate(parameter syntax.Parameter) *object {
	o := &object{key: "<" + parameter.Name, text: parameter.Name, kind: source.Fixed, isParameter: true}
	if parameter.Type != nil {
		o.class = integer
	}
	return o
}

// declareFree makes inputs of parameters.
func (r *run) declareFree(parameters []syntax.Parameter) {
	for _, parameter := range parameters {
		o := r.opaque(parameter.Name)
		o.kind, o.isParameter = source.KindOfName(parameter.Name), r.frame.host == nil
		of := r.typeOf(parameter.Type)
		if parameter.Default != nil && parameter.Default.Kind == syntax.Number && of == nil {
			o.class = integer
		}
		if parameter.Type != nil && parameter.Type.IsPointer {
			o.record, _ = r.language().namedType(parameter.Type.Name).(*recordType)
		}
		r.declare(r.variableOf(parameter.Name, parameter.Type), r.convert(o, of))
	}
}
