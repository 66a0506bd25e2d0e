package space

import (
	"slices"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// A builder works out the outcomes of one actor, or of none, in one world.
type builder struct {
	*Space
	from     *World
	mover    *Actor
	outcomes []*Outcome
}

// A chain is the moves of one outcome so far, and where they lead.
type chain struct {
	story
	world    *rules.World
	notes    Notes
	actors   []*rules.Actor // the mover, then the births; nil once gone
	subject  int            // the index of the actor whose moves may join the chain
	visible  bool           // a move has done something that others can tell the moment of
	observes bool
	slack    model.Millis // the subject's
	sawOld   bool         // the subject was handed a row older than an ended write or read
}

func (b *builder) build() {
	root := &chain{world: b.from.Clone(), notes: b.from.Notes, actors: []*rules.Actor{nil}}
	root.world.Names = firstFreshName
	if b.mover == nil {
		root.subject = 1
		b.branch(root, slices.DeleteFunc(b.stepRules.WorldMoves(root.world), b.redundant))
		return
	}
	a := b.mover.Clone()
	a.Rename(rules.Renaming{
		Stamp: func(stamp value.Stamp) value.Stamp { return stamp },
		Token: func(token value.Token) value.Token {
			if token == private {
				root.world.Names++
				return value.Token(root.world.Names)
			}
			return token
		},
	})
	root.actors[0], root.Source, root.slack = a, b.mover.source, b.mover.slack
	b.branch(root, b.stepRules.ActorMoves(root.world, a))
}

// redundant reports whether a move of the world is left to another move or another search.
func (b *builder) redundant(m rules.Move) bool {
	switch {
	case m.Action == model.ActionReady:
		return b.uses(Fusing) && !b.mayBeDue(m)
	case m.Action != model.ActionStart:
		return false
	case m.Role == model.RoleLaterRead && b.from.Phase != rules.Later:
		return true // see Stepper.Settle
	case b.Features&nodeFeature(m.Role == model.RoleWriter) != 0:
		return false
	case m.Role == model.RoleWarmUp:
		return b.from.Warmed != 1<<m.Node-1
	}
	return m.Node > 0
}

// mayBeDue reports whether a message's lag can run out before its turn. Being
// ready only takes choices away, so until then that can wait. Lags end in the
// order of the queue, unless a crash has put a message back in front.
func (b *builder) mayBeDue(m rules.Move) bool {
	queue := b.from.Queues[m.Queue]
	if m.Queue == rules.ChangeStream && b.stepRules.Allowance(model.Crash) > 0 {
		return true
	}
	return queue.Busy && (m.Position == 0 || !queue.Messages[m.Position-1].Lag.On)
}

func nodeFeature(writer bool) Features {
	if writer {
		return WriterNodes
	}
	return ReaderNodes
}

// branch continues c, which it uses up, with each of the moves.
func (b *builder) branch(c *chain, moves []rules.Move) {
	for i, move := range moves {
		next := c
		if i < len(moves)-1 {
			next = c.clone()
		}
		highest := next.world.Highest
		b.apply(next, move)
		if b.asks(Staleness) && next.notes.Observed == 0 && next.world.Highest > highest {
			observing := next.clone()
			observing.notes.Observed = value.Below(next.world.Highest) &^ value.Below(highest)
			b.extend(observing)
		}
		b.extend(next)
	}
}

func (b *builder) extend(c *chain) {
	var moves []rules.Move
	if a := c.actor(); a != nil && c.Err == nil && c.needs&^b.Features == 0 && b.joins(c, a) {
		// A crash can take a message with it before its handler has done anything. Any other
		// crash is a step of its own, or does no more than never starting or than ending.
		mayCrash := c.Moves[len(c.Moves)-1].Action == model.ActionDeliver && !a.Blocked(c.world)
		moves = slices.DeleteFunc(b.stepRules.ActorMoves(c.world, a), func(m rules.Move) bool {
			return m.Action == model.ActionCrash && !mayCrash || m.Action == model.ActionPause && a.Returning
		})
	}
	if len(moves) == 0 {
		b.finish(c)
		return
	}
	b.branch(c, moves)
}

// joins reports whether a's next move can be part of the same step. A step has
// at most one visible move. Whatever comes before that move could as well
// happen just before it, and whatever follows is at its worst when earliest.
func (b *builder) joins(c *chain, a *rules.Actor) bool {
	if !b.uses(Fusing) {
		return false
	}
	if a.Returning {
		// With limits, the wait between an effect and its return is a wait like any other.
		return !b.stepRules.Timed() || a.Timer.Limit == 0 || b.foldsReturn(a) || b.mayEndEarly(c, a)
	}
	switch kind := a.At.Op.Kind; {
	case kind == optree.Choose:
		return len(c.Moves) < maxJoinedChoices
	case kind == optree.NewToken, kind == optree.NodeNumber, kind == optree.Mistake:
		return true
	case kind == optree.End && a.IsRead() && b.asks(Staleness) && c.world.Row.Version < c.world.Highest:
		// The row has gone back, so a commit just before the end can make a read stale since long ago.
		return !c.visible
	case kind == optree.End, kind == optree.Spawn:
		// A crash just before a spawn loses the task, and one just before on_commit ends repeats its
		// message. Before any other end it does no more than the end.
		crashMatters := b.stepRules.Allowance(model.Crash) > 0 && (kind == optree.Spawn || a.Role == model.RoleOnCommit)
		// Outside Running, a read's own task can change the row it is judged by.
		return !c.visible || c.world.Phase == rules.Running && !crashMatters
	case kind.IsCall(), kind == optree.Sleep:
		// A database read must be seen under way. With limits a call needs time, unless
		// it has none or is the first of a request, which can start later.
		instant := kind.IsCall() && (c.Moves[0].Action == model.ActionStart || a.Timer.Limit == 0 && c.slack == 0)
		return !c.visible && !kind.ReadsDB() && (instant || !b.stepRules.Timed())
	}
	return !c.visible
}

// foldsReturn reports whether a's wait for its reply can become the slack of its next call.
func (b *builder) foldsReturn(a *rules.Actor) bool {
	return b.stepRules.Timed() && b.uses(Slack) && b.uses(LooseClocks) && a.Returning && a.Timer.Limit > 0 && a.At.Op.Kind.IsCall()
}

// mayEndEarly reports whether nothing is lost if a's last reply comes at once.
// A handler holds up its queue, and a read grows staler.
func (b *builder) mayEndEarly(c *chain, a *rules.Actor) bool {
	if a.At.Op.Kind != optree.End || c.world.Phase != rules.Running {
		return false
	}
	if a.IsRead() && b.asks(Staleness) {
		return c.notes.Observed != 0 && c.notes.Observed&value.VersionsIn(a.At.Op.Value) == 0
	}
	return a.Role != model.RoleOnCommit && a.Role != model.RoleOnMessage
}

// maxJoinedChoices keeps a loop of choices from multiplying out inside one step.
const maxJoinedChoices = 4

func (c *chain) actor() *rules.Actor {
	if c.subject < len(c.actors) {
		return c.actors[c.subject]
	}
	return nil
}

func (c *chain) clone() *chain {
	d := *c
	d.Moves, d.reached = slices.Clip(c.Moves), slices.Clip(c.reached)
	d.world, d.actors = c.world.Clone(), slices.Clone(c.actors)
	for i, a := range d.actors {
		if a != nil {
			d.actors[i] = a.Clone()
		}
	}
	return &d
}

// apply makes one move of the plain rules at the end of c.
func (b *builder) apply(c *chain, m rules.Move) {
	a := c.actor()
	var known value.Versions
	var folded rules.Timer
	if a != nil {
		known = a.At.Versions
		if m.Action == model.ActionReturn && b.uses(Fusing) && b.foldsReturn(a) {
			folded = a.Timer
		}
	}
	if b.asks(Causes) {
		c.noteFaults(a, m)
	}
	event := b.stepRules.Apply(c.world, a, m)
	c.Moves, c.reached, c.Err = append(c.Moves, m), append(c.reached, event.Reached...), event.Err
	c.visible = c.visible || b.isVisible(m, event.Op.Kind)
	if born := event.Born; born != nil {
		if m.Role == model.RoleWarmUp && b.Features&ReaderNodes == 0 {
			born.Node = 0
		}
		c.actors = append(c.actors, born)
		c.Births++
	}
	if a == nil {
		return
	}
	if m.Action != model.ActionPause {
		c.slack = folded.Limit
	}
	if folded.On {
		a.Timer.Start = folded.Start
	}
	b.observe(c, a, event, a.At.Versions&^known)
	if event.Gone {
		c.actors[c.subject] = nil
	}
}

func (b *builder) isVisible(m rules.Move, kind optree.Kind) bool {
	switch m.Action {
	case model.ActionDeliver:
		return m.Duplicate // which takes a place in the queue
	case model.ActionStart, model.ActionReturn, model.ActionPause:
		return false
	case model.ActionRun:
		return kind != optree.Choose && kind != optree.NewToken && kind != optree.NodeNumber && kind != optree.Sleep
	}
	return true
}
