package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/model"
)

const explorePackage = "github.com/stalemate/stalemate/cmd/explore"

// runExplore asks whether a protocol is fresh, which is what the peers' two assertions say together.
func (b bench) runExplore(ctx context.Context, p problem, timing model.Timing, workers int) (measurement, error) {
	label := p.String()
	if timing == model.Bounded {
		label += ", bounded timing"
	}
	return b.runCheck(ctx, label, workers,
		fmt.Sprintf("models/%s.star --timing %s --require fresh --readers %d --writers %d", p.protocol, timing, p.readers, p.writers))
}

func (b bench) runCheck(ctx context.Context, label string, workers int, args string) (measurement, error) {
	return b.measure(ctx, search{
		checker: fmt.Sprintf("explore --workers %d", workers), problem: label, parse: parseExplore,
		command: strings.Fields(fmt.Sprintf("./explore check %s --workers %d --format json", args, workers)),
	})
}

func (b bench) runBareExplore(ctx context.Context) (measurement, error) {
	return b.measure(ctx, search{
		checker: "explore", problem: "the bare command", command: []string{"./explore"},
		parse: func(_ string, exit int) (answer, error) {
			if exit != 0 {
				return answer{}, errNoVerdict
			}
			return answer{verdict: holds}, nil
		},
	})
}

func parseExplore(output string, exit int) (answer, error) {
	v, known := map[int]verdict{0: holds, 1: violated, 3: unfinished}[exit]
	if !known {
		return answer{}, errNoVerdict
	}
	var result struct{ Stats explore.Stats }
	err := json.Unmarshal([]byte(output), &result)
	return answer{v, result.Stats.States}, err
}
