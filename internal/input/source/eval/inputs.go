package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/input/source"
)

// mostCount is above the elements that any GPU holds, and leaves room to multiply.
const mostCount = 1 << 40

type input struct {
	source.Input
	isParameter bool
	// isOfHost is the answer of the method of that name, for the reading isOfHostAt.
	isOfHost   bool
	isOfHostAt *reading
}

// newKey returns a key that no value has yet.
func (r *run) newKey() string {
	r.made++
	return "#" + strconv.Itoa(r.made)
}

// opaque returns a new unknown value.
func (r *run) opaque(text string) *object {
	return &object{key: r.newKey(), text: text, kind: source.Opaque}
}

// keyOf returns a short text that only equal values share.
func (r *run) keyOf(v value) string {
	const longest = 60
	var key string
	switch v := v.(type) {
	case *object:
		key = v.key
	case text:
		key = strconv.Quote(string(v))
	case none:
		key = "none"
	case module:
		key = v.name
	case *either:
		key = v.asWhole.key
	case builtInType:
		key = strconv.FormatInt(v.bytes, 10)
	case number:
		if v.over == nil {
			key = v.of.String()
		}
	}
	switch {
	case key == "":
		return r.newKey()
	case len(key) <= longest:
		return key
	case r.shortKeys[key] == "":
		r.shortKeys[key] = r.newKey()
	}
	return r.shortKeys[key]
}

// variable returns the input for an object, as a formula.
func (r *run) variable(o *object) expr {
	if r.inputs[o.key] == nil {
		in := &input{Input: source.Input{Text: o.text, Kind: o.kind, High: mostCount}, isParameter: o.isParameter}
		if o.typed.isKnown() && o.typed.bits <= cInt.bits {
			in.High = math.MaxInt32
		}
		isOfTensor := !o.typed.isKnown() && o.kind == source.Count && strings.HasSuffix(o.text, ")")
		in.IsWide = o.typed.bits > cInt.bits || !r.traits().isTyped || isOfTensor
		if low, high, isKnown := hardwareRange(o.text); isKnown {
			in.Kind, in.Low, in.High, in.IsBounded = source.Fixed, low, high, true
		}
		r.inputs[o.key] = in
	}
	return formula.Name(o.key)
}

// flag returns an input that is 0 or 1, for a condition that cannot be evaluated.
func (r *run) flag(key, text string) expr {
	if r.inputs[key] == nil {
		r.inputs[key] = &input{Input: source.Input{Text: text, Kind: source.Opaque, High: 1, IsBounded: true}}
	}
	return formula.Name(key)
}

func (r *run) newFlag(text string) expr { return r.flag(r.newKey(), text) }

// oneOf returns a compile-time input that takes one of some values.
func (r *run) oneOf(name string, values []value) value {
	o := r.opaque(name)
	o.kind = source.Fixed
	var list []int64
	for _, v := range values {
		leaves, areKnown := leavesOf(r.integer(v).of)
		if !areKnown {
			return o
		}
		list = append(list, leaves...)
	}
	list = slices.Compact(slices.Sorted(slices.Values(list)))
	switch len(list) {
	case 0:
		return o
	case 1:
		return constant(list[0])
	}
	r.inputs[o.key] = &input{Input: source.Input{
		Text: name, Kind: source.Fixed, Low: list[0], High: list[len(list)-1], List: list, IsBounded: true,
	}}
	return whole(formula.Name(o.key))
}

// leavesOf returns the constants among which a formula chooses.
func leavesOf(e expr) ([]int64, bool) {
	if spelling, operands := e.Parts(); spelling == "?" {
		then, isThenKnown := leavesOf(operands[1])
		otherwise, isOtherwiseKnown := leavesOf(operands[2])
		return append(then, otherwise...), isThenKnown && isOtherwiseKnown
	}
	v, isKnown := e.Small()
	return []int64{v}, isKnown
}

// noteName records that a variable holds an input, so that formulas can use the name.
func (r *run) noteName(v value, name string) {
	var key string
	switch v := v.(type) {
	case *object:
		key = v.key
	case number:
		key = v.of.Variable()
	}
	if key != "" && r.frame.helpers == 0 && !slices.Contains(r.inputNames[key], name) {
		r.inputNames[key] = append(r.inputNames[key], name)
	}
}

func hasAny(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// hardwareRange knows the fields of cudaDeviceProp, and the built-in variables of device code.
func hardwareRange(text string) (low, high int64, isKnown bool) {
	const mostSMs, mostThreads, mostSide = 1024, 1024, 65535
	last := source.PlainName(text[strings.LastIndexAny(text, ".>")+1:])
	switch {
	case last == "multiprocessorcount":
		return 1, mostSMs, true
	case last == "maxthreadsperblock", last == "maxthreadsdim[0]", last == "maxthreadsdim[1]":
		return mostThreads, mostThreads, strings.ContainsAny(text, ".>")
	case last == "maxthreadspermultiprocessor":
		return mostThreads, 2 * mostThreads, true
	case last == "maxgridsize[0]":
		return math.MaxInt32, math.MaxInt32, true
	case last == "maxgridsize[1]", last == "maxgridsize[2]":
		return mostSide, mostSide, true
	case text == "C10_WARP_SIZE", strings.HasSuffix(text, "warpSize"), last == "warpsize" && strings.ContainsAny(text, ".>"):
		return 32, 32, true
	case strings.Contains(last, "getwarpsize"):
		return 32, 32, true
	case text == "blockDim.x":
		return 1, mostThreads, true
	case text == "gridDim.x":
		return 1, math.MaxInt32, true
	}
	return 0, 0, false
}

// looksConstant is true of names such as BLOCK_SIZE and kThreads.
func looksConstant(name string) bool {
	if len(name) <= 2 {
		return false
	}
	hasKPrefix := name[0] == 'k' && name[1] >= 'A' && name[1] <= 'Z'
	return hasKPrefix || name == strings.ToUpper(name)
}
