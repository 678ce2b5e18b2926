package rules

import (
	"fmt"

	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/formula"
)

func clusterGrid() Rule {
	return Rule{
		Name: ClusterGrid, Class: Driver, Severity: diag.SeverityError, Traits: NeedsWholeShape,
		Summary: "Each side of the grid must be a multiple of the cluster's.",
		Failing: "{cc: 9.0, grid: 201, block: 256, cluster: 2}",
		Fixed:   "{cc: 9.0, grid: 202, block: 256, cluster: 2}",
		require: requireClusterGrid,
	}
}

func requireClusterGrid(t *terms) []requirement {
	if len(t.Cluster) == 0 || t.Device.MaxClusterPortable == 0 {
		return nil
	}
	var all []requirement
	for axis := range 3 {
		all = append(all, requirement{
			claim:      multipleOf(t.Grid[axis], t.cluster[axis]),
			key:        "grid",
			cudaErrors: []string{errInvalidClusterSize},
			message: func(p *point) string {
				return fmt.Sprintf("grid.%[1]s is %[2]s, not a multiple of cluster.%[1]s, which is %[3]s",
					axisName(axis), p.value(), p.limit())
			},
			fixes:  clusterGridFixes,
			advice: "round the grid up to whole clusters",
		})
	}
	return all
}

func clusterGridFixes(p *point) []fix {
	var up, down [3]*formula.Expr
	for axis, side := range p.terms.Grid {
		unit := nonZero(p.terms.cluster[axis])
		up[axis], down[axis] = roundUp(side, unit), formula.Sub(side, formula.Mod(side, unit))
	}
	if p.GridStride {
		return []fix{p.useGrid(p.dim(up), ""), p.useGrid(p.dim(down), "")}
	}
	return []fix{p.useGrid(p.dim(up), " and let the added blocks skip the work"), p.shrinkGrid(p.dim(down))}
}
