package cli

import (
	"cmp"
	"io"
	"os"
	"testing"
)

// BenchmarkKernels lists the library in $LIBRARY, or a small one.
func BenchmarkKernels(b *testing.B) {
	library := cmp.Or(os.Getenv("LIBRARY"), "../../testdata/builds/libbuilds.so")
	b.ReportAllocs()
	for b.Loop() {
		if status := Run([]string{"kernels", library}, System{Stdout: io.Discard, Stderr: os.Stderr}); status != 0 {
			b.Fatalf("status %d", status)
		}
	}
}
