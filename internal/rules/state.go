// Package rules is the state of the world and its one step. The checker, the
// simulator and the trace player all move through Rules.Apply, so each rule is
// written here once, plainly, with no thought for speed.
//
// A step touches the World and at most one Actor, and may give birth to
// another. Time is not advanced here: timers say what time allows.
package rules

import (
	"cmp"
	"slices"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// Phase is the part of a schedule that is under way.
type Phase uint8

// The phases, in order.
const (
	Warming Phase = iota // warming reads, one at a time
	Running              // readers, writers, faults and pauses
	Later                // later reads, one at a time
)

// A Timer bounds how long its owner can wait.
type Timer struct {
	On    bool
	Exact bool // its owner moves when Limit has passed, and not before
	Limit model.Millis
	Start int64 // World.Now when it started; no part of the state's identity
}

// A Slot names a key, a lock or a flight.
type Slot struct {
	Local bool
	Node  int // 0 unless Local
	Key   string
}

// Compare orders shared slots first, then by node and key.
func (s Slot) Compare(other Slot) int {
	place := func(s Slot) int {
		if s.Local {
			return s.Node
		}
		return -1
	}
	return cmp.Or(cmp.Compare(place(s), place(other)), cmp.Compare(s.Key, other.Key))
}

// An Entry is a key that is present.
type Entry struct {
	Slot
	Value model.Value
	TTL   Timer
	Line  int // that stored it
}

// A Watched key has not changed since it was given ID.
type Watched struct {
	Slot
	ID       value.Token
	Watchers int
}

// A Watch is an actor's claim on a Watched key. It is broken once no key has its ID.
type Watch struct {
	Slot
	ID value.Token
}

// A Flight is one run of a single flight.
type Flight struct {
	Slot
	ID        value.Token
	Status    FlightStatus
	Followers int
	Result    model.Value
}

// FlightStatus says what a flight's followers and newcomers find.
type FlightStatus uint8

// The statuses.
const (
	Open      FlightStatus = iota // newcomers follow it
	Forgotten                     // running, but newcomers start their own
	Finished
	Abandoned // its leader crashed
)

// A Message waits in a queue. It is ready once its Lag is off.
type Message struct {
	Value model.Value
	Hops  int
	Lag   Timer
}

// A Queue is the change stream or one node's subscription.
type Queue struct {
	Busy     bool
	Messages []Message
}

// ChangeStream is the index of the on_commit queue. Node n subscribes at n+1.
const ChangeStream = 0

// A Lagging commit has yet to reach the replica.
type Lagging struct {
	Row value.Row
	Lag Timer
}

// World is all the state that belongs to no actor.
type World struct {
	Phase  Phase
	Warmed uint // the nodes that have had a warming read, as bits

	Row     value.Row
	Taken   int // the last version that a commit or draft took
	Highest int // the highest version ever committed
	Replica value.Row
	Backlog []Lagging

	Entries []Entry   // by Slot
	Watched []Watched // by Slot
	Locks   []Slot    // those held, in order
	Flights []Flight  // by Slot, then age
	Queues  []Queue

	Acked    int // the highest version of a write that has ended
	Promised int // the highest draft of a write that has returned
	Seen     int // the highest version that a read has returned

	// Neither of these is part of the state's identity.
	Now   int64 // what a timer that starts now gets as its Start
	Names int   // the last token or stamp handed out
}

// An Actor is a request, a task, a handler, or a call that timed out.
type Actor struct {
	Role   model.Role
	Origin optree.Function // the entry point that its history starts from
	Node   int
	Hops   int // how many tasks and messages lie between it and a request

	At        *optree.Node // its next operation
	Names     optree.Names
	Timer     Timer // of its running call or sleep
	Returning bool  // the last call has had its effect and the reply is on its way
	Loading   bool  // that reply is from the database or the replica
	MayPause  bool

	Watches []Watch       // by Slot
	Locks   []Slot        // those it holds
	Leads   []value.Token // its flights, outermost first
	Follows []value.Token // the flight it waits for, if any

	Message   value.Row // that an on_commit handler was given
	Committed int       // the highest version a writer has committed
	Drafted   int       // and drafted
	Floor     int       // World.Acked when a read started
	SeenFloor int       // World.Seen when a read started
}

// Clone returns a copy that a step can change without touching w.
func (w *World) Clone() *World {
	c := *w
	c.Backlog, c.Entries, c.Watched = slices.Clone(w.Backlog), slices.Clone(w.Entries), slices.Clone(w.Watched)
	c.Locks, c.Flights, c.Queues = slices.Clone(w.Locks), slices.Clone(w.Flights), slices.Clone(w.Queues)
	for i := range c.Queues {
		c.Queues[i].Messages = slices.Clone(c.Queues[i].Messages)
	}
	return &c
}

// Clone returns a copy that a step can change without touching a.
func (a *Actor) Clone() *Actor {
	c := *a
	c.Watches, c.Locks = slices.Clone(a.Watches), slices.Clone(a.Locks)
	c.Leads, c.Follows = slices.Clone(a.Leads), slices.Clone(a.Follows)
	return &c
}

// Idle reports whether nothing is queued or waiting to replicate. An idle world
// with no actors has settled.
func (w *World) Idle() bool { return len(w.Backlog) == 0 && w.Queued() == 0 }

// Queued counts the messages in all queues.
func (w *World) Queued() int {
	count := 0
	for _, q := range w.Queues {
		count += len(q.Messages)
	}
	return count
}

// Urgent reports whether a handler must start before time goes on.
func (w *World) Urgent() bool {
	return slices.ContainsFunc(w.Queues, func(q Queue) bool {
		return !q.Busy && len(q.Messages) > 0 && !q.Messages[0].Lag.On
	})
}

// LostWrite reports whether the row is older than a draft of a write that returned.
func (w *World) LostWrite() bool { return w.Row.Version < w.Promised }

// HoldsWrongRow reports whether some key holds a version other than the database's.
func (w *World) HoldsWrongRow() bool { return slices.ContainsFunc(w.Entries, w.Wrong) }

// Wrong reports whether entry holds a version other than the database's.
func (w *World) Wrong(entry Entry) bool {
	return slices.ContainsFunc(value.Rows(entry.Value), func(row value.Row) bool { return row.Version != w.Row.Version })
}

// Timers lists the running timers: TTLs first, in the order of Entries.
func (w *World) Timers() []*Timer {
	var timers []*Timer
	add := func(t *Timer) {
		if t.On {
			timers = append(timers, t)
		}
	}
	for i := range w.Entries {
		add(&w.Entries[i].TTL)
	}
	for i := range w.Backlog {
		add(&w.Backlog[i].Lag)
	}
	for _, q := range w.Queues {
		for i := range q.Messages {
			add(&q.Messages[i].Lag)
		}
	}
	return timers
}

// Versions returns the versions of which the world holds a copy.
func (w *World) Versions() value.Versions {
	set := value.Only(w.Row.Version) | value.Only(w.Replica.Version)
	for _, lagging := range w.Backlog {
		set |= value.Only(lagging.Row.Version)
	}
	w.eachValue(func(v *model.Value) { set |= value.VersionsIn(*v) })
	return set
}

func (w *World) eachValue(visit func(*model.Value)) {
	for i := range w.Entries {
		visit(&w.Entries[i].Value)
	}
	for i := range w.Flights {
		visit(&w.Flights[i].Result)
	}
	for _, q := range w.Queues {
		for i := range q.Messages {
			visit(&q.Messages[i].Value)
		}
	}
}

// IsRead reports whether a runs the strategy's read function as a request.
func (a *Actor) IsRead() bool {
	return a.Role == model.RoleReader || a.Role == model.RoleWarmUp || a.Role == model.RoleLaterRead
}

// ReadsDB reports whether a has a call to the database or the replica under way.
func (a *Actor) ReadsDB() bool {
	if a.Returning {
		return a.Loading
	}
	return a.At.Op.Kind.ReadsDB()
}

// MayBlock reports whether a's next operation can have to wait for a lock or a flight.
func (a *Actor) MayBlock() bool {
	return !a.Returning && (a.At.Op.Kind == optree.Lock || len(a.Follows) > 0)
}

// Blocked reports whether a waits for a lock or a flight.
func (a *Actor) Blocked(w *World) bool {
	switch {
	case !a.MayBlock():
		return false
	case len(a.Follows) > 0:
		return w.Flights[w.flight(a.Follows[0])].Status < Finished
	}
	return slices.Contains(w.Locks, a.Slot(a.At.Op))
}

// Urgent reports whether a must move before time goes on.
func (a *Actor) Urgent(w *World) bool { return !a.Timer.On && !a.Blocked(w) }

// Slot names the key, lock or flight that op means when a does it.
func (a *Actor) Slot(op optree.Op) Slot {
	if op.Local {
		return Slot{Local: true, Node: a.Node, Key: op.Key}
	}
	return Slot{Key: op.Key}
}

// find returns where slot is, or would go, in a list ordered by Slot.
func find[T interface{ Compare(Slot) int }](list []T, slot Slot) (int, bool) {
	return slices.BinarySearchFunc(list, slot, T.Compare)
}

// Entry returns the key at slot, or nil.
func (w *World) Entry(slot Slot) *Entry {
	if i, ok := find(w.Entries, slot); ok {
		return &w.Entries[i]
	}
	return nil
}

func (w *World) newName() int {
	w.Names++
	return w.Names
}

func (w *World) timer(limit model.Millis, exact bool) Timer {
	return Timer{On: true, Exact: exact, Limit: limit, Start: w.Now}
}
