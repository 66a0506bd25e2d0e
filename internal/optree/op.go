package optree

import (
	"bytes"

	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// Kind is a kind of operation.
type Kind uint8

// The calls. Those up to Atomic go to a store.
const (
	Get Kind = iota + 1
	Set
	Add
	Delete
	Expire
	Incr
	Watch
	CAS
	Atomic
	DBRead
	Commit
	ReplicaRead
	Publish
)

// The operations that are not calls.
const (
	Sleep Kind = iota + Publish + 1
	Spawn
	NewToken
	Now
	Choose
	NodeNumber
	Draft
	Lock
	Unlock
	JoinFlight
	FinishFlight // Value is the flight's result
	Forget
	FinishAtomic // Value is the atomic's result
	Begin        // a root, whose reply is the function's argument
	End          // Value is the function's result
	Mistake      // the function cannot go on; Node.Err says why
)

// IsCall reports whether k is a round trip.
func (k Kind) IsCall() bool { return k >= Get && k <= Publish }

// UsesStore reports whether k is a call to a cache.
func (k Kind) UsesStore() bool { return k >= Get && k <= Atomic }

// ReadsDB reports whether k loads the database or its replica.
func (k Kind) ReadsDB() bool { return k == DBRead || k == ReplicaRead }

// Op is one operation with its arguments.
type Op struct {
	Kind    Kind
	Local   bool // the store, lock or flight belongs to the actor's node
	Key     string
	Value   model.Value
	TTL     model.Millis // 0 for none; also the length of a Sleep
	Options int          // of a Choose
	Absent  bool         // a Commit makes a row that does not exist
	Pure    bool         // an Atomic tells its caller nothing but its result
	Line    int
}

var names = map[Kind]string{
	Get: "get", Set: "set", Add: "add", Delete: "delete", Expire: "expire", Incr: "incr",
	Watch: "watch", CAS: "cas", Atomic: "atomic",
	DBRead: "db.read", Commit: "db.commit", ReplicaRead: "replica.read", Publish: "bus.publish",
	Sleep: "sleep", Spawn: "spawn", NewToken: "token", Now: "now", Choose: "choose",
	NodeNumber: "node", Draft: "db.draft", Lock: "locked", Unlock: "unlock",
	JoinFlight: "singleflight", FinishFlight: "finish", Forget: "forget",
}

// Name spells the operation as a strategy does.
func (op Op) Name() string {
	switch {
	case op.Kind.UsesStore():
		return StoreName(op.Local) + "." + names[op.Kind]
	case (op.Kind == Lock || op.Kind == Unlock) && !op.Local:
		return "db." + names[op.Kind]
	}
	return names[op.Kind]
}

// StoreName spells a store as a strategy does.
func StoreName(local bool) string {
	if local {
		return "local"
	}
	return "cache"
}

// CanFail reports whether op is a call to the shared cache or the bus.
func (op Op) CanFail() bool { return op.Kind == Publish || op.Kind.UsesStore() && !op.Local }

// same compares all but the line.
func (op Op) same(other Op) bool {
	mine, theirs := op.Value, other.Value
	op.Value, op.Line, other.Value, other.Line = nil, 0, nil, 0
	if op != other {
		return false
	}
	return mine == nil && theirs == nil || bytes.Equal(value.Encode(mine), value.Encode(theirs))
}

// Branch says which way an actor goes on from an operation.
type Branch uint8

// The branches.
const (
	Done   Branch = iota // the operation is over, with Reply.Value
	Failed               // the call failed
	Enter                // run the function: an atomic's body, a flight as its leader, or a task
)

// Reply is what the world answers to an operation.
type Reply struct {
	Branch Branch
	Value  model.Value
}
