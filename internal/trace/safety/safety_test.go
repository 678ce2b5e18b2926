package safety_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gpucfg/gpucfg/internal/ptx"
	"github.com/gpucfg/gpucfg/internal/trace/args"
	"github.com/gpucfg/gpucfg/internal/trace/safety"
	"github.com/gpucfg/gpucfg/internal/trace/tracetest"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func input(t *testing.T, module *ptx.Module, kernel, arguments string, extent ...int64) safety.Input {
	t.Helper()
	program := tracetest.Program(t, module, kernel)
	return safety.Input{Program: program, Binding: tracetest.Bind(t, program, arguments, extent...), Problem: launch.Problem{Extent: extent}}
}

func summary(r safety.Report) string {
	var parts []string
	for _, c := range r.Constraints {
		parts = append(parts, strings.TrimSuffix(fmt.Sprint(c.Measure, " ", c.Relation, " ", c.Value), " 0"))
	}
	slices.Sort(parts)
	if tile, given := r.Problem.Tile.Get(); given {
		parts = append(parts, fmt.Sprint("tile ", tile))
	}
	if each, given := r.Problem.PerThread.Get(); given {
		parts = append(parts, fmt.Sprint("each ", each))
	}
	if need, given := r.Smem.Get(); given {
		parts = append(parts, fmt.Sprint("smem ", need.PerThread, "t+", need.Fixed))
	}
	if r.Problem.GridStride {
		parts = append(parts, "stride")
	}
	if r.Sharing > 1 {
		parts = append(parts, fmt.Sprint("extent ", r.Problem.Extent))
	}
	return strings.Join(slices.Concat(parts, r.Doubts), ", ")
}

func TestFindings(t *testing.T) {
	module, line, plane := tracetest.Module(t, "shapes/shapes.ptx"), []int64{100000}, []int64{1000, 600}
	for _, c := range []struct {
		kernel, arguments string
		extent            []int64
		want              string
	}{
		{"padded_transpose", "2=1024", []int64{1024, 1024}, "block.x exactly 32, block.y exactly 8, tile 32x32"},
		{"unpadded_transpose", "2=1024", []int64{1024, 1024}, "block.x exactly 32, tile 32x32"},
		{"halo_line", "", line, "threads at-most 512"},
		{"halo_square", "", plane, "block.x at-most 32, block.y at-most 16"},
		{"square_tiles", "", []int64{96, 96}, "block.y equals-x, smem 8t+0"},
		{"unrolled_tree", "", line, "threads exactly 128"},
		{"interleaved_tree", "", line, "threads power-of-two, smem 4t+0"},
		{"careful_tree", "", line, ""},
		{"last_warp_by_hand", "", line, "threads multiple-of 64, threads power-of-two, each 2, smem 4t+0"},
		{"eight_partials", "", line, "threads at-most 256, threads multiple-of 32"},
		{"group_sum", "", line, "threads multiple-of 32"},
		{"pack_signs", "", line, "threads multiple-of 32"},
		{"bin_for_each_thread", "", line, "threads exactly 256"},
		{"table_by_first_threads", "", line, "threads at-least 128"},
		{"four_baked_items", "", line, "threads exactly 192, tile 768"},
		{"baked_square", "", plane, "block.x exactly 32, block.y exactly 4, tile 32x4"},
		{"baked_loop_stride", "", line, "threads exactly 256, stride"},
		{"baked_row_stride", "1=1000", nil, "threads exactly 128"},
		{"thread_for_each_column", "1=300", nil, "threads at-least 300"},
		{"free_tile", "", line, "tile 4096"},
		{"four_at_once", "", line, "each 4"},
		{"three_fields", "", line, ""},
		{"warp_for_each_row", "2=500,1000", []int64{1000}, "threads multiple-of 32, extent [32000]"},
		{"rows_unguarded", "", plane, "block.y divisor-of 600"},
		{"load_unguarded", "", line, "block.x divisor-of 100000"},
		{"clamped_load", "", line, ""},
		{"lower_triangle", "", []int64{1000, 1000}, ""},
		{"one_block", "", []int64{100}, "threads exactly 100, tile 100"},
		{"one_thread", "", line, "block.x exactly 1, tile 1"},
		{"plain_stride", "", line, "stride"},
		{"row_in_y", "", plane, "block.y exactly 1"},
		{"rows_along_y", "2=1024,4096", nil, "block.x at-least 32, block.x multiple-of 32"},
		{"stride_along_x", "", plane, ""},
		{"reverse_in_block", "", line, "smem 4t+0"},
	} {
		report, err := safety.Analyze(t.Context(), input(t, module, c.kernel, c.arguments, c.extent...))
		if got := summary(report); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.kernel, got, err, c.want)
		}
	}
}

func TestOnlyAProofIsCertain(t *testing.T) {
	module := tracetest.Module(t, "sweeps/fragile.ptx")
	for _, c := range []struct {
		kernel, arguments string
		block             int64
		madeUp            bool
		want              string
	}{
		{"reduce_fixed_tile", "", 128, false, "allowed"},
		{"reduce_fixed_tile", "", 72, false, "certain"},
		{"reduce_fixed_tile", "", 512, false, "certain"},
		{"reduce_fixed_tile", "", 512, true, "certain"},
		{"baked_stride", "", 256, true, "doubtful"},
		{"sum_by_shuffle", "", 40, false, "certain"},
		{"baked_stride", "", 256, false, "certain"},
		{"baked_stride", "", 64, false, "certain"},
		{"scale_unguarded", "f32[10000]", 256, false, "certain"},
		{"scale_unguarded", "f32[10240]", 256, false, "doubtful"},
		{"scale_unguarded", "ptr", 256, false, "doubtful"},
		{"scale_unguarded", "ptr", 250, false, "allowed"},
	} {
		in := input(t, module, c.kernel, c.arguments, 10000)
		in.Only = launch.Given(launch.Dim(c.block))
		if c.madeUp {
			in.MadeUp = []args.Choice{{Position: len(in.Program.Params) - 1}}
		}
		report, _ := safety.Analyze(t.Context(), in)
		got := "allowed"
		for _, constraint := range report.Constraints {
			if !constraint.Allows(launch.Dim(c.block)) && got != "certain" {
				got = map[bool]string{true: "certain", false: "doubtful"}[constraint.Certain]
			}
		}
		if got != c.want {
			t.Errorf("%s(%s) with %d threads is %s, want %s", c.kernel, c.arguments, c.block, got, c.want)
		}
	}
}
