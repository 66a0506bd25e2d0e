package rules

import (
	"slices"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

func (w *World) lock(a *Actor, slot Slot) {
	i, _ := find(w.Locks, slot)
	w.Locks = slices.Insert(w.Locks, i, slot)
	a.Locks = append(a.Locks, slot)
}

func (w *World) unlockInnermost(a *Actor) {
	last := len(a.Locks) - 1
	i, _ := find(w.Locks, a.Locks[last])
	w.Locks = slices.Delete(w.Locks, i, i+1)
	a.Locks = a.Locks[:last]
}

// joinFlight makes a lead a flight or follow one, or wakes it if it follows one that is over.
func (s *step) joinFlight(a *Actor) {
	w, slot := s.w, a.Slot(s.event.Op)
	if len(a.Follows) > 0 {
		if over := w.unfollow(a); over.Status == Finished {
			s.event.Reply = over.Result
			s.advance(a, optree.Done, over.Result)
			return
		}
	}
	if flight := w.openFlight(slot); flight != nil {
		flight.Followers++
		a.Follows = []value.Token{flight.ID}
		return
	}
	i, _ := find(w.Flights, slot)
	for i < len(w.Flights) && w.Flights[i].Slot == slot {
		i++
	}
	w.Flights = slices.Insert(w.Flights, i, Flight{Slot: slot, ID: value.Token(w.newName())})
	a.Leads = append(a.Leads, w.Flights[i].ID)
	s.advance(a, optree.Enter, nil)
}

func (w *World) openFlight(slot Slot) *Flight {
	if i := slices.IndexFunc(w.Flights, func(f Flight) bool { return f.Slot == slot && f.Status == Open }); i >= 0 {
		return &w.Flights[i]
	}
	return nil
}

func (w *World) flight(id value.Token) int {
	return slices.IndexFunc(w.Flights, func(f Flight) bool { return f.ID == id })
}

func (w *World) closeInnermostFlight(a *Actor, status FlightStatus, result model.Value) {
	last := len(a.Leads) - 1
	i := w.flight(a.Leads[last])
	a.Leads = a.Leads[:last]
	w.Flights[i].Status, w.Flights[i].Result = status, result
	w.dropFlightIfUnwanted(i)
}

func (w *World) unfollow(a *Actor) Flight {
	i := w.flight(a.Follows[0])
	a.Follows = nil
	w.Flights[i].Followers--
	flight := w.Flights[i]
	w.dropFlightIfUnwanted(i)
	return flight
}

func (w *World) dropFlightIfUnwanted(i int) {
	if w.Flights[i].Status >= Finished && w.Flights[i].Followers == 0 {
		w.Flights = slices.Delete(w.Flights, i, i+1)
	}
}
