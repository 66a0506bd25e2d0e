package rules

import (
	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// Rules is one strategy in one scenario.
type Rules struct {
	Tree     *optree.Tree
	Scenario model.Scenario
	// Lagging makes the replica lag. Otherwise it has each commit at once, which
	// loses no behaviour of a strategy that never reads it.
	Lagging bool
}

// A Move is one thing that can happen next.
type Move struct {
	Action    model.Action
	Role      model.Role // to start
	Node      int        // to start on
	Slot      Slot       // to expire or evict
	Queue     int        // to take from: ChangeStream, or a node's number plus 1
	Position  int        // in that queue; delivering any but 0 is a reorder
	Duplicate bool       // the delivered message is also queued again
	Choice    int        // for a choose()
}

// Faults lists the faults that m spends.
func (m Move) Faults() []model.Fault {
	var faults []model.Fault
	switch m.Action {
	case model.ActionPause, model.ActionCrash, model.ActionFail, model.ActionTimeout,
		model.ActionEvict, model.ActionRestart, model.ActionLose:
		faults = append(faults, model.Fault(m.Action))
	case model.ActionDeliver:
		if m.Position > 0 {
			faults = append(faults, model.Reorder)
		}
		if m.Duplicate {
			faults = append(faults, model.Duplicate)
		}
	}
	return faults
}

// CountsAsCall reports whether m is the one step at which a call is counted.
func (m Move) CountsAsCall() bool {
	return m.Action == model.ActionCall || m.Action == model.ActionFail || m.Action == model.ActionTimeout
}

// NeedsRest reports whether m can happen only once the system has settled.
func (m Move) NeedsRest(w *World) bool {
	if m.Action == model.ActionStart {
		return w.Phase != Running || m.Role == model.RoleLaterRead
	}
	return w.Phase == Warming && len(m.Faults()) > 0
}

// Timer returns the exact timer that must have run out for m to happen, or nil.
func (m Move) Timer(w *World, a *Actor) *Timer {
	switch {
	case m.Action == model.ActionExpire:
		return &w.Entry(m.Slot).TTL
	case m.Action == model.ActionRun && a.Timer.Exact:
		return &a.Timer
	}
	return nil
}

// Timed reports whether timers apply.
func (r *Rules) Timed() bool { return r.Scenario.Timing == model.Bounded }

// Allowance says how often fault may happen in one schedule.
func (r *Rules) Allowance(fault model.Fault) int {
	switch {
	case fault != model.Pause:
		return r.Scenario.Faults[fault]
	case r.Timed() && r.Scenario.Pause > 0:
		return r.Scenario.Pauses
	}
	return 0
}

// Initial returns the world before anything has happened.
func (r *Rules) Initial(rowExists bool) *World {
	row := value.Row{Absent: !rowExists}
	w := &World{Row: row, Replica: row}
	if r.Tree.Strategy.OnMessage != nil {
		w.Queues = make([]Queue, 1+r.Scenario.Nodes)
	} else if r.Tree.Strategy.OnCommit != nil {
		w.Queues = make([]Queue, 1)
	}
	return w
}

// WorldMoves lists the moves that no running actor makes. The caller keeps to
// NeedsRest, to the timers, and to the counts of requests and faults.
func (r *Rules) WorldMoves(w *World) []Move {
	moves := r.starts(w)
	if len(w.Backlog) > 0 {
		moves = append(moves, Move{Action: model.ActionReplicate})
	}
	for q := range w.Queues {
		moves = append(moves, r.queueMoves(w, q)...)
	}
	evict := w.Phase != Later && r.Allowance(model.Evict) > 0
	for _, entry := range w.Entries {
		if entry.TTL.On {
			moves = append(moves, Move{Action: model.ActionExpire, Slot: entry.Slot})
		}
		if evict && (entry.Local || entry.TTL.On || r.Scenario.Eviction == model.AllKeys) {
			moves = append(moves, Move{Action: model.ActionEvict, Slot: entry.Slot})
		}
	}
	if w.Phase != Later && r.Allowance(model.Restart) > 0 && len(w.Entries) > 0 && !w.Entries[0].Local {
		moves = append(moves, Move{Action: model.ActionRestart})
	}
	return moves
}

func (r *Rules) starts(w *World) []Move {
	var moves []Move
	for _, role := range []model.Role{model.RoleReader, model.RoleWriter, model.RoleWarmUp, model.RoleLaterRead} {
		for node := range r.Scenario.Nodes {
			allowed := w.Phase != Later || role == model.RoleLaterRead
			if role == model.RoleWarmUp {
				allowed = w.Phase == Warming && w.Warmed&(1<<node) == 0
			}
			if allowed {
				moves = append(moves, Move{Action: model.ActionStart, Role: role, Node: node})
			}
		}
	}
	return moves
}

func (r *Rules) queueMoves(w *World, q int) []Move {
	var moves []Move
	queue := w.Queues[q]
	for i, message := range queue.Messages {
		if r.Timed() && message.Lag.On && (queue.Busy || i > 0) {
			moves = append(moves, Move{Action: model.ActionReady, Queue: q, Position: i})
		}
		if queue.Busy || i > 0 && !r.allows(w, model.Reorder) {
			continue
		}
		moves = append(moves, Move{Action: model.ActionDeliver, Queue: q, Position: i})
		if r.allows(w, model.Duplicate) {
			moves = append(moves, Move{Action: model.ActionDeliver, Queue: q, Position: i, Duplicate: true})
		}
		if i == 0 && q != ChangeStream && r.allows(w, model.Lose) {
			moves = append(moves, Move{Action: model.ActionLose, Queue: q})
		}
	}
	return moves
}

// ActorMoves lists what a can do next, its ordinary moves first. The caller
// keeps to the timers and to the counts of faults.
func (r *Rules) ActorMoves(w *World, a *Actor) []Move {
	if a.Role == model.RoleLateCall {
		return []Move{{Action: model.ActionLand}}
	}
	var moves []Move
	add := func(action model.Action, possible bool) {
		if possible {
			moves = append(moves, Move{Action: action})
		}
	}
	switch op := a.At.Op; {
	case a.Returning:
		add(model.ActionReturn, true)
	case op.Kind.IsCall():
		add(model.ActionCall, true)
		add(model.ActionFail, op.CanFail() && r.allows(w, model.Fail))
		add(model.ActionTimeout, op.CanFail() && a.MayPause && r.allows(w, model.Timeout))
	case op.Kind == optree.End:
		add(model.ActionEnd, true)
	case op.Kind == optree.Choose:
		for choice := range op.Options {
			moves = append(moves, Move{Action: model.ActionRun, Choice: choice})
		}
	default:
		add(model.ActionRun, !a.Blocked(w))
	}
	add(model.ActionPause, a.MayPause && r.allows(w, model.Pause))
	add(model.ActionCrash, r.allows(w, model.Crash))
	return moves
}

func (r *Rules) allows(w *World, fault model.Fault) bool {
	return w.Phase == Running && r.Allowance(fault) > 0
}
