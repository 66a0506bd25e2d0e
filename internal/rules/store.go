package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// storeCall applies a call other than atomic to a cache, and returns its reply.
func (s *step) storeCall(a *Actor, op optree.Op) model.Value {
	w, slot := s.w, a.Slot(op)
	held := w.Entry(slot)
	done := true
	switch op.Kind {
	case optree.Watch:
		w.watch(a, slot)
		fallthrough
	case optree.Get:
		if held == nil {
			return nil
		}
		return held.Value
	case optree.Incr:
		return s.incr(a, op, held)
	case optree.Delete:
		w.remove(slot)
		return model.Bool(true)
	case optree.Expire:
		if held != nil {
			w.put(Entry{slot, held.Value, w.ttl(op.TTL), held.Line})
		}
		return model.Bool(held != nil)
	case optree.Add:
		done = held == nil
	case optree.CAS:
		if i, watching := find(a.Watches, slot); watching {
			_, done = w.unbroken(a.Watches[i])
		} else {
			done = false
		}
	}
	if done {
		w.put(Entry{slot, op.Value, w.ttl(op.TTL), op.Line})
	}
	return model.Bool(done)
}

func (s *step) incr(a *Actor, op optree.Op, held *Entry) model.Value {
	entry := Entry{Slot: a.Slot(op), Value: model.Int(0)}
	if held != nil {
		entry = *held
	}
	count, ok := entry.Value.(model.Int)
	if !ok || count == math.MaxInt64 {
		s.event.Err = s.Tree.Mistake(op.Line, fmt.Sprintf("%s of key %q, which holds the %s %v: incr needs an integer that can grow",
			op.Name(), op.Key, entry.Value.Type(), entry.Value))
		return nil
	}
	entry.Value, entry.Line = count+1, op.Line
	s.w.put(entry)
	return entry.Value
}

// atomic runs the whole body of a's atomic and returns its result.
func (s *step) atomic(a *Actor) model.Value {
	call, names := a.At, a.Names
	s.advance(a, optree.Enter, nil)
	for a.At.Op.Kind != optree.FinishAtomic {
		if a.At.Err != nil {
			s.event.Err = a.At.Err
			return nil
		}
		op := a.op()
		reply := s.storeCall(a, op)
		if s.event.Err != nil {
			return nil
		}
		s.event.Inner = append(s.event.Inner, Performed{op, reply})
		s.advance(a, optree.Done, reply)
	}
	result := a.op().Value
	switch {
	case a.Role == model.RoleLateCall: // nobody hears the result
	case call.Op.Pure:
		a.At, a.Names = call, names
		s.advance(a, optree.Done, result)
	default:
		s.advance(a, optree.Done, nil)
	}
	return result
}

func (w *World) ttl(length model.Millis) Timer {
	if length == 0 {
		return Timer{}
	}
	return w.timer(length, true)
}

func (w *World) put(entry Entry) {
	if i, ok := find(w.Entries, entry.Slot); ok {
		w.Entries[i] = entry
	} else {
		w.Entries = slices.Insert(w.Entries, i, entry)
	}
	w.breakWatches(entry.Slot)
}

// remove deletes a key. That is a change only if the key was present.
func (w *World) remove(slot Slot) {
	if i, ok := find(w.Entries, slot); ok {
		w.Entries = slices.Delete(w.Entries, i, i+1)
		w.breakWatches(slot)
	}
}

func (w *World) breakWatches(slot Slot) {
	if i, ok := find(w.Watched, slot); ok {
		w.Watched = slices.Delete(w.Watched, i, i+1)
	}
}

func (w *World) watch(a *Actor, slot Slot) {
	mine, watching := find(a.Watches, slot)
	if watching {
		w.unwatch(a.Watches[mine])
	} else {
		a.Watches = slices.Insert(a.Watches, mine, Watch{Slot: slot})
	}
	i, ok := find(w.Watched, slot)
	if !ok {
		w.Watched = slices.Insert(w.Watched, i, Watched{Slot: slot, ID: value.Token(w.newName())})
	}
	w.Watched[i].Watchers++
	a.Watches[mine].ID = w.Watched[i].ID
}

func (w *World) unwatch(watch Watch) {
	if i, ok := w.unbroken(watch); ok {
		if w.Watched[i].Watchers--; w.Watched[i].Watchers == 0 {
			w.breakWatches(watch.Slot)
		}
	}
}

// unbroken finds the Watched key of a watch whose key has not changed.
func (w *World) unbroken(watch Watch) (int, bool) {
	i, ok := find(w.Watched, watch.Slot)
	return i, ok && w.Watched[i].ID == watch.ID
}
