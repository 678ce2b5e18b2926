package cli

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// repaired returns the code after --fix, and fails if the scan had nothing to say of it.
func repaired(t *testing.T, name, code string) string {
	t.Helper()
	folder := folderOf(t, map[string]string{name: code})
	r := scanned(t, folder, "--enable", "index-overflow,empty-grid", "--fix")
	if len(r.Sites) == 0 || len(r.Sites[0].Findings) == 0 {
		t.Errorf("nothing was found in\n%s", code)
	}
	after, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(after)
}

func checkRepair(t *testing.T, name, code, want string) {
	t.Helper()
	if got := repaired(t, name, code); (want == "" && got != code) || !strings.Contains(got, want) {
		t.Errorf("want %q, or no edit if that is empty, but got\n%s", want, got)
	}
}

func TestWideningKeepsTheMeaningOfAKernel(t *testing.T) {
	const launch = "\nvoid f(float* x, int rows, int cols, int dx) { if (rows > 0) k<<<rows, 256>>>(x, cols, dx, cols); }\n"
	for body, want := range map[string]string{
		"int at = blockIdx.x * cols; x[at + threadIdx.x] = 0;":                           "long long at = (long long)blockIdx.x * cols;",
		"int at = blockIdx.x * cols + dx; if (at >= 0) x[at] = 0;":                       "long long at = (long long)blockIdx.x * cols + dx;",
		"int at = blockIdx.x * cols; int i = threadIdx.x + dx + at; x[i]++;":             "",
		"int at = blockIdx.x * cols + dx; if (at < width) x[at] = 0;":                    "",
		"int at = blockIdx.x * cols + dx; x[at] = x[at % width];":                        "",
		"int at = blockIdx.x * cols; x[at] = x[(at * 2654435761u) >> 22];":               "",
		"int at = static_cast<int>(blockIdx.x) * cols; x[at] = 0;":                       "(blockIdx.x) * (long long)cols;",
		"int at = blockIdx.x * cols; x[at] = x[at + -width];":                            "",
		"int at = blockIdx.x * cols; x[at] = x[at + (dx ? width : -1)];":                 "",
		"int at = blockIdx.x * cols; x[at] = 0; at = remap[dx]; if (at >= 0) x[at] = 1;": "",
		"int at = blockIdx.x * cols; x[at] = x[at * PRIME % dx];":                        "",
		"unsigned at = blockIdx.x * cols, h = 7; h ^= dx; x[at] = h;":                    "",
		"int at = blockIdx.x * cols, *p = &dx; x[at] = *p;":                              "",
		"int at = blockIdx.x * cols; int& same = at; x[at] = same;":                      "",
		"int at = blockIdx.x * cols; auto end = at + 8; x[at] = min(end, dx);":           "",
		"int at = blockIdx.x * cols; int pair[2]{at, 1}; x[at] = pair[0];":               "",
		"int at = blockIdx.x * cols; x[at] = 0; SHOW;":                                   "",
		"int at = blockIdx.x * cols; x[at] = 0;\n#ifdef USE_ROCM\nshow(at);\n#endif\n":   "",
	} {
		kernel := "#define SHOW printf(\"%d\", at)\n__global__ void k(float* x, int cols, int dx, unsigned width) { " + body + " }"
		checkRepair(t, "k.cu", kernel+launch, want)
	}
}

func TestWideningKeepsTheTypesOfTriton(t *testing.T) {
	const head = "import triton\nimport triton.language as tl\n" +
		"@triton.jit\ndef k(x, cols, flag):\n    'Doc.'\n    at = tl.program_id(0) * cols\n    "
	const launch = "\ndef f(x, rows, cols, flag):\n    k[(rows,)](x, cols, flag)\n"
	for body, want := range map[string]string{
		"x += at\n    for i in range(0, cols, 64): tl.store(x + (i + tl.arange(0, 64)), 0)": "tl.program_id(0).to(tl.int64) * cols",
		"x += at; tl.store(x, 0)":                                "at = tl.program_id(0).to(tl.int64) * cols",
		"tl.store(x + at, at.to(tl.float32, bitcast=True))":      "",
		"tl.store(x + at, flag.load([at, 0]))":                   "",
		"tl.store(x + at, 0); flag += at; tl.store(x + flag, 0)": "",
		"tl.store(x + at, tl.load(x + (at if flag else cols)))":  "",
	} {
		checkRepair(t, "k.py", head+body+launch, want)
	}
}

func TestRepairsOfTheHostSkipNoWork(t *testing.T) {
	const kernel = "__global__ void k(float* x, int n) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) x[i] = 0; }\n" +
		"template <class T> __global__ void deduced(T a, T b) {}\n"
	for body, want := range map[string]string{
		"k<<<(n + 255) / 256, 256>>>(x, n);":                                                           "if (n > 0) k<<<",
		"int blocks = (n + 255) / 256; n %= 256; k<<<blocks, 256>>>(x, n);":                            "if (blocks > 0) k<<<",
		"dim3 grid((n + 255) / 256, m); k<<<grid, 256>>>(x, n);":                                       "if (grid.x > 0 && grid.y > 0) k<<<",
		"k<<<(n - m + 256) / 256, 256>>>(x, n - m + 1);":                                               "if ((n - m + 256) / 256 > 0) k<<<",
		"if (m)\n#ifdef A\nother();\n#else\nk<<<(n + 255) / 256, 256>>>(x, n);\n#endif\nelse other();": "",
		"k<<<(n + 255) / 256, 256>>>(x++, n);":                                                         "",
		"k<<<(n + 255) / 256, 256>>>(next(), n);":                                                      "",
		"k<<<(n + 255) / 256, 256>>>(x, n), done();":                                                   "",
		"if (n < 256) return; reserve(n / 256); k<<<n / 256, 256>>>(x, n);":                            "",
		"if (n < 1 || m < 1) return; int all = n * m; deduced<<<(all + 255) / 256, 256>>>(all, n);":    "",
	} {
		checkRepair(t, "k.cu", kernel+"void f(float* x, const int m, int n) { "+body+" }\n", want)
	}
}

func TestScanReadsEachUnitOfEmbeddedCUDAAlone(t *testing.T) {
	got := byLine(scanned(t, folderOf(t, map[string]string{
		"strings.py": `def f():
    """Never write k<<<1, 2048>>>(x)."""
large = "const int N = 4096; void f() { puts(\"(\"); k<<<N, 128>>>(); }"
small = "const int N = 128; void g() { k<<<1, N>>>(); }"
`,
		"cells.ipynb": `{"cells": [
{"cell_type": "code", "source": [
"#@title First\n",
"%%cuda\n",
"void f() { k<<<1, 2048>>>(); }"]},
{"cell_type": "code", "source": "exercise(("},
{"cell_type": "code", "source": [
"import numba\n",
"%timeit -n 10 k[1, 4096](x)"]}]}`,
	})))
	want := map[string]string{
		"strings.py:3": "<<<4096, 128>>> ok", "strings.py:4": "<<<1, 128>>> ok",
		"cells.ipynb:5": "<<<1, 2048>>> refused block-size", "cells.ipynb:9": "<<<1, 4096>>> refused block-size",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
