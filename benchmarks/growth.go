package main

import (
	"context"
	"fmt"
	"io"

	"github.com/stalemate/stalemate/model"
)

// growth prints a table for each protocol and timing: 2x2, 3x2, 3x3 and so on, while they finish.
func (b bench) growth(ctx context.Context, out io.Writer, mostReaders int) error {
	for _, timing := range []model.Timing{model.Any, model.Bounded} {
		for _, protocol := range []string{"fence", "lease"} {
			var rows [][]string
			for requests := 4; requests <= 2*mostReaders; requests++ {
				p := problem{protocol, requests - requests/2, requests / 2}
				m, err := b.runExplore(ctx, p, timing, b.threads)
				if err != nil {
					return err
				}
				if m.verdict == unfinished {
					break
				}
				rows = append(rows, append([]string{fmt.Sprintf("%dx%d", p.readers, p.writers)}, m.figures()...))
			}
			fmt.Fprintf(out, "`%s`, `--timing %s`:\n\n", protocol, timing)
			printTable(out, append([]string{"Readers x writers"}, figureNames...), rows)
			fmt.Fprintln(out)
		}
	}
	return nil
}
