package search_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stalemate/stalemate/explore/internal/search"
	"github.com/stalemate/stalemate/internal/visited"
)

const side = 200

// grid steps right or down, so level n has the cells whose coordinates add up to n.
type grid struct{}

func cell(x, y int64) visited.State {
	s := visited.State{0, x, y, 0}
	s.Seal(2)
	return s
}

func (grid) Expand(s visited.State, out []int64) []int64 {
	x, y := s.Key()[0], s.Key()[1]
	return append(append(out, cell(min(x+1, side-1), y)...), cell(x, min(y+1, side-1))...)
}

func levels(ctx context.Context, workers int, proceed func(states int64) bool) (counts []int64, expanded int64, complete bool) {
	s := search.Search{
		Workers: slices.Repeat([]search.Expander{grid{}}, workers), Expanded: &atomic.Int64{},
		Proceed: func(states int64) bool {
			counts = append(counts, states)
			return proceed(states)
		},
	}
	complete = s.Run(ctx, []visited.State{cell(0, 0)})
	return counts, s.Expanded.Load(), complete
}

func TestEveryStateIsExpandedOnceOnAnyPool(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		counts, expanded, complete := levels(t.Context(), workers, func(int64) bool { return true })
		if !complete || expanded != side*side || len(counts) != 2*side-1 || counts[side] != side*(side+1)/2 {
			t.Errorf("%d workers: complete %v, %d states in %d levels", workers, complete, expanded, len(counts))
		}
	}
}

func TestAnEarlyEndIsNotComplete(t *testing.T) {
	if _, expanded, complete := levels(t.Context(), 2, func(states int64) bool { return states < 10 }); complete || expanded != 10 {
		t.Errorf("refused: complete %v after %d states", complete, expanded)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, complete := levels(ctx, 2, func(states int64) bool {
		if states == side*side-1 { // only the last state is left
			cancel()
		}
		return true
	})
	if complete {
		t.Error("a cancelled search says that it is complete")
	}
}
