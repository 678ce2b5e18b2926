// Package fleet chooses the devices that a launch is for, from the database, the user's files and the driver.
package fleet

import (
	"fmt"
	"slices"

	"github.com/gpucfg/gpucfg/internal/artifact/devicequery"
	"github.com/gpucfg/gpucfg/internal/cuda"
	"github.com/gpucfg/gpucfg/internal/diag"
	"github.com/gpucfg/gpucfg/internal/memo"
	"github.com/gpucfg/gpucfg/internal/spec"
	"github.com/gpucfg/gpucfg/internal/textfile"
	"github.com/gpucfg/gpucfg/pkg/devices"
)

const maxDeviceFileBytes = 4 << 20

// Chooser reads each device file once, however many launches name it. Goroutines may share it.
type Chooser struct {
	Driver     cuda.Opener
	catalogues memo.Map[string, Catalogue]
	fleets     memo.Map[string, Fleet]
}

// Catalogue is the database with the user's files in it.
type Catalogue struct {
	*devices.Database
	// Listed are the ids of the GPUs in the output of deviceQuery.
	Listed []string
	// Attached are this machine's GPUs, if any was asked for.
	Attached []GPU
}

// Catalogue returns the built-in devices with the user's files merged in.
func (c *Chooser) Catalogue(asked *spec.Spec) (Catalogue, error) {
	needsDriver := asked.Detect.Value || slices.ContainsFunc(asked.GPU.Values(), NamesLocal)
	key := fmt.Sprintf("%q %t", asked.DeviceFiles.Values(), needsDriver)
	return c.catalogues.Get(key, func() (Catalogue, error) {
		known, err := readCatalogue(asked)
		if err == nil && needsDriver {
			err = known.attach(c.Driver)
		}
		return known, err
	})
}

func readCatalogue(asked *spec.Spec) (Catalogue, error) {
	database, err := devices.Builtin()
	if err != nil {
		return Catalogue{}, diag.Unable(err)
	}
	known := Catalogue{Database: database}
	for _, file := range asked.DeviceFiles {
		text, err := textfile.Read(file.Value, maxDeviceFileBytes)
		if err != nil {
			return known, file.Errorf("%w", err)
		}
		if err := known.merge(file.Value, text); err != nil {
			return known, asked.Discreet(err, file.Source)
		}
	}
	return known, nil
}

func (c *Catalogue) merge(name string, text []byte) error {
	if !devicequery.Is(text) {
		return c.Merge(name, text)
	}
	ids, err := devicequery.Merge(c.Database, name, text)
	c.Listed = append(c.Listed, ids...)
	return err
}

// Product returns the product with an id that the catalogue is known to have.
func (c Catalogue) Product(id string) devices.Device {
	products := c.Products()
	return products[slices.IndexFunc(products, func(d devices.Device) bool { return d.ID == id })]
}
