package tune

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/gpucfg/gpucfg/internal/cuda"
	"github.com/gpucfg/gpucfg/internal/trace/alu"
	"github.com/gpucfg/gpucfg/internal/trace/args"
)

const (
	guardBytes = 256 << 10
	// guardValue is an ordinary number in every type, so that arithmetic on a guard changes it.
	guardValue = 0x3c
	chunkBytes = 8 << 20
	wordBytes  = 4
)

var le = binary.LittleEndian

// buffer is an argument's memory, between two guard zones.
type buffer struct {
	args.Buffer
	gpu cuda.Context
	// live is what the kernel gets, and first what it starts from. expected is
	// what the first shape left in it, or 0 if that wrote nothing.
	live, first, expected cuda.Address
	// isUnsteady says that two runs of the first shape disagree on it.
	isUnsteady bool
}

func (w *worker) makeArguments() error {
	params := bytes.Clone(w.Binding.Params)
	for seed, described := range w.Binding.Buffers {
		b := &buffer{Buffer: described, gpu: w.gpu}
		err := b.allocate(&b.live, &b.first)
		if err == nil {
			err = b.upload(uint64(seed))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", b.name(), err)
		}
		le.PutUint64(params[b.Offset:], b.live)
		w.buffers = append(w.buffers, b)
	}
	for _, span := range w.Binding.Spans {
		w.call.Params = append(w.call.Params, params[span[0]:span[1]])
	}
	return nil
}

func (b *buffer) name() string { return fmt.Sprintf("argument %d", b.Position) }

func (b *buffer) allocate(copies ...*cuda.Address) error {
	for _, at := range copies {
		start, err := b.gpu.Allocate(b.Bytes + 2*guardBytes)
		if err != nil {
			return err
		}
		*at = start + guardBytes
	}
	return nil
}

func (b *buffer) copyWithGuards(to, from cuda.Address) error {
	return b.gpu.Copy(to-guardBytes, from-guardBytes, b.Bytes+2*guardBytes)
}

func (b *buffer) restore() error { return b.copyWithGuards(b.live, b.first) }

func (b *buffer) upload(seed uint64) error {
	var content io.Reader = &randomElements{b.Buffer, rand.NewPCG(seed, seed)}
	if b.File != "" {
		file, err := os.Open(b.File)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		content = io.NewSectionReader(file, b.FileOffset, b.Bytes)
	}
	err := b.gpu.Fill(b.first-guardBytes, guardValue, b.Bytes+2*guardBytes)
	chunk := make([]byte, min(chunkBytes, b.Bytes))
	for at := int64(0); at < b.Bytes && err == nil; at += chunkBytes {
		chunk = chunk[:min(chunkBytes, b.Bytes-at)]
		if _, err = io.ReadFull(content, chunk); err == nil {
			err = b.gpu.Upload(b.first+cuda.Address(at), chunk)
		}
	}
	return err
}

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

// overrun says where the last launch wrote outside the buffer, or is empty.
func (b *buffer) overrun() (string, error) {
	guards := make([]byte, 2*guardBytes)
	before, after := guards[:guardBytes], guards[guardBytes:]
	if err := cmp.Or(b.gpu.Download(before, b.live-guardBytes), b.gpu.Download(after, b.live+cuda.Address(b.Bytes))); err != nil {
		return "", err
	}
	slices.Reverse(before)
	for i, guard := range [][]byte{after, before} {
		if reach := int64(len(bytes.TrimRight(guard, string(rune(guardValue))))); reach > 0 {
			return fmt.Sprintf(
				"it wrote up to %d elements %s %s",
				(reach-1)/b.ElementBytes()+1,
				[...]string{"past the end of", "before"}[i],
				b.name(),
			), nil
		}
	}
	return "", nil
}

func (b *buffer) differsFrom(other cuda.Address) (bool, error) {
	return b.gpu.Differ(b.live, other, (b.Bytes+wordBytes-1)/wordBytes)
}

// eachChunk downloads two copies of the buffer side by side.
func (b *buffer) eachChunk(one, other cuda.Address, visit func(firstElement int64, one, other []byte)) error {
	left, right := make([]byte, min(chunkBytes, b.Bytes)), make([]byte, min(chunkBytes, b.Bytes))
	for at := int64(0); at < b.Bytes; at += chunkBytes {
		size := min(chunkBytes, b.Bytes-at)
		if err := cmp.Or(b.gpu.Download(left[:size], one+cuda.Address(at)), b.gpu.Download(right[:size], other+cuda.Address(at))); err != nil {
			return err
		}
		visit(at/b.ElementBytes(), left[:size], right[:size])
	}
	return nil
}
