// Package syntax is the tree that both front ends build and the evaluator walks. It keeps what decides a launch's
// figures, and marks the rest as unread.
package syntax

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/support/precedence"
)

// Kind says what a node is, and so what its kids are.
type Kind uint8

// The kinds of expression.
const (
	Unread        Kind = iota // code that did not parse; the parts of it that did
	Name                      // Text
	Number                    // Text
	String                    // Text, without its quotes
	Unary                     // Text is the operator; operand
	Binary                    // Text is the operator; left, right
	Choice                    // condition, then, otherwise
	Call                      // callee, arguments...
	Keyword                   // Text=value, among arguments or the members of a Tuple
	Spread                    // *value or **value
	Member                    // object.Text
	Scoped                    // scope::Text
	Index                     // object, index
	Instance                  // template, arguments...
	Tuple                     // items...; Text is the bracket of a list, a dict or a direct initializer
	Comprehension             // item, then each clause as an Each without a body
	Lambda                    // Function
	Cast                      // Type; operand
	SizeOf                    // operand
	Assign                    // Text is the operator before the =; target, value
	Chevron                   // kernel, the Tuple in <<<>>>, the Tuple of arguments
)

// The kinds of statement. An expression is one too.
const (
	Block    Kind = iota + Chevron + 1 // statements..., in a scope of their own
	Sequence                           // statements...
	Declare                            // Text, Type; the initial value, if there is one
	If                                 // condition, then, otherwise
	Loop                               // condition, body, step
	Each                               // target, collection, body; in C++, the target's Type
	Switch                             // subject, statements...
	Case                               // its value, or nothing for the default
	Return                             // the value, if there is one
	Break
	Continue
	Stop   // throw, raise
	Assume // condition; then, if only its name makes it a guard, the call
	Try    // body, what handles a failure
	Goto   // Text
	Label  // Text
	Import // Text is the local name; Imported
)

// IsStatement reports whether the kind is one that is never an expression.
func (k Kind) IsStatement() bool { return k >= Block }

// Node is an expression or a statement. It is never changed once built, so goroutines share it.
type Node struct {
	Kind Kind
	Text string
	Kids []*Node
	// At is that of a launch, a call, a name of C++, an operator or a subscript's bracket. Lines is a simple statement's.
	At       diag.Position
	Lines    [2]int
	Type     *Type
	Function *Function
	Imported *Imported
	// IsArrow says that a Member is written with ->.
	IsArrow bool
}

// Type is a type as it is written.
type Type struct {
	Name                                     *Node
	IsConst, IsReference, IsPointer, IsArray bool
	// IsForwarding is for &&, and IsVolatile also for __managed__.
	IsStatic, IsForwarding, IsVolatile bool
	// IsShared is for __shared__.
	IsShared bool
	// Lengths are those of an array that is a variable or a field.
	Lengths []*Node
}

// New returns a node with kids.
func New(kind Kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Kids: kids}
}

// Placed gives a new node a position.
func (n *Node) Placed(at diag.Position) *Node {
	n.At = at
	return n
}

// Unknown returns an unread node without kids.
func Unknown() *Node { return New(Unread, "") }

// Walk visits a node and, where visit returns true, its kids.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// Has reports whether a node of any of some kinds is in the tree.
func (n *Node) Has(kinds ...Kind) bool {
	isFound := false
	n.Walk(func(part *Node) bool {
		isFound = isFound || slices.Contains(kinds, part.Kind)
		return !isFound
	})
	return isFound
}

// LastName returns the name in which an expression ends: c for a::b<1>::c<2>, or for a.c.
func (n *Node) LastName() string {
	switch {
	case n == nil:
	case n.Kind == Name || n.Kind == Scoped || n.Kind == Member:
		return n.Text
	case n.Kind == Instance:
		return n.Kids[0].LastName()
	}
	return ""
}

// String spells an expression much as its source does, with "..." for what is long or unread.
func (n *Node) String() string {
	const mostDepth = 6
	return n.spell(mostDepth)
}

func (n *Node) spell(depth int) string {
	if n == nil || depth == 0 {
		return "..."
	}
	list := func(nodes []*Node) string {
		const mostItems = 6
		var texts []string
		for _, node := range nodes[:min(len(nodes), mostItems)] {
			texts = append(texts, node.spell(depth-1))
		}
		return strings.Join(texts, ", ")
	}
	operand := func(at int) string {
		kid := n.Kids[at]
		level, outer := precedence.Of(kid.Text), precedence.Of(n.Text)
		bindsFirst := n.Kind == Binary && outer > 0 && (level > outer || (level == outer && at == 0))
		if (kid.Kind == Binary && !bindsFirst) || kid.Kind == Choice {
			return "(" + kid.spell(depth-1) + ")"
		}
		return n.Kids[at].spell(depth - 1)
	}
	switch n.Kind {
	case Name, Number:
		return n.Text
	case String:
		return `"` + n.Text + `"`
	case Unary, Spread:
		return n.Text + operand(0)
	case Binary:
		return operand(0) + " " + n.Text + " " + operand(1)
	case Call:
		return operand(0) + "(" + list(n.Kids[1:]) + ")"
	case Keyword:
		return n.Text + "=" + operand(0)
	case Member:
		return operand(0) + "." + n.Text
	case Scoped:
		return operand(0) + "::" + n.Text
	case Index:
		return operand(0) + "[" + list(n.Kids[1:]) + "]"
	case Instance:
		return operand(0) + "<" + list(n.Kids[1:]) + ">"
	case Tuple:
		return "(" + list(n.Kids) + ")"
	case Cast:
		return operand(0)
	case SizeOf:
		return "sizeof(" + list(n.Kids) + ")"
	}
	return "..."
}
