package eval

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// The headers of the usual libraries are not scanned, so the effects of their functions are known by name. A function
// that is missing here only makes the evaluator forget more than it must.
var (
	cInterfaces = regexp.MustCompile(`^(?:(?:cuda|cu|cublas|cufft|curand|cusparse|cusolver|cudnn|hip|nccl|nvtx|nvrtc|` +
		`npp[is]?|gl|glut)[A-Z]|MPI_|omp_|__builtin_|make_(?:cu|[a-z]+[1-4]$))`)
	cLibrary = regexp.MustCompile(`^(?:\w*[Pp]rintf|[fs]?scanf|f?puts|f(?:read|write|open|close|flush|seek|gets)|` +
		`(?:m|c|re|aligned_)alloc|posix_memalign|free|mem(?:cpy|move|set|cmp)|str(?:n?(?:cpy|cmp|cat)|len|to[dflu]+)|` +
		`ato[fil]|s?rand|qsort|exit|assert|time|clock|gettimeofday|u?sleep|` +
		`(?:sqrt|cbrt|pow|exp2?|log(?:2|10)?|ceil|floor|l?round|trunc|[fl]?abs|fmod|f?min|f?max|sin|cos|tan)f?)$`)
	// reportingMacros print or test their arguments.
	reportingMacros = regexp.MustCompile(
		`^(?:[A-Z\d]+_)*[DV]?(?:LOG|PRINT|ASSERT|CHECK|EXPECT|WARN|ERROR|DEBUG|TRACE|INFO)[A-Z\d_]*$`)
	// fetchingMacros may write to theirs, whatever else the name says: GET_DEVICE_INFO.
	fetchingMacros = regexp.MustCompile(`(?:^|_)(?:GET|SET|READ|QUERY|PARSE|ASSIGN|CLAMP)(?:_|$)`)
)

func isOfCInterface(name string) bool { return cInterfaces.MatchString(name) }

func isOfStandardLibrary(callee *node) bool {
	scopes := qualifiers(callee)
	return len(scopes) > 0 && slices.Contains([]string{"std", "thrust", "cuda", "at", "c10", "torch"}, scopes[0])
}

// takesReferences lists the functions of the standard library that can change a number which they are given.
func takesReferences(name string) bool {
	return slices.Contains([]string{
		"swap", "exchange", "tie", "ref", "forward_as_tuple", "addressof", "from_chars", "getline", "advance", "invoke",
		"atomic_ref", "reference_wrapper",
	}, name)
}

func effectsOfLibrary(callee *node) callEffects {
	name := callee.LastName()
	switch {
	case callee.Kind == syntax.Member && isQueryOfContainer(name):
		return callEffects{undeclared: copies, isLibrary: true, keepsReceiver: true}
	case callee.Kind == syntax.Member && isChangeOfContainer(name):
		return callEffects{undeclared: copies}
	case callee.Kind == syntax.Member:
	case takesReferences(name):
		return callEffects{undeclared: refers}
	case name == "make_shared", name == "make_unique", name == "getApplyGrid": // Some of their arguments may be outputs.
	case isOfStandardLibrary(callee) || isOfCInterface(name) || cLibrary.MatchString(name):
		isCopy := strings.Contains(source.PlainName(name), "memcpy")
		return callEffects{undeclared: copies, isLibrary: true, keepsReceiver: true, writesFirstOnly: isCopy}
	case reportingMacros.MatchString(name) && !fetchingMacros.MatchString(name):
		return callEffects{undeclared: copies, isLibrary: true}
	}
	return callEffects{undeclared: mayRefer}
}

func isQueryOfContainer(method string) bool {
	return isSize(method) ||
		slices.Contains([]string{"empty", "count", "contains", "capacity", "cbegin", "cend", "c_str", "stride"}, method)
}

func isChangeOfContainer(method string) bool {
	return slices.Contains([]string{
		"at", "find", "resize", "reserve", "assign", "insert", "erase", "push", "push_back", "emplace", "emplace_back",
		"fill", "view", "reshape",
	}, method)
}
