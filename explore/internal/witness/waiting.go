package witness

import (
	"github.com/stalemate/stalemate/internal/play"
)

// A Waiter is an actor that is still running at the end of a trace.
type Waiter struct {
	Name     string
	Node     int
	ReadsDB  bool
	OwnsNode bool     // it holds a mutex or leads a flight
	Holds    []string // locks and flights
	WaitsFor string   // the lock or flight that blocks it, if any
}

func waiters(p *play.Player) []Waiter {
	var all []Waiter
	for _, a := range p.Actors {
		waiter := Waiter{Name: a.Name, Node: a.Node, ReadsDB: a.ReadsDB(), OwnsNode: len(a.Leads) > 0}
		for _, lock := range a.Locks {
			waiter.Holds = append(waiter.Holds, play.LockName(lock.Local, lock.Key))
			waiter.OwnsNode = waiter.OwnsNode || lock.Local
		}
		for _, flight := range p.World.Flights {
			if len(a.Follows) > 0 && a.Follows[0] == flight.ID {
				waiter.WaitsFor = "flight " + flight.Key
			}
			for _, led := range a.Leads {
				if led == flight.ID {
					waiter.Holds = append(waiter.Holds, "flight "+flight.Key)
				}
			}
		}
		if op := a.At.Op; waiter.WaitsFor == "" && a.Blocked(p.World) {
			waiter.WaitsFor = play.LockName(op.Local, op.Key)
		}
		all = append(all, waiter)
	}
	return all
}
