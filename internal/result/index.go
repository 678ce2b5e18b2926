package result

import (
	"math/big"

	"github.com/gpucfg/gpucfg/pkg/launch"
)

// Index says which elements a launch's threads get.
type Index struct {
	Envelope
	Totals
	// Extent is the threads along each axis.
	Extent Dims          `json:"extent"`
	Layout launch.Layout `json:"layout"`
	N      *Dims         `json:"n,omitempty"`
	// IndexedThread is nil if no thread or element was asked about.
	*IndexedThread
}

// IndexedThread is one thread and its element.
type IndexedThread struct {
	BlockIdx  Dims     `json:"block_idx"`
	ThreadIdx Dims     `json:"thread_idx"`
	Global    Dims     `json:"global"`
	FlatIndex *big.Int `json:"flat_index"`
	ThreadID  int64    `json:"thread_id"`
	Warp      int64    `json:"warp"`
	Lane      int64    `json:"lane"`
	// Offset and InRange are given with --n.
	Offset  *big.Int `json:"offset,omitempty"`
	InRange *bool    `json:"in_range,omitempty"`
}
