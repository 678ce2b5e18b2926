package eval

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/input/source/syntax"
)

// imported resolves an import of a Python file.
func (r python) imported(from *syntax.File, what *syntax.Imported) value {
	m := module{name: what.Module}
	if !isLibrary(what.Module) {
		m.file = r.project.Module(from, what.Module)
	}
	if what.Name == "" {
		return m
	}
	if m.file != from {
		if v := r.declaredIn(m.file, what.Name); v != nil {
			return v
		}
	}
	inner := module{name: strings.TrimSuffix(m.name, ".") + "." + what.Name}
	if strings.Trim(m.name, ".") == "" {
		inner.name = m.name + what.Name
	}
	if !isLibrary(what.Module) {
		inner.file = r.project.Module(from, inner.name)
	}
	return inner
}

// isLibrary is true of the modules whose functions are built in here, whatever a project calls its own files.
func isLibrary(name string) bool {
	first, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"math", "triton", "torch", "numpy", "numba", "cupy", "os", "sys"}, first)
}

func (r python) declaredIn(file *syntax.File, name string) value {
	if file == nil {
		return nil
	}
	for _, visible := range r.project.Visible(file) {
		all := slices.DeleteFunc(slices.Clone(visible.Declared[name]),
			func(d *syntax.Declaration) bool { return d.Owner != nil })
		if v := r.declared(all); v != nil {
			return v
		}
	}
	return nil
}

// attribute returns a name of a module. The file that is being run is a module without a name.
func (r python) attribute(m module, name string) value {
	if v := r.declaredIn(m.file, name); v != nil {
		return v
	}
	if m.name == "" {
		return module{name: name}
	}
	return r.imported(r.frame.file, &syntax.Imported{Module: m.name, Name: name})
}
