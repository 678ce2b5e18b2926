package eval

import "github.com/gpucfg/gpucfg/internal/input/source/syntax"

// language is the part of a run that one language has for itself. Its files are named for it.
type language interface {
	// ownExpression and ownStatement run the nodes that are not common to all. They report whether n is one.
	ownExpression(n *node) (_ located, isOwn bool)
	ownStatement(n *node) (isOwn bool)
	// nonLocal resolves a name that is no variable of the run.
	nonLocal(n *node) value
	// namedType returns a builtInType, a *recordType or nil.
	namedType(name *node) value
	assignName(name *node, v value)

	// compute applies a binary operator, and inverted - or ~. A result that is undefined has no formula.
	compute(operator string, a, b number) number
	inverted(operator string, n number) number
	// inCommonType converts the operands of min, max or ?: to the type of the result.
	inCommonType(operands []value) ([]value, intType)

	// launches reports whether a call is a launch, or sets one up, and records it.
	launches(c *invocation) bool
	// builtIn and builtInMethod compute the calls of the usual libraries. They return nil for any other.
	builtIn(name string, c *invocation) value
	builtInMethod(c *invocation) value
	// bindReceiver gives a method its object, and returns the parameters that are left for the arguments.
	bindReceiver(this *object, c *invocation, parameters []syntax.Parameter) []syntax.Parameter
	// passLambda handles one that is handed to unknown code.
	passLambda(c *callable, kept retention)
}

// traits are the properties of a language on which the common mechanisms depend.
type traits struct {
	// isTyped says that a value converts to the declared type of what holds it, and that types choose among overloads.
	isTyped bool
	// hasPointers says that any name may be a pointer or a reference, and hasMacros that any call may be a macro's.
	hasPointers, hasMacros bool
	// hasBlocks says that a variable ends with its block.
	hasBlocks bool
	// sharesObjects says that a list, a dict or an object stays one under all the names that it is given.
	sharesObjects bool
	// hasSequences says that tuples are values, never braces around a number, and that they count from their end too.
	hasSequences bool
	// hasProperties says that members which are computed need no call, so that a call may give anything.
	hasProperties bool
}

var (
	cppTraits    = traits{isTyped: true, hasPointers: true, hasMacros: true, hasBlocks: true}
	pythonTraits = traits{sharesObjects: true, hasSequences: true, hasProperties: true}
)

func traitsOf(file *syntax.File) *traits {
	if file.IsPython {
		return &pythonTraits
	}
	return &cppTraits
}

func (r *run) traits() *traits { return traitsOf(r.frame.file) }

func (r *run) language() language {
	switch isPython := r.frame.file.IsPython; {
	case isPython && r.kernel != nil:
		return triton{python{r}}
	case isPython:
		return python{r}
	case r.kernel != nil:
		return device{cpp{r}}
	}
	return cpp{r}
}
