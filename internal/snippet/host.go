package snippet

import (
	"fmt"
	"strings"

	"github.com/gpucfg/gpucfg/pkg/launch"
)

func (s Source) cudaLaunch() []string {
	var lines []string
	if most, optedIn := s.MaxDynamicSmem.Get(); optedIn {
		lines = append(lines, fmt.Sprintf("cudaFuncSetAttribute(%s,", s.name()),
			fmt.Sprintf("    cudaFuncAttributeMaxDynamicSharedMemorySize, %d);", most))
	}
	if s.Launch.NonPortableCluster {
		lines = append(
			lines,
			fmt.Sprintf("cudaFuncSetAttribute(%s,", s.name()),
			"    cudaFuncAttributeNonPortableClusterSizeAllowed, 1);",
		)
	}
	lines = append(lines,
		fmt.Sprintf("dim3 block(%s);", strings.Join(sides(s.Launch.Block), ", ")),
		fmt.Sprintf("dim3 grid(%s);", strings.Join(s.gridSides("/"), ", ")))
	if len(lines) == 2 && len(lines[0]+lines[1]) < 72 {
		lines = []string{strings.TrimSuffix(lines[0], ";") + "," + strings.TrimPrefix(lines[1], "dim3")}
	}
	if cluster, clustered := s.Launch.Cluster.Get(); clustered {
		lines = append(
			lines,
			fmt.Sprintf("// Declare the kernel with __cluster_dims__(%d, %d, %d).", cluster.X, cluster.Y, cluster.Z),
		)
	}
	switch smem := s.Launch.DynamicSmem; {
	case s.Launch.Cooperative:
		return append(lines, fmt.Sprintf("cudaLaunchCooperativeKernel((void*)%s, grid, block, args, %d);", s.name(), smem))
	case smem > 0:
		return append(lines, fmt.Sprintf("%s<<<grid, block, %d>>>(...);", s.name(), smem))
	default:
		return append(lines, s.name()+"<<<grid, block>>>(...);")
	}
}

func (s Source) pythonShapes() []string {
	lines := []string{"block = " + tuple(sides(s.Launch.Block)), "grid = " + tuple(s.gridSides("//"))}
	if cluster, clustered := s.Launch.Cluster.Get(); clustered && cluster != launch.Dim() {
		lines = append(lines, fmt.Sprintf("# The kernel must declare clusters of %s blocks.", cluster))
	}
	return lines
}

func (s Source) numbaLaunch() []string {
	lines := s.pythonShapes()
	if most, optedIn := s.MaxDynamicSmem.Get(); optedIn {
		lines = append(lines, fmt.Sprintf("# First raise the kernel's dynamic shared memory limit to %d.", most))
	}
	if smem := s.Launch.DynamicSmem; smem > 0 {
		return append(lines, fmt.Sprintf("%s[grid, block, 0, %d](...)", s.name(), smem))
	}
	return append(lines, s.name()+"[grid, block](...)")
}

func (s Source) cupyLaunch() []string {
	lines := s.pythonShapes()
	if s.Launch.Cooperative {
		lines = append(lines, "# Make the RawKernel with enable_cooperative_groups=True.")
	}
	if most, optedIn := s.MaxDynamicSmem.Get(); optedIn {
		lines = append(lines, fmt.Sprintf("%s.max_dynamic_shared_size_bytes = %d", s.name(), most))
	}
	if smem := s.Launch.DynamicSmem; smem > 0 {
		return append(lines, fmt.Sprintf("%s(grid, block, args, shared_mem=%d)", s.name(), smem))
	}
	return append(lines, s.name()+"(grid, block, args)")
}

func tuple(items []string) string {
	if len(items) == 1 {
		return "(" + items[0] + ",)"
	}
	return "(" + strings.Join(items, ", ") + ")"
}
