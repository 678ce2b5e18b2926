package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/result"

	"os"
	"path/filepath"
	"testing"
)

func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func scanned(t *testing.T, arguments ...string) (r result.Scan) {
	t.Helper()
	var out bytes.Buffer
	status := Run(append([]string{"scan", "--json"}, arguments...), System{Stdout: &out, Stderr: t.Output()})
	if err := json.Unmarshal(out.Bytes(), &r); err != nil || status > 1 {
		t.Fatalf("status %d, %v: %s", status, err, &out)
	}
	return r
}

func shapeText(sides [3]*string) string {
	var texts []string
	for _, side := range sides {
		texts = append(texts, formulaText(side))
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.Join(texts, " x "), " x 1"), " x 1")
}

func formulaText(formula *string) string {
	if formula == nil {
		return "?"
	}
	return *formula
}

// byLine words what was found as the samples' comments do: <<<grid, block, bytes>>> verdict rules | another branch.
func byLine(r result.Scan) map[string]string {
	lines := map[string]string{}
	for _, s := range r.Sites {
		figures := shapeText(s.Grid) + ", " + shapeText(s.Block) + ", " + formulaText(s.DynamicSmem)
		text := fmt.Sprintf("<<<%s>>> %s", strings.TrimSuffix(figures, ", 0"), s.Verdict)
		for _, f := range s.Findings {
			text += " " + f.Rule
		}
		at := fmt.Sprintf("%s:%d", filepath.Base(s.File), s.Line)
		lines[at] = strings.TrimPrefix(lines[at]+" | "+text, " | ")
	}
	return lines
}

const samples = "../../testdata/source"

func TestScanFindsWhatTheSamplesWant(t *testing.T) {
	want := map[string]string{}
	files, _ := filepath.Glob(samples + "/*.*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if _, wanted, has := strings.Cut(line, " want "); has {
				wanted, _, _ = strings.Cut(wanted, "#")
				want[fmt.Sprintf("%s:%d", filepath.Base(file), i+1)] = strings.TrimSpace(wanted)
			}
		}
	}
	got := byLine(scanned(t, samples))
	places := slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	slices.Sort(places)
	for _, at := range slices.Compact(places) {
		if got[at] != want[at] {
			t.Errorf("%s: got %q, want %q", at, got[at], want[at])
		}
	}
}

func TestScanLinksACallToTheSourceOfItsHeader(t *testing.T) {
	got := byLine(scanned(t, folderOf(t, map[string]string{
		"kernels/mask.h":   "void mask(int n, int threads);",
		"kernels/mask.cu":  "void mask(int n, int threads) { k<<<n, threads>>>(); }",
		"models/other.cu":  "void mask(int threads, int n) { k<<<n, threads>>>(); }",
		"models/caller.cc": "#include \"kernels/mask.h\"\nvoid f() { mask(5000, 64); }",
	})))
	if want := "<<<n, threads>>> unknown"; got["other.cu:1"] != want {
		t.Errorf("the function of the same name is %q, want %q", got["other.cu:1"], want)
	}
}

func TestScanSeesAnOptInOfAnotherModule(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"kernels.py": "import cupy\nk = cupy.RawKernel('', 'k')\nk.max_dynamic_shared_size_bytes = 65536\n",
		"use.py":     "import cupy\nfrom kernels import k\nk((5,), (64,), (), shared_mem=65536)\n",
	})
	for _, path := range []string{folder, filepath.Join(folder, "use.py")} {
		const want = "<<<5, 64, 65536>>> unknown not-followed"
		if got := byLine(scanned(t, path))["use.py:3"]; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestScanSeesAGlobalThatAnotherFileWrites(t *testing.T) {
	const kernel = "from numba import cuda\n@cuda.jit\ndef k(): pass\n"
	got := byLine(scanned(t, folderOf(t, map[string]string{
		"launch.cu":   "int threads = 2048, own = 64;\nvoid f() { k<<<own, threads>>>(); }",
		"shared.h":    "extern int threads;",
		"main.cpp":    "#include \"shared.h\"\nint own;\nint main() { threads = 64, own = 1; }",
		"settings.py": "THREADS = 2048\nBLOCKS = 64\n",
		"launch.py":   kernel + "import settings\ndef f(): k[settings.BLOCKS, settings.THREADS]()\n",
		"main.py":     "import settings\nsettings.THREADS = BLOCKS = 64\n",
	})))
	want := map[string]string{"launch.cu:2": "<<<64, threads>>> unknown", "launch.py:5": "<<<64, THREADS>>> unknown"}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScanRefusesOnlyForAttributesThatAreRead(t *testing.T) {
	var refused []string
	for _, s := range scanned(t, samples+"/attributes.cu", "--gpu", "h100-sxm").Sites {
		if s.Verdict == "refused" {
			refused = append(refused, fmt.Sprint(s.Line, " ", s.Findings[0].Rule))
		}
	}
	want := []string{"16 cluster-grid", "22 cluster-grid", "36 cluster-grid", "46 cluster-grid", "54 cooperative-size"}
	if !slices.Equal(refused, want) {
		t.Errorf("got %q, want %q", refused, want)
	}
}

func TestScanOfOneFileKnowsTheWrappersOfItsHeaders(t *testing.T) {
	all := byLine(scanned(t, samples))
	maps.DeleteFunc(all, func(at, _ string) bool { return !strings.HasPrefix(at, "forms.cu") })
	if alone := byLine(scanned(t, samples+"/forms.cu")); !maps.Equal(alone, all) {
		t.Errorf("alone it has %v, and with its folder %v", alone, all)
	}
}

func TestScanSkipsWhatIsPastItsLimits(t *testing.T) {
	const launch = "void f() { k<<<1, 64>>>(); }\n"
	bomb := "#define A0 1 +\n"
	for i := range 40 {
		bomb += fmt.Sprintf("#define A%d A%d A%d\n", i+1, i, i)
	}
	for name, text := range map[string]string{
		"unbalanced.cu": launch + "void g() { if (x) {",
		"nested.cu":     launch + strings.Repeat("(", 5000) + strings.Repeat(")", 5000),
		"huge.cu":       launch + strings.Repeat("int x;\n", 700_000),
		"macros.cu":     bomb + "void f() { k<<<A40 1, 64>>>(); }",
		"unbalanced.py": "import triton\nk[(1,)](x\n",
	} {
		r := scanned(t, folderOf(t, map[string]string{name: text, "fine.cu": launch}))
		if r.Verdict != "unknown" || byLine(r)["fine.cu:1"] != "<<<1, 64>>> ok" {
			t.Errorf("%s: the scan is %s, with %v and %v skipped", name, r.Verdict, byLine(r), r.Skipped)
		}
	}
}

// FuzzScan sends any text through both parsers and the evaluator.
func FuzzScan(f *testing.F) {
	files, _ := filepath.Glob(samples + "/*.*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		const prelude = "import triton, cupy\nfrom numba import cuda\n@triton.jit\ndef plain(x): pass\n"
		folder := folderOf(t, map[string]string{"a.cu": text, "a.py": prelude + text})
		var out bytes.Buffer
		status := Run([]string{"scan", "--gpu", "t4", "--enable", "index-overflow,empty-grid", "--fix", folder}, System{Stdout: &out, Stderr: &out})
		if status > 2 || strings.Contains(out.String(), "(runtime") {
			t.Errorf("status %d: %s", status, &out)
		}
	})
}
