package witness

import (
	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/play"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/model"
)

// A rehearsal plays a plan with each step's index as its time, so that a
// timer's Start says which step started it, and collects what the timers demand.
type rehearsal struct {
	timetable
	floats  []bool // the steps that need not keep their place
	visible []int  // the steps that a trace shows
	// The last stale read, and the commit that superseded its version.
	staleRead, superseded int

	player   *play.Player
	previous int                  // the last step that keeps its place
	calls    map[*play.Actor]Wait // the usual limit of each actor's call or sleep
	known    map[timerKey]int     // the bound that each timer has so far
}

type timerKey struct {
	start int64
	limit model.Millis
	name  string
	owner *play.Actor // nil for the world's
}

// rehearse collects the bounds of moves. With float, a return that leads to
// another call is free to come anywhere before its actor's next move.
func rehearse(r *rules.Rules, rowExists bool, moves []planned, float bool) (*rehearsal, error) {
	h := &rehearsal{player: play.New(r, rowExists), calls: map[*play.Actor]Wait{}, known: map[timerKey]int{}}
	h.steps, h.floats, h.player.Unchecked = len(moves), make([]bool, len(moves)), true
	lastOwn := map[*play.Actor]int{}
	err := perform(h.player, moves, func(i int, mover *play.Actor) model.Millis {
		h.atLeast(h.previous, i, 0)
		if own, moved := lastOwn[mover]; moved && h.floats[own] {
			h.atLeast(own, i, 0)
		}
		switch action := moves[i].Action; {
		case float && action == model.ActionReturn && mover.At.Op.Kind.IsCall():
			h.floats[i] = true
			h.limitActor(i, mover)
		case float && action == model.ActionPause && h.floats[lastOwn[mover]]:
			h.floats[i] = true
			h.atMost(lastOwn[mover], i, 0)
		default:
			if r.Timed() {
				h.constrain(i, mover, moves[i].Move)
			}
			h.previous = i
		}
		lastOwn[mover] = i
		return model.Millis(i)
	}, func(i int, played play.Played) {
		if !played.Step.Minor || i == 0 {
			h.visible = append(h.visible, i)
		}
		if read := played.Step.Read; read != nil && read.Stale {
			h.staleRead, h.superseded = i, i-int(read.Staleness)
		}
	})
	return h, err
}

// constrain adds what the state just before step i demands of its time.
func (h *rehearsal) constrain(i int, mover *play.Actor, move rules.Move) {
	w := h.player.World
	if h.player.Urgent() {
		h.atMost(h.previous, i, 0)
	}
	for _, entry := range w.Entries {
		h.limit(i, nil, entry.TTL, Wait{"TTL", entry.TTL.Limit})
	}
	for _, lagging := range w.Backlog {
		h.limit(i, nil, lagging.Lag, Wait{"replica lag", lagging.Lag.Limit})
	}
	for _, queue := range w.Queues {
		for _, message := range queue.Messages {
			h.limit(i, nil, message.Lag, Wait{"delivery lag", message.Lag.Limit})
		}
	}
	for _, a := range h.player.Actors {
		h.limitActor(i, a)
	}
	var actor *rules.Actor
	name := "TTL"
	if mover != nil {
		actor, name = mover.Actor, "sleep"
	}
	if timer := move.Timer(w, actor); timer != nil {
		h.atLeast(int(timer.Start), i, timer.Limit, Wait{name, -timer.Limit})
	}
}

func (h *rehearsal) limitActor(i int, a *play.Actor) {
	if !a.Returning {
		h.calls[a] = h.usualLimit(a.At.Op)
	}
	extra := Wait{"pause", a.Timer.Limit - h.calls[a].Length}
	if a.Role == model.RoleLateCall {
		extra.Name = "timeout"
	}
	h.limit(i, a, a.Timer, h.calls[a], extra)
}

// limit keeps step i within a timer. Times only grow, so that replaces the timer's bound on an earlier step.
func (h *rehearsal) limit(i int, owner *play.Actor, timer rules.Timer, waits ...Wait) {
	if !timer.On {
		return
	}
	key := timerKey{timer.Start, timer.Limit, waits[0].Name, owner}
	if known, ok := h.known[key]; ok {
		h.bounds[known].to = i
		return
	}
	h.known[key] = len(h.bounds)
	h.atMost(int(timer.Start), i, timer.Limit, waits...)
}

func (h *rehearsal) usualLimit(op optree.Op) Wait {
	limit := h.player.Rules.Limit(op)
	switch {
	case op.Kind == optree.Sleep:
		return Wait{"sleep", limit}
	case op.Kind == optree.Publish:
		return Wait{"bus", limit}
	case op.Kind.UsesStore():
		return Wait{optree.StoreName(op.Local), limit}
	}
	return Wait{"database", limit}
}
