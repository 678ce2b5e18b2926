package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

func manyLaunches(count int) string {
	kinds := []string{
		"vars: {dim: %d, tokens: 0..131072, heads: [8, 32]}, when: tokens > 0, grid: [cdiv(dim, 256), tokens * heads], block: 256, assert: tokens * dim < 2^31",
		"vars: {s: 1..1G+%d}, n: s, grid: cdiv(s, 256), block: 256, regs: 40, index_type: int32",
		"vars: {w: 1..%d, h: 1..60000}, n: [w, h], grid: [cdiv(w, 32), cdiv(h, 8)], block: 32x8",
		"vars: {c: 1..%d, rows: 1..1M}, grid: rows, block: min(1024, max(32, next_pow2(c))), dynamic_smem: 20 * c, max_dynamic_smem: 20 * c",
	}
	text := []string{
		"gpu: [t4, v100-sxm2-32gb, a100-sxm4-80gb, a10, l4, rtx-3090, rtx-4090, h100-sxm, h200, b200]\nlaunches:",
	}
	for i := range count {
		text = append(text, fmt.Sprintf("- {"+kinds[i%len(kinds)]+"}", 1024+4*(i%1000)))
	}
	return strings.Join(text, "\n")
}

// BenchmarkCheck times a whole run on 10 GPUs. Over a quarter of the launches fail.
func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		file := manyLaunches(count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if status := Run([]string{"check", "-"}, System{Stdin: strings.NewReader(file), Stdout: io.Discard, Stderr: b.Output()}); status != 1 {
					b.Fatalf("status %d", status)
				}
			}
		})
	}
}
