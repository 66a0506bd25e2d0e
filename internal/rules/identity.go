package rules

import (
	"slices"

	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// A Renaming is asked about each occurrence of a token or stamp, in a fixed order.
type Renaming struct {
	Token func(value.Token) value.Token
	Stamp func(value.Stamp) value.Stamp
}

// Rename replaces the tokens and stamps of w.
func (w *World) Rename(r Renaming) {
	w.eachValue(func(v *model.Value) {
		*v = value.Map(*v, func(part model.Value) model.Value {
			switch part := part.(type) {
			case value.Token:
				return r.Token(part)
			case value.Stamp:
				return r.Stamp(part)
			}
			return part
		})
	})
	for i := range w.Watched {
		w.Watched[i].ID = r.Token(w.Watched[i].ID)
	}
	for i := range w.Flights {
		w.Flights[i].ID = r.Token(w.Flights[i].ID)
	}
}

// Rename replaces the tokens and stamps of a.
func (a *Actor) Rename(r Renaming) {
	a.Names.Tokens, a.Names.Stamps = slices.Clone(a.Names.Tokens), slices.Clone(a.Names.Stamps)
	for _, tokens := range [][]value.Token{a.Names.Tokens, a.Leads, a.Follows} {
		for i := range tokens {
			tokens[i] = r.Token(tokens[i])
		}
	}
	for i := range a.Watches {
		a.Watches[i].ID = r.Token(a.Watches[i].ID)
	}
	for i := range a.Names.Stamps {
		a.Names.Stamps[i] = r.Stamp(a.Names.Stamps[i])
	}
}

// Encode writes all that the future of w depends on, apart from how long its timers have run.
func (w *World) Encode(e *value.Encoding) {
	e.Ints(int(w.Phase), int(w.Warmed), w.Taken, w.Highest, w.Acked, w.Promised, w.Seen)
	e.Row(w.Row)
	e.Row(w.Replica)
	e.Ints(len(w.Backlog), len(w.Entries), len(w.Watched), len(w.Locks), len(w.Flights))
	for _, lagging := range w.Backlog {
		e.Row(lagging.Row)
	}
	for _, entry := range w.Entries {
		entry.encode(e)
		e.Value(entry.Value)
		e.Ints(entry.Line)
		entry.TTL.encode(e)
	}
	for _, watched := range w.Watched {
		watched.encode(e)
		e.Ints(int(watched.ID), watched.Watchers)
	}
	for _, lock := range w.Locks {
		lock.encode(e)
	}
	for _, flight := range w.Flights {
		flight.encode(e)
		e.Ints(int(flight.ID), int(flight.Status), flight.Followers)
		e.Value(flight.Result)
	}
	for _, queue := range w.Queues {
		e.Bools(queue.Busy)
		e.Ints(len(queue.Messages))
		for _, message := range queue.Messages {
			e.Value(message.Value)
			e.Ints(message.Hops)
			message.Lag.encode(e)
		}
	}
}

// Encode writes all that the future of a depends on, apart from At and how long its timer has run.
func (a *Actor) Encode(e *value.Encoding) {
	e.Text(string(a.Role))
	e.Ints(int(a.Origin), a.Node, a.Hops, a.Committed, a.Drafted, a.Floor, a.SeenFloor)
	e.Bools(a.Returning, a.Loading, a.MayPause)
	e.Row(a.Message)
	a.Timer.encode(e)
	for _, tokens := range [][]value.Token{a.Names.Tokens, a.Leads, a.Follows} {
		e.Ints(len(tokens))
		for _, token := range tokens {
			e.Ints(int(token))
		}
	}
	e.Ints(len(a.Names.Stamps), len(a.Watches), len(a.Locks))
	for _, stamp := range a.Names.Stamps {
		e.Ints(int(stamp))
	}
	for _, watch := range a.Watches {
		watch.encode(e)
		e.Ints(int(watch.ID))
	}
	for _, lock := range a.Locks {
		lock.encode(e)
	}
}

func (s Slot) encode(e *value.Encoding) {
	e.Bools(s.Local)
	e.Ints(s.Node)
	e.Text(s.Key)
}

func (t Timer) encode(e *value.Encoding) {
	e.Bools(t.On, t.Exact)
	e.Millis(t.Limit)
}
