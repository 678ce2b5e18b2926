package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Work that ends sooner than quietFor shows no progress.
const quietFor, redrawEvery = 500 * time.Millisecond, 100 * time.Millisecond

// progressLine is one line on a terminal that is redrawn and then wiped.
type progressLine struct {
	sync.Mutex
	out   io.Writer
	next  time.Time
	shown bool
}

func newProgressLine(out io.Writer) *progressLine {
	return &progressLine{out: out, next: time.Now().Add(quietFor)}
}

func (p *progressLine) report(task string, done, all int) {
	p.Lock()
	defer p.Unlock()
	if now := time.Now(); now.After(p.next) {
		p.next, p.shown = now.Add(redrawEvery), true
		_, _ = fmt.Fprintf(p.out, "\r%s: %d of %d\x1b[K", task, done, all) // progress is not worth failing for
	}
}

func (p *progressLine) wipe() {
	if p.shown {
		_, _ = fmt.Fprint(p.out, "\r\x1b[K") // as above
	}
}
