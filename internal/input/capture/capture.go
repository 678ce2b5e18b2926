// Package capture reads and writes the folder in which a program's recorded launches are kept.
package capture

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpucfg/gpucfg/internal/ptx/args"
	"github.com/gpucfg/gpucfg/internal/support/textfile"
)

const (
	// Version is that of the folder's format.
	Version  = 1
	listName = "capture.json"
	// CodeFolder holds the kernels' code.
	CodeFolder = "code"
	// DataFolder holds the buffers.
	DataFolder = "data"

	maxListBytes = 256 << 20
	// maxParamBytes is the driver's limit for all of a kernel's parameters.
	maxParamBytes  = 32764
	maxRegionBytes = 1 << 39
)

// Capture is one run of a program.
type Capture struct {
	Version    int      `json:"version"`
	Command    []string `json:"command"`
	ExitStatus int      `json:"exit_status"`
	// Stopped says for each process whose recording ended early why it did.
	Stopped []string `json:"stopped"`
	// Missed counts the launches that ran and could not be recorded.
	Missed int64 `json:"missed,omitempty"`
	// GraphUS is the time in graphs that no kernel's time accounts for.
	GraphUS float64 `json:"graph_us,omitempty"`
	// RunUS is how long the program ran, less the copying of its data. It is 0 if that is not known.
	RunUS   float64     `json:"run_us,omitempty"`
	Kernels []*Function `json:"kernels"`
	// Folder is where the names of files start.
	Folder string `json:"-"`
}

// Function is one kernel's code on one kind of GPU.
type Function struct {
	Symbol string `json:"symbol"`
	// Code is the file of its fat binary, cubin or PTX, or is empty.
	Code string `json:"code"`
	// PTX is the file of that from which its cubin was made, or is empty.
	PTX string `json:"ptx,omitempty"`
	// Owner is the program or library that holds or loaded the code. IsLibrary says that it is a well-known one.
	Owner      string    `json:"owner"`
	IsLibrary  bool      `json:"is_library"`
	Regs       int64     `json:"regs"`
	StaticSmem int64     `json:"static_smem"`
	GPU        GPU       `json:"gpu"`
	Launches   []*Launch `json:"launches"`
}

// GPU is the one that ran a kernel.
type GPU struct {
	Ordinal int    `json:"ordinal"`
	Name    string `json:"name"`
	CC      string `json:"cc"`
	SMs     int64  `json:"sms"`
}

// Shape tells a kernel's launches apart.
type Shape struct {
	Grid  [3]int64 `json:"grid"`
	Block [3]int64 `json:"block"`
	// Cluster is zeros for none.
	Cluster     [3]int64 `json:"cluster"`
	DynamicSmem int64    `json:"dynamic_smem"`
	Cooperative bool     `json:"cooperative"`
	// Varies says that it represents all further shapes, once a kernel has too many to list.
	Varies bool `json:"varies"`
}

// Attributes are the kernel's, overridden by those of the launch.
type Attributes struct {
	MaxDynamicSmem int64 `json:"max_dynamic_smem"`
	// Carveout is -1 if it was not set.
	Carveout           int64 `json:"carveout"`
	NonPortableCluster bool  `json:"non_portable_cluster"`
}

// Launch is all calls of a kernel with one shape.
type Launch struct {
	Shape
	Attributes
	// Calls includes those in graphs, and those that the driver refused.
	Calls      int64 `json:"calls"`
	GraphCalls int64 `json:"graph_calls"`
	Refused    int64 `json:"refused"`
	// Untimed are those in graphs whose time is in GraphUS.
	Untimed int64 `json:"untimed,omitempty"`
	// CallUS is the mean time of the calls that were timed, or 0 if none was.
	CallUS float64 `json:"call_us"`
	// Shared is the part of that time which counts for kernels that ran beside it, and Hidden the part in which any did.
	Shared float64 `json:"shared,omitempty"`
	Hidden float64 `json:"hidden,omitempty"`
	// Call is nil if the arguments are not known.
	Call *Call `json:"call"`

	// sms are those of its GPU, or 0.
	sms int64
}

// HasData reports whether a call's buffers were kept.
func (l *Launch) HasData() bool { return l.Call != nil && l.Call.Lack == "" }

// IsDataApproximate reports whether only parts of them were kept, or they are from the start of a graph.
func (l *Launch) IsDataApproximate() bool {
	return l.HasData() && (l.GraphCalls > 0 || slices.ContainsFunc(l.Call.Regions, func(r Region) bool { return r.Kept != nil }))
}

// Call is the arguments of one call, and the memory that they reach, as it was before.
type Call struct {
	Params  []Param  `json:"params"`
	Regions []Region `json:"regions"`
	// Lack is empty if the regions have files, and else a code for the reason.
	Lack string `json:"lack"`
}

// NotChosen is the Lack of a call whose data was not asked for.
const NotChosen = "not-chosen"

// Param is one argument.
type Param struct {
	Offset int64 `json:"offset"`
	Value  Hex   `json:"hex"`
}

// Hex is bytes that JSON has as hexadecimal digits.
type Hex []byte

// MarshalText implements encoding.TextMarshaler.
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Region is an allocation, or with a name a variable of the kernel's module.
type Region struct {
	Address  uint64 `json:"address"`
	Bytes    int64  `json:"bytes"`
	File     string `json:"file"`
	Variable string `json:"variable"`
	// IsPart says that the program's buffer may reach beyond it, as mapped memory can.
	IsPart bool `json:"is_part,omitempty"`
	// Kept has the offset and length of each stretch that the file has, unless it has all. The rest reads as zeros.
	Kept [][2]int64 `json:"kept,omitempty"`
	// HoldsPointers says that some of its words point into the call's regions.
	HoldsPointers bool `json:"holds_pointers,omitempty"`
}

// WhyNoData says why a launch's buffers were not kept.
func (l *Launch) WhyNoData() string {
	switch {
	case l.GraphCalls == l.Calls && l.CallUS == 0:
		return "it ran only in a graph that could not be looked into"
	case l.Call == nil:
		return "its arguments were not captured"
	}
	why, isKnown := map[string]string{
		"disk":         "its buffers did not fit on the disk, or within --max-disk",
		"memory":       "the capturing reached --max-memory",
		"pointers":     "a buffer holds pointers to others",
		"host-memory":  "it works on the host's memory",
		"many-buffers": "it has over 256 buffers and variables",
		"busy":         "earlier work on its stream did not end in time",
		"unreadable":   "a buffer could not be read",
	}[l.Call.Lack]
	if !isKnown {
		return "the data of this launch was not kept"
	}
	return why
}

// Path returns the path of one of the capture's files, or "" for an empty name.
func (c *Capture) Path(name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(c.Folder, name)
}

// Files returns the path of each of the capture's files.
func (c *Capture) Files() []string {
	paths := []string{c.Path(listName)}
	for _, k := range c.Kernels {
		paths = append(paths, c.Path(k.Code), c.Path(k.PTX))
		for _, l := range k.Launches {
			for _, region := range cmp.Or(l.Call, &Call{}).Regions {
				paths = append(paths, c.Path(region.File))
			}
		}
	}
	return paths
}

// Arguments converts one of the capture's calls.
func (c *Capture) Arguments(call *Call, pointees []string) *args.Call {
	converted := &args.Call{Pointees: pointees}
	for _, p := range call.Params {
		converted.Params = append(converted.Params, args.Param{Offset: p.Offset, Value: p.Value})
	}
	for _, r := range call.Regions {
		r.File = c.Path(r.File)
		converted.Regions = append(converted.Regions, args.Region(r))
	}
	return converted
}

// ListIn returns the path of a capture's list of launches.
func ListIn(folder string) string { return filepath.Join(folder, listName) }

// Is reports whether a path is a capture's folder.
func Is(path string) bool {
	_, err := os.Stat(ListIn(path))
	return err == nil
}

// Write saves the list of launches.
func (c *Capture) Write() error {
	text, err := json.MarshalIndent(c, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(c.Path(listName), append(text, '\n'), 0o600)
}

// Read opens a capture.
func Read(folder string) (*Capture, error) {
	c := &Capture{Folder: folder}
	text, err := textfile.Read(c.Path(listName), maxListBytes)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, c)
	switch {
	case c.Version > Version:
		err = fmt.Errorf("it has version %d of the format, and this gpucfg reads up to %d", c.Version, Version)
	case err == nil:
		err = c.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path(listName), err)
	}
	return c, nil
}

func (c *Capture) validate() error {
	if c.Version < 1 {
		return errors.New("it is no capture of gpucfg: it has no version")
	}
	if c.GraphUS < 0 || c.RunUS < 0 {
		return errors.New("it has a negative time")
	}
	for _, k := range c.Kernels {
		if k == nil || len(k.Launches) == 0 {
			return errors.New("a kernel has no launches")
		}
		err := errors.Join(c.validateFile(k.Code, 0), c.validateFile(k.PTX, 0))
		for _, l := range k.Launches {
			if err = errors.Join(err, c.validateLaunch(l)); l != nil {
				l.sms = k.GPU.SMs
			}
		}
		if err != nil {
			return fmt.Errorf("%.80s: %w", k.Symbol, err)
		}
	}
	return nil
}

func (c *Capture) validateLaunch(l *Launch) error {
	if l == nil || l.Calls < 1 || l.CallUS < 0 || l.CallUS > 1e15 || l.Refused < 0 || l.Untimed < 0 ||
		l.Refused > l.Calls-l.Untimed {
		return errors.New("a launch has no calls, or an impossible count or time")
	}
	if l.Shared < 0 || l.Shared > 1 || l.Hidden < 0 || l.Hidden > 1 {
		return errors.New("a launch overlaps others for an impossible part of its time")
	}
	if l.Call == nil {
		return nil
	}
	for _, p := range l.Call.Params {
		if p.Offset < 0 || p.Offset > maxParamBytes-int64(len(p.Value)) {
			return errors.New("an argument lies outside the parameters")
		}
	}
	for _, r := range l.Call.Regions {
		if r.Bytes < 1 || r.Bytes > maxRegionBytes {
			return fmt.Errorf("a buffer cannot have %d bytes", r.Bytes)
		}
		if slices.ContainsFunc(r.Kept, func(k [2]int64) bool { return k[0] < 0 || k[1] < 0 || k[1] > r.Bytes-k[0] }) {
			return errors.New("what was kept of a buffer lies outside it")
		}
		if err := c.validateFile(r.File, r.Bytes); err != nil {
			return err
		}
	}
	return nil
}

// validateFile keeps a capture that someone else made from naming the user's own files.
func (c *Capture) validateFile(name string, leastBytes int64) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenInRoot(c.Folder, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() < leastBytes) {
		err = fmt.Errorf("%s is cut short", name)
	}
	return err
}
