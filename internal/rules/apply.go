package rules

import (
	"slices"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// A Performed operation has the world's values, not the tree's.
type Performed struct {
	Op    optree.Op
	Reply model.Value
}

// An Event is what a move did.
type Event struct {
	Performed             // the actor's operation; for a queue's move, Op.Value is the message
	Inner     []Performed // the calls inside an atomic

	Born    *Actor         // a request, task, handler or late call that starts here
	Gone    bool           // the actor has ended, crashed or landed
	Read    *model.Read    // a read ends here; its Staleness is for the caller, who knows the time
	Reached []*optree.Node // the nodes that actors arrived at
	Err     *model.Error   // the strategy made a mistake, and the schedule ends here
}

// step is one move being applied.
type step struct {
	*Rules
	w     *World
	event Event
}

// Apply makes a move of WorldMoves, with a nil, or of ActorMoves. It changes w and a in place.
func (r *Rules) Apply(w *World, a *Actor, m Move) Event {
	s := step{Rules: r, w: w}
	if a == nil {
		s.worldMove(m)
	} else {
		s.actorMove(a, m)
	}
	return s.event
}

func (s *step) worldMove(m Move) {
	w := s.w
	switch m.Action {
	case model.ActionStart:
		s.start(m.Role, m.Node)
	case model.ActionExpire:
		w.remove(m.Slot)
	case model.ActionEvict:
		w.enter(Running)
		w.remove(m.Slot)
	case model.ActionRestart:
		w.enter(Running)
		for len(w.Entries) > 0 && !w.Entries[0].Local {
			w.remove(w.Entries[0].Slot)
		}
	case model.ActionReplicate:
		w.Replica, w.Backlog = w.Backlog[0].Row, w.Backlog[1:]
	case model.ActionReady:
		w.Queues[m.Queue].Messages[m.Position].Lag = Timer{}
	case model.ActionLose:
		s.dequeue(m)
	case model.ActionDeliver:
		s.deliver(m)
	}
}

func (s *step) actorMove(a *Actor, m Move) {
	if !a.Returning {
		s.event.Op = a.op()
	}
	switch m.Action {
	case model.ActionCall:
		s.event.Reply = s.call(a)
		a.Returning, a.Loading = true, s.event.Op.Kind.ReadsDB()
	case model.ActionLand:
		s.event.Reply = s.call(a)
		s.leave(a)
	case model.ActionTimeout:
		s.event.Born = s.lateCall(a)
		a.MayPause = false
		s.fail(a)
	case model.ActionFail:
		s.fail(a)
	case model.ActionReturn:
		s.begin(a)
	case model.ActionPause:
		a.Timer.Limit += s.Scenario.Pause
		a.MayPause = false
	case model.ActionRun:
		s.run(a, m.Choice)
		s.begin(a)
	case model.ActionEnd:
		s.end(a)
	case model.ActionCrash:
		s.crash(a)
	}
}

// op returns a's next operation with the world's values.
func (a *Actor) op() optree.Op {
	op := a.At.Op
	op.Value = a.Names.Resolve(op.Value)
	return op
}

// enter moves w on to phase.
func (w *World) enter(phase Phase) { w.Phase, w.Warmed = phase, 0 }

// Settle readies a settled world for later reads.
func (w *World) Settle() { w.enter(Later) }

func (s *step) start(role model.Role, node int) {
	w, a := s.w, &Actor{Role: role, Node: node}
	switch role {
	case model.RoleWarmUp:
		w.Warmed |= 1 << node
	case model.RoleLaterRead:
		w.enter(Later)
	default:
		w.enter(Running)
	}
	if a.IsRead() {
		a.Floor, a.SeenFloor = w.Acked, w.Seen
	} else {
		a.Origin = optree.Write
	}
	s.launch(a, nil)
}

// launch sets a new request or handler going.
func (s *step) launch(a *Actor, argument model.Value) {
	a.At, a.Names = s.Tree.Start(a.Origin, argument)
	s.event.Reached = append(s.event.Reached, a.At)
	s.event.Born = a
	s.begin(a)
}

// begin starts a's next operation.
func (s *step) begin(a *Actor) {
	op := a.At.Op
	a.Returning, a.Loading, a.MayPause, a.Timer = false, false, op.Kind.IsCall(), Timer{}
	if op.Kind.IsCall() || op.Kind == optree.Sleep {
		a.Timer = s.w.timer(s.Limit(op), op.Kind == optree.Sleep)
	}
}

// Limit is the longest that op lasts without a pause.
func (r *Rules) Limit(op optree.Op) model.Millis {
	switch {
	case op.Kind == optree.Sleep:
		return op.TTL
	case op.CanFail():
		return r.Scenario.CacheLatency
	case op.Kind.IsCall() && !op.Local:
		return r.Scenario.DBLatency
	}
	return 0
}

// advance gives a the reply to its operation.
func (s *step) advance(a *Actor, branch optree.Branch, reply model.Value) {
	a.At, a.Names = s.Tree.Next(a.At, a.Names, optree.Reply{Branch: branch, Value: reply})
	s.event.Reached = append(s.event.Reached, a.At)
}

func (s *step) fail(a *Actor) {
	s.event.Reply = model.Down
	s.advance(a, optree.Failed, nil)
	a.Returning = true
}

// lateCall splits off the call that a is giving up on. It keeps the call's timer and a's watches.
func (s *step) lateCall(a *Actor) *Actor {
	late := &Actor{
		Role: model.RoleLateCall, Origin: a.Origin, Node: a.Node, Hops: a.Hops,
		At: a.At, Names: a.Names, Timer: a.Timer,
	}
	late.Timer.Limit += s.Scenario.Pause
	for _, watch := range a.Watches {
		if i, ok := s.w.unbroken(watch); ok {
			s.w.Watched[i].Watchers++
			late.Watches = append(late.Watches, watch)
		}
	}
	return late
}

// call makes a's call take effect and returns its reply.
func (s *step) call(a *Actor) model.Value {
	var reply model.Value
	switch op := s.event.Op; op.Kind {
	case optree.Atomic:
		return s.atomic(a)
	case optree.DBRead:
		reply = s.w.Row
	case optree.ReplicaRead:
		reply = s.w.Replica
	case optree.Commit:
		reply = s.commit(a, op)
	case optree.Publish:
		for q := ChangeStream + 1; q < len(s.w.Queues); q++ {
			s.enqueue(q, op.Value, a.Hops+1)
		}
		reply = model.Bool(true)
	default:
		reply = s.storeCall(a, op)
	}
	if a.Role != model.RoleLateCall && s.event.Err == nil {
		s.advance(a, optree.Done, reply)
	}
	return reply
}

func (s *step) commit(a *Actor, op optree.Op) value.Row {
	w := s.w
	row, isDraft := op.Value.(value.Row)
	if !isDraft {
		w.Taken++
		row.Version = w.Taken
	}
	row.Absent = op.Absent
	w.Row, w.Highest = row, max(w.Highest, row.Version)
	if a.Role == model.RoleWriter {
		a.Committed = max(a.Committed, row.Version)
	}
	if s.Lagging {
		w.Backlog = append(w.Backlog, Lagging{row, w.timer(s.Scenario.ReplicaLag, false)})
	} else {
		w.Replica = row
	}
	if s.Tree.Strategy.OnCommit != nil {
		s.enqueue(ChangeStream, row, a.Hops+1)
	}
	return row
}

// run performs an operation that is not a call.
func (s *step) run(a *Actor, choice int) {
	w, op := s.w, s.event.Op
	var reply model.Value
	switch op.Kind {
	case optree.Mistake:
		s.event.Err = a.At.Err
		return
	case optree.JoinFlight:
		s.joinFlight(a)
		return
	case optree.Spawn:
		task := &Actor{Role: model.RoleTask, Origin: a.Origin, Node: a.Node, Hops: a.Hops + 1, At: a.At, Names: a.Names}
		s.advance(task, optree.Enter, nil)
		s.begin(task)
		s.event.Born = task
	case optree.NewToken:
		reply = value.Token(w.newName())
	case optree.Now:
		reply = value.Stamp(w.newName())
	case optree.Choose:
		reply = model.Int(choice)
	case optree.NodeNumber:
		reply = model.Int(a.Node)
	case optree.Draft:
		w.Taken++
		reply = value.Row{Version: w.Taken}
		if a.Role == model.RoleWriter {
			a.Drafted = w.Taken
		}
	case optree.Lock:
		w.lock(a, a.Slot(op))
	case optree.Unlock:
		w.unlockInnermost(a)
	case optree.FinishFlight:
		w.closeInnermostFlight(a, Finished, op.Value)
	case optree.Forget:
		if flight := w.openFlight(a.Slot(op)); flight != nil {
			flight.Status = Forgotten
		}
	}
	s.event.Reply = reply
	s.advance(a, optree.Done, reply)
}

func (s *step) end(a *Actor) {
	w := s.w
	if a.IsRead() {
		version := s.event.Op.Value.(value.Row).Version
		s.event.Read = &model.Read{
			Version: version, Hit: a.At.Hit,
			Wrong: version != w.Row.Version, Stale: version < w.Row.Version,
			Behind: max(0, a.Floor-version), Backwards: version < a.SeenFloor,
		}
		w.Seen = max(w.Seen, version)
	}
	w.Acked, w.Promised = max(w.Acked, a.Drafted), max(w.Promised, a.Drafted)
	s.leave(a)
}

func (s *step) crash(a *Actor) {
	w := s.w
	if a.Role == model.RoleOnCommit {
		again := Message{Value: a.Message, Hops: a.Hops, Lag: w.timer(s.Scenario.DeliveryLag, false)}
		w.Queues[ChangeStream].Messages = slices.Insert(w.Queues[ChangeStream].Messages, 0, again)
	}
	for len(a.Locks) > 0 {
		w.unlockInnermost(a)
	}
	for len(a.Leads) > 0 {
		w.closeInnermostFlight(a, Abandoned, nil)
	}
	if len(a.Follows) > 0 {
		w.unfollow(a)
	}
	s.leave(a)
}

// leave takes a out of the world.
func (s *step) leave(a *Actor) {
	w := s.w
	for _, watch := range a.Watches {
		w.unwatch(watch)
	}
	w.Acked = max(w.Acked, a.Committed)
	switch a.Role {
	case model.RoleOnCommit:
		w.Queues[ChangeStream].Busy = false
	case model.RoleOnMessage:
		w.Queues[a.Node+1].Busy = false
	}
	s.event.Gone = true
}
