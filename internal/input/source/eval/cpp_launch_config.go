package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source"
	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// listedConfig gives names to the values in the braces of a launch's config. It returns nil for any other type.
func (r cpp) listedConfig(typeName string, values []value) *object {
	var fields []string
	switch typeName {
	case "cudaLaunchConfig_t":
		fields = strings.Fields("gridDim blockDim dynamicSmemBytes stream attrs numAttrs")
	case "CUlaunchConfig":
		fields = strings.Fields(
			"gridDimX gridDimY gridDimZ blockDimX blockDimY blockDimZ sharedMemBytes hStream attrs numAttrs")
	}
	if len(values) < 2 || len(values) > len(fields) {
		return nil
	}
	o := r.opaque("config")
	o.isComplete, o.members = true, map[string]value{}
	for i, v := range values {
		o.members[fields[i]] = v
	}
	return o
}

// readConfig reads a cudaLaunchConfig_t, a CUlaunchConfig or a cudaKernelNodeParams.
func (r cpp) readConfig(s *launchCall, pointer value) {
	config := r.pointee(pointer)
	if t, isListed := config.(*tuple); isListed && s.form == source.RuntimeAPI {
		if named := r.listedConfig("cudaLaunchConfig_t", t.items); named != nil {
			config = named
		}
	}
	o := r.asObject(config, "config")
	s.grid, s.block = r.member(o, "gridDim"), r.member(o, "blockDim")
	if s.form == source.DriverAPI && o.members != nil {
		s.grid = &tuple{items: []value{r.member(o, "gridDimX"), r.member(o, "gridDimY"), r.member(o, "gridDimZ")}}
		s.block = &tuple{items: []value{r.member(o, "blockDimX"), r.member(o, "blockDimY"), r.member(o, "blockDimZ")}}
	}
	s.smem = cmp.Or(o.members["dynamicSmemBytes"], o.members["sharedMemBytes"])
	count := o.members["numAttrs"]
	if o.isComplete {
		s.smem, count = orZero(s.smem), orZero(count)
	}
	if attributes := o.members["attrs"]; attributes != nil {
		r.readAttributes(s, attributes, count)
	}
}

// readAttributes reads the first count launch attributes. If count is not known, so is whether each applies.
func (r cpp) readAttributes(s *launchCall, attributes, count value) {
	const mostAttributes = 16
	surely, atMost := int64(0), int64(mostAttributes)
	if counts, areKnown := leavesOf(r.integer(count).of); areKnown {
		surely, atMost = slices.Min(counts), min(slices.Max(counts), mostAttributes)
	}
	for i := range atMost {
		attribute := r.item(attributes, constant(i), 0)
		kind, isKnown := r.kindOfAttribute(attribute)
		switch {
		case !isKnown:
			s.hasOpenAttribute = s.hasOpenAttribute || r.mentionsClusterOrCooperative()
		case kind == otherAttribute:
		case i >= surely:
			s.hasOpenAttribute = true
		default:
			r.readAttribute(s, kind, attribute)
		}
	}
}

type attributeKind uint8

const (
	otherAttribute attributeKind = iota
	clusterAttribute
	cooperativeAttribute
)

func (r cpp) kindOfAttribute(attribute value) (_ attributeKind, isKnown bool) {
	id := r.member(attribute, "id")
	if t, isListed := attribute.(*tuple); isListed && len(t.items) > 0 {
		id = t.items[0]
	}
	o, isObject := id.(*object)
	if !isObject {
		return otherAttribute, false
	}
	_, name, isKnown := strings.Cut(source.PlainName(o.key), "launchattribute")
	switch name {
	case "clusterdimension":
		return clusterAttribute, true
	case "cooperative":
		return cooperativeAttribute, true
	}
	return otherAttribute, isKnown
}

// mentionsClusterOrCooperative reports whether the file names a launch attribute that can make a launch fail.
func (r cpp) mentionsClusterOrCooperative() bool {
	return r.project.Mentions(r.frame.file, "clusterDim") || r.project.Mentions(r.frame.file, "cooperative")
}

func (r cpp) readAttribute(s *launchCall, kind attributeKind, attribute value) {
	union := "val"
	if s.form == source.DriverAPI {
		union = "value"
	}
	setting := r.member(attribute, union)
	if kind == cooperativeAttribute {
		flag, isKnown := constantOf(r.member(setting, "cooperative"))
		s.isCooperative, s.hasOpenAttribute = flag != 0, s.hasOpenAttribute || !isKnown
		return
	}
	sides := r.sides(r.member(setting, "clusterDim"))
	s.cluster, s.hasOpenAttribute = sides[:], s.hasOpenAttribute || slices.Contains(sides[:], nil)
}

// readKernelAttributes reads __launch_bounds__ and __cluster_dims__.
func (r cpp) readKernelAttributes(l *source.Launch, kernel *syntax.Function, templates []value) {
	for _, attribute := range kernel.Signature().Decorators {
		if len(attribute.Kids) < 2 {
			continue
		}
		figures := r.inKernel(kernel, templates, func() value { return &tuple{items: r.values(attribute.Kids[1:])} }).(*tuple)
		if attribute.Kids[0].Text == "__launch_bounds__" {
			l.Kernel.MaxThreads, _ = constantOf(figures.items[0])
		} else if l.Cluster == nil {
			for _, side := range r.sides(figures) {
				l.Cluster = append(l.Cluster, r.figure(side))
			}
		}
	}
}

// inKernel calls evaluate in the scope of a kernel's head.
func (r cpp) inKernel(kernel *syntax.Function, templates []value, evaluate func() value) value {
	return r.outside(&syntax.Declaration{File: kernel.File, Scope: kernel.Scope}, nil, func() value {
		r.bindTemplates(kernel.Signature().Templates, templates)
		return evaluate()
	})
}
