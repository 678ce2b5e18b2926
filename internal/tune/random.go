package tune

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/gpucfg/gpucfg/internal/trace/alu"
	"github.com/gpucfg/gpucfg/internal/trace/args"
)

// randomElements gives floats from 0 to 1, and integers below the buffer's bound.
type randomElements struct {
	args.Buffer
	source *rand.PCG
}

func (r *randomElements) Read(into []byte) (int, error) {
	const usualBound, fractionBits = 256, 24
	size, isFloat := int(r.ElementBytes()), r.IsFloat()
	var element [8]byte
	for at := 0; at < len(into); at += size {
		bits := r.source.Uint64()
		fraction := float32(bits>>(64-fractionBits)) / (1 << fractionBits)
		switch {
		case isFloat && size == wordBytes:
			le.PutUint32(into[at:], math.Float32bits(fraction))
			continue
		case isFloat:
			bits = alu.FloatBits(r.Type, float64(fraction))
		default:
			bits %= cmp.Or(r.Below, usualBound)
		}
		le.PutUint64(element[:], bits)
		copy(into[at:at+size], element[:])
	}
	return len(into), nil
}
