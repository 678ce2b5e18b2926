package result

import (
	"math"
	"slices"
	"strconv"

	"github.com/gpucfg/gpucfg/pkg/launch"
)

// IfGiven turns "not given" into JSON's null.
func IfGiven[T any](optional launch.Optional[T]) *T {
	if value, given := optional.Get(); given {
		return &value
	}
	return nil
}

// UnlessZero turns a figure for which zero means "not known" into JSON's null.
func UnlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Significant keeps five digits of an estimate, so that output is the same on
// every processor and claims no more than it knows.
func Significant(x float64) float64 { return WithDigits(x, 5) }

// WithDigits rounds to a number of significant digits.
func WithDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // every formatted float parses
	return rounded
}

// AreCounts reports whether figures that were read back could be those of a launch or a kernel.
func AreCounts(figures ...int64) bool {
	return !slices.ContainsFunc(figures, func(figure int64) bool { return figure < 0 || figure > math.MaxUint32 })
}
