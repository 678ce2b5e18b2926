package syntax

import (
	"strings"

	"github.com/gpucfg/gpucfg/internal/diag"
)

// File is what a source file declares. Bodies and values are parsed when they are first asked for.
type File struct {
	Path     string
	IsPython bool
	// Declared has everything outside functions, by its last name.
	Declared  map[string][]*Declaration
	Functions []*Function
	// Includes are the headers, or the modules whose every name is imported.
	Includes []string
	// Chevrons are the places of <<< outside macros, so that none is lost in code that cannot be read.
	Chevrons []diag.Position
	Remarks  []Remark
}

// Declare adds a declaration.
func (f *File) Declare(d *Declaration) {
	d.File = f
	if f.Declared == nil {
		f.Declared = map[string][]*Declaration{}
	}
	f.Declared[d.Name] = append(f.Declared[d.Name], d)
	if d.Function != nil {
		f.Functions = append(f.Functions, d.Function)
	}
}

// Declaration is a variable, a constant, an alias, a function, a record or an import.
type Declaration struct {
	Name string
	// Scope is the namespaces and records around it, and Owner the innermost record, if that is where it stands.
	Scope []string
	Owner *Record
	File  *File
	// Variable returns a Declare node. An alias has no Type.
	Variable func() *Node
	// IsChanged is nil for a constant. It reports whether a variable may change in ways that no one function shows: in
	// C++ it is volatile or has its address taken, and in Python it is declared global.
	IsChanged func() bool
	// IsExtern says that it is defined in another file.
	IsExtern bool
	Function *Function
	Record   *Record
	Imported *Imported
	// Prototype is nil except for a function whose body stands elsewhere.
	Prototype func() *Signature
}

// Imported is a module, or a name in one. The module starts with a dot for each level of a relative import.
type Imported struct{ Module, Name string }

// Record is a struct or a class.
type Record struct {
	Name      string
	Templates func() []Parameter
	// Members are in the order written.
	Members []*Declaration
	IsUnion bool
	// HasOpenLayout says that more than its fields decides its size: a base, a bit field, an attribute or a macro.
	HasOpenLayout bool
}

// Function is a function, a lambda, the body of a macro or the top of a Python module.
type Function struct {
	Name  string
	Scope []string
	File  *File
	// Tokens are those of its body, with macros as they are written.
	Tokens []Token
	// IsLocal says that no other file can call it.
	IsKernel, IsLocal bool
	// IsGenerating says that it is only a line that makes other functions, as the use of a macro may.
	IsGenerating bool
	// IsExpanded is nil except for a macro. It reports whether any code that was parsed so far uses it.
	IsExpanded func() bool
	// Captures has a Declare for each name in a lambda's brackets, and CopiesTheRest says that they hold a bare =.
	Captures      []*Node
	CopiesTheRest bool
	Signature     func() *Signature
	// Body fails past a limit of size or nesting.
	Body func() (*Node, error)
}

// Signature is what stands before a function's body.
type Signature struct {
	Templates, Parameters []Parameter
	Result                *Type
	// Decorators has Python's, or the calls of __launch_bounds__ and __cluster_dims__.
	Decorators []*Node
	// IsConst is true of a method that does not change its object.
	IsConst bool
}

// Parameter is one of a function or a template. Type and Default may be nil.
type Parameter struct {
	Name    string
	Type    *Type
	Default *Node
	// IsRest says that it takes all further arguments.
	IsRest bool
}

// Mentions reports whether the body has a token that wanted accepts.
func (f *Function) Mentions(wanted func(text string) bool) bool {
	for i := range f.Tokens {
		if f.Tokens[i].Kind != Quoted && wanted(f.Tokens[i].Text) {
			return true
		}
	}
	return false
}

// Remark is a "gpucfg:" comment, which declares a range or waives a rule.
type Remark struct {
	Text string
	At   diag.Position
	// About is the line of code that it is on, or else the next.
	About int
	// Until is the last line of the function that it stands in, or 0.
	Until int
}

// remarkIn returns the text after "gpucfg:" in a comment, and whether there is any.
func remarkIn(comment string) (string, bool) {
	before, text, isRemark := strings.Cut(comment, "gpucfg:")
	isFirst := strings.Trim(before, "#/*! \t") == ""
	followsOtherTool := strings.HasSuffix(strings.TrimSpace(before), "#") // as in "# noqa # gpucfg: ..."
	if !isRemark || (!isFirst && !followsOtherTool) {
		return "", false
	}
	return strings.TrimSpace(strings.TrimSuffix(text, "*/")), true
}
