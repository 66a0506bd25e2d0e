package witness

import (
	"math"
	"slices"

	"github.com/stalemate/stalemate/model"
)

// A Wait is a stretch of time of one kind.
type Wait struct {
	Name   string
	Length model.Millis
}

// A bound says that step to comes at most most after step from.
type bound struct {
	from, to int
	most     model.Millis
	waits    []Wait // what most is made of
}

// A timetable is the difference constraints on the times of a schedule's steps.
type timetable struct {
	steps  int
	bounds []bound
}

func (t *timetable) atMost(from, to int, most model.Millis, waits ...Wait) {
	t.bounds = append(t.bounds, bound{from, to, most, waits})
}

func (t *timetable) atLeast(from, to int, least model.Millis, waits ...Wait) {
	t.atMost(to, from, -least, waits...)
}

// earliest returns the earliest times that keep every bound, or nil (Bellman-Ford).
func (t *timetable) earliest() []model.Millis {
	times := make([]model.Millis, t.steps)
	solved := t.relax(func(b *bound) bool {
		if times[b.from] >= times[b.to]-b.most {
			return false
		}
		times[b.from] = times[b.to] - b.most
		return true
	})
	if !solved {
		return nil
	}
	return times
}

// longest returns the most that step to can come after step from, and what
// that is made of. The bounds must be solvable. It reports false if there is no most.
func (t *timetable) longest(from, to int) (model.Millis, []Wait, bool) {
	const unreached = math.MaxInt64
	distance, via := slices.Repeat([]model.Millis{unreached}, t.steps), make([]*bound, t.steps)
	distance[from] = 0
	t.relax(func(b *bound) bool {
		if distance[b.from] == unreached || distance[b.from]+b.most >= distance[b.to] {
			return false
		}
		distance[b.to], via[b.to] = distance[b.from]+b.most, b
		return true
	})
	if distance[to] == unreached {
		return 0, nil, false
	}
	var waits []Wait
	for step := to; step != from; step = via[step].from {
		waits = slices.Concat(via[step].waits, waits)
	}
	return distance[to], waits, true
}

// relax sweeps the bounds to and fro until tighten changes nothing, and reports whether that happens.
func (t *timetable) relax(tighten func(*bound) bool) bool {
	for range t.steps + 1 {
		changed := false
		for i := range t.bounds {
			changed = tighten(&t.bounds[i]) || changed
		}
		for i := range slices.Backward(t.bounds) {
			changed = tighten(&t.bounds[i]) || changed
		}
		if !changed {
			return true
		}
	}
	return false
}

// spread puts a millisecond between neighbours among these steps, wherever the bounds allow.
func (t *timetable) spread(steps []int) {
	const mostWorthTrying = 200
	for i := 1; i < min(len(steps), mostWorthTrying); i++ {
		if t.atLeast(steps[i-1], steps[i], 1); t.earliest() == nil {
			t.bounds = t.bounds[:len(t.bounds)-1]
		}
	}
}
