package witness

import (
	"slices"

	"github.com/stalemate/stalemate/model"
)

// pauseAtOnce moves each pause to where its call begins, which allows all that a later one does.
func (p *plan) pauseAtOnce() {
	for i, pause := range p.moves {
		if pause.Action != model.ActionPause {
			continue
		}
		for before := i - 1; before >= 0; before-- {
			if p.moves[before].actor == pause.actor {
				copy(p.moves[before+2:], p.moves[before+1:i])
				p.moves[before+1] = pause
				break
			}
		}
	}
}

// placeReturns puts each floating step where its time says. The space lists a
// return straight after its call's effect, even if the next call needs it later.
func (p *plan) placeReturns(floats []bool, times []model.Millis) {
	var placed []planned
	var waiting []int
	place := func(due func(step int) bool) {
		waiting = slices.DeleteFunc(waiting, func(step int) bool {
			if due(step) {
				placed = append(placed, p.moves[step])
			}
			return due(step)
		})
	}
	for i, move := range p.moves {
		if floats[i] {
			waiting = append(waiting, i)
		} else {
			slices.SortStableFunc(waiting, func(a, b int) int { return int(times[a] - times[b]) })
			place(func(step int) bool { return times[step] <= times[i] })
			placed = append(placed, move)
		}
	}
	place(func(int) bool { return true })
	p.moves = placed
}

// pauseOnTheWayBack moves each pause to just after its call's effect, where the
// times allow. That is where a reader of the trace looks for it.
func (p *plan) pauseOnTheWayBack(feasible func([]planned) bool) {
	for i := p.counted - 1; i >= 0; i-- {
		pause := p.moves[i]
		if pause.Action != model.ActionPause {
			continue
		}
		moved := slices.Delete(slices.Clone(p.moves), i, i+1)
		effect := slices.IndexFunc(moved[i:], func(m planned) bool { return m.actor == pause.actor })
		if effect >= 0 && i+effect+2 < p.counted {
			if moved = slices.Insert(moved, i+effect+1, pause); feasible(moved) {
				p.moves = moved
			}
		}
	}
}
