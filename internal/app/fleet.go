package app

import (
	"slices"
	"strings"

	"github.com/gpucfg/gpucfg/internal/artifact/devicequery"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/textfile"
	"github.com/gpucfg/gpucfg/pkg/devices"
)

const (
	maxDeviceFileBytes = 4 << 20
	maxSMs             = 100_000
)

// fleet is the devices that a command is about, in the order named.
type fleet struct {
	database *devices.Database
	devices  []devices.Device
	// attached are this machine's GPUs, if any was named, and local are those that were.
	attached, local []AttachedGPU
	// isNamed is false if the devices are all that are current.
	isNamed bool
	// assumptions say how the devices were chosen, where the user did not name them.
	assumptions Remarks
}

// catalogue is a database with the user's files in it.
type catalogue struct {
	*devices.Database
	// listed are the ids of the GPUs in the output of deviceQuery.
	listed   []string
	attached []AttachedGPU
}

// openDatabase returns the built-in devices with the user's files merged in.
func openDatabase(asked spec.Spec) (known catalogue, err error) {
	if known.Database, err = devices.Builtin(); err != nil {
		return known, Unable(err)
	}
	for _, file := range asked.All("device-file") {
		text, err := textfile.Read(file.Text, maxDeviceFileBytes)
		if err != nil {
			return known, file.Errorf("%w", err)
		}
		var ids []string
		if devicequery.Is(text) {
			ids, err = devicequery.Merge(known.Database, file.Text, text)
		} else {
			err = known.Merge(file.Text, text)
		}
		if known.listed = append(known.listed, ids...); err != nil {
			return known, discreet(asked, "device-file", err)
		}
	}
	if namesLocal(asked) || asked.On("detect") {
		err = known.attach()
	}
	return known, err
}

func openFleet(asked spec.Spec) (fleet, error) {
	database, err := openDatabase(asked)
	if err != nil {
		return fleet{}, err
	}
	return chooseFleet(database, asked)
}

func chooseFleet(database catalogue, asked spec.Spec) (fleet, error) {
	chosen := fleet{database: database.Database, attached: database.attached, assumptions: Remarks{}}
	for _, value := range slices.Concat(asked.All("cc"), asked.All("gpu")) {
		if err := chosen.add(value); err != nil {
			return fleet{}, err
		}
	}
	if len(chosen.devices) == 0 && len(database.listed) > 0 {
		chosen.devices = slices.DeleteFunc(database.Products(), func(d devices.Device) bool { return !slices.Contains(database.listed, d.ID) })
		chosen.assumptions.add(codeDefaultDevices, "No device was named, so this is for those that deviceQuery listed.")
	}
	if chosen.isNamed = len(chosen.devices) > 0; !chosen.isNamed {
		chosen.devices = database.Defaults()
		chosen.assumptions.add(codeDefaultDevices,
			"No device was named, so this holds for every capability from %s on; name yours with --gpu.", chosen.devices[0].CC)
	}
	if value, given := asked.Get("sms"); given {
		return chosen, chosen.overrideSMs(value)
	}
	return chosen, nil
}

func (f *fleet) overrideSMs(value spec.Value) error {
	sms, err := plainNumber(value, 1, maxSMs)
	if err != nil {
		return err
	}
	for i, device := range f.devices {
		f.devices[i] = device.WithSMs(sms)
	}
	if value.Origin.Setting != "" {
		f.assumptions.add(codeDefaultSetting, "The SM count %d comes from %s.", sms, value.Origin.Setting)
	}
	return nil
}

func (f *fleet) add(value spec.Value) error {
	find := f.database.ByName
	if value.Key == "cc" {
		find = f.database.ByCapability
	}
	names, err := f.withLocalIDs(value.Text)
	var found []devices.Device
	if err == nil {
		found, err = find(names)
	}
	if err != nil {
		return value.Errorf("%w", err)
	}
	for _, device := range found {
		if !slices.ContainsFunc(f.devices, func(other devices.Device) bool { return other.ID == device.ID }) {
			f.devices = append(f.devices, device)
		}
	}
	if value.Origin.Setting != "" {
		f.assumptions.add(codeDefaultSetting, "The device %s comes from %s.", value.Text, value.Origin.Setting)
	}
	return nil
}

// smsKnown reports whether device's SM count is its own, not a stand-in's.
func smsKnown(device devices.Device) bool {
	least, known := device.MinSMs.Get()
	return known && least == device.MaxSMs.Or(0) && least == device.SMs
}

// siblings returns the products, other than the stand-in, that a bare
// capability may turn out to be.
func (f fleet) siblings(device devices.Device) []devices.Device {
	if device.IsProduct || smsKnown(device) {
		return nil
	}
	return slices.DeleteFunc(f.database.ProductsOf(device.CC), func(product devices.Device) bool { return product.ID == device.StandIn })
}

// standIns says which products lent their SM count, clock and bandwidth.
func (f fleet) standIns() Remarks {
	notes := Remarks{}
	bare := slices.DeleteFunc(slices.Clone(f.devices), func(device devices.Device) bool { return device.IsProduct })
	if len(bare) > 2 {
		notes.add(codeStandIn, "A typical product stands in for each capability ('gpucfg devices' lists them).")
		return notes
	}
	for _, device := range bare {
		if len(f.database.ProductsOf(device.CC)) == 0 {
			notes.add(codeStandIn, "No product of cc %s is known, so %s (%d SMs) stands in; set --sms.", device.CC, device.StandIn, device.SMs)
		} else {
			notes.add(codeStandIn, "%s (%d SMs) stands in for cc %s; name yours with --gpu.", device.StandIn, device.SMs, device.CC)
		}
	}
	return notes
}

// unverified names the capabilities whose limits NVIDIA's calculator does not cover.
func (f fleet) unverified() Remarks {
	var names []string
	for _, device := range f.devices {
		if !device.Verified && !slices.Contains(names, device.CC.String()) {
			names = append(names, device.CC.String())
		}
	}
	notes := Remarks{}
	if len(names) > 0 {
		notes.add(codeUnverifiedLimits, "Occupancy on cc %s is unverified: NVIDIA's calculator does not cover it.", strings.Join(names, ", "))
	}
	return notes
}

// DeviceNames returns the products' ids, or the capabilities, for shell completion.
func DeviceNames(asked spec.Spec, products bool) []string {
	database, err := openDatabase(asked.Without("gpu", "detect"))
	if err != nil {
		return nil
	}
	var names []string
	if products {
		for _, device := range database.Products() {
			names = append(names, device.ID+"\t"+device.Name)
		}
		return names
	}
	for _, device := range database.Capabilities() {
		names = append(names, device.CC.String()+"\t"+device.Family)
	}
	return names
}
