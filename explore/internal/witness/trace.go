package witness

import (
	"errors"
	"fmt"

	"github.com/stalemate/stalemate/internal/play"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/model"
)

// A Witness is a path that has been given times and played through the plain rules.
type Witness struct {
	model.Trace
	Counted int          // the steps that lead to the goal
	Waits   []Wait       // what the last read's staleness is made of, where the goal is a staleness
	Waiting []Waiter     // what is still running at its end
	Queued  int          // messages at its end
	Err     *model.Error // the mistake that it ends in
}

// mostPolishedMoves bounds the schedules that are rearranged to read better:
// finding that no times fit an arrangement takes quadratic time.
const mostPolishedMoves = 500

// Realize turns a path into a trace. If staleness is not negative, the path ends
// in a read that can be staler than that, and the trace makes it as stale as it
// can be. An error means that the engine and the rules disagree.
func Realize(r *rules.Rules, path *Path, staleness int64) (*Witness, error) {
	p := newPlan(path)
	timetableOf := func(moves []planned, float bool) (*rehearsal, error) {
		h, err := rehearse(r, path.RowExists, moves, float)
		if err != nil {
			return nil, err
		}
		if staleness >= 0 {
			h.atLeast(h.superseded, h.staleRead, model.Millis(staleness+1))
		}
		if h.earliest() == nil {
			return nil, errors.New("no times fit its steps")
		}
		return h, nil
	}
	p.pauseAtOnce()
	h, err := timetableOf(p.moves, r.Timed())
	if err != nil {
		return nil, disagreement(err)
	}
	p.placeReturns(h.floats, h.earliest())
	polished := len(p.moves) <= mostPolishedMoves
	if polished {
		p.pauseOnTheWayBack(func(moves []planned) bool {
			_, err := timetableOf(moves, false)
			return err == nil
		})
	}
	if h, err = timetableOf(p.moves, false); err != nil {
		return nil, disagreement(err)
	}
	w := &Witness{Trace: model.Trace{RowExists: path.RowExists, Steps: []model.Step{}}, Counted: p.counted}
	if staleness >= 0 {
		if most, waits, bounded := h.longest(h.superseded, h.staleRead); bounded {
			h.atLeast(h.superseded, h.staleRead, most)
			w.Waits = waits
		}
	}
	if polished {
		h.spread(h.visible)
	}
	times := h.earliest()
	player := play.New(r, path.RowExists)
	err = perform(player, p.moves[:p.shown],
		func(i int, _ *play.Actor) model.Millis { return times[i] },
		func(_ int, played play.Played) { w.Steps, w.Err = append(w.Steps, played.Step), played.Event.Err })
	if err != nil {
		return nil, disagreement(err)
	}
	w.Waiting, w.Queued = waiters(player), player.World.Queued()
	return w, nil
}

func disagreement(err error) error {
	return fmt.Errorf("internal error: the search found a schedule that the rules refuse, so please report this strategy: %w", err)
}
