package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"gridstake/internal/journal"
	"gridstake/internal/land"
)

type copyCommand struct {
	From string `required:"" placeholder:"STORE" help:"The file or postgres:// URL to copy, even while it is in use."`
	To   string `required:"" placeholder:"STORE" help:"The file or postgres:// URL to fill. It must be new or empty."`
}

func (c *copyCommand) Run(ctx context.Context) (err error) {
	from, err := openReader(c.From)
	if err != nil {
		return err
	}
	defer from.Close()
	// A source that cannot be read should leave no target behind.
	if _, err := from.Head(ctx, land.Revision{}); err != nil {
		return err
	}
	to, err := openTarget(c.To)
	if err != nil {
		return err
	}
	progress := newProgress()
	events, err := journal.Copy(ctx, from, to, progress.show)
	progress.clear()
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; no server will open the target until the same copy is run again and finishes it")
	}
	if err := errors.Join(err, to.Close()); err != nil {
		return err
	}
	fmt.Printf("copied %d events\n", events)
	return nil
}

// A progress is one line on a terminal that tells how far copy or verify has got through a journal.
type progress struct{ terminal io.Writer }

// newProgress shows nothing unless standard error is a terminal.
func newProgress() progress {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return progress{os.Stderr}
	}
	return progress{io.Discard}
}

func (p progress) show(done, total land.Position) {
	fmt.Fprintf(p.terminal, "\r%d of %d events (%d%%)", done, total, done*100/total)
}

func (p progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }
