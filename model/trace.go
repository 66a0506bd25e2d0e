package model

// A Trace is one schedule with all that happened in it.
type Trace struct {
	RowExists bool   `json:"row_exists"` // whether version 0 exists
	Steps     []Step `json:"steps"`
	Cause     string `json:"cause,omitempty"` // why it goes wrong, in plain sentences
}

// A Step is one instant of a schedule. The fields down to Faults say what
// happens; the rest follow from those.
type Step struct {
	At       Millis  `json:"at_ms"`
	Action   Action  `json:"action"`
	Actor    string  `json:"actor,omitempty"`    // such as "reader 1"; none for the world's own steps
	Role     Role    `json:"role,omitempty"`     // the actor's
	Node     int     `json:"node"`               // of the actor, the local store or the subscription
	Store    string  `json:"store,omitempty"`    // "cache" or "local", for an expiry or eviction
	Queue    string  `json:"queue,omitempty"`    // "commits" or "bus"
	Position int     `json:"position,omitempty"` // of the message in its queue, from 0
	Choice   int     `json:"choice,omitempty"`   // the index that choose() takes
	Faults   []Fault `json:"faults,omitempty"`

	Call
	Inner []Call `json:"inner,omitempty"` // what an atomic did inside
	Read  *Read  `json:"read,omitempty"`  // set where a read ends

	Text  string   `json:"text"`            // the step in a few words
	Minor bool     `json:"minor,omitempty"` // bookkeeping that a picture can leave out
	After Snapshot `json:"after"`
}

// A Call is an operation of a strategy, with its values as text.
type Call struct {
	Name  string `json:"call,omitempty"` // as the strategy spells it: "cache.get", "sleep"
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
	TTL   Millis `json:"ttl_ms,omitempty"` // also the length of a sleep
	Reply string `json:"reply,omitempty"`
	Line  int    `json:"line,omitempty"`
	Brief string `json:"brief,omitempty"` // all of the above in a few words
}

// A Read is the outcome of one read.
type Read struct {
	Version   int    `json:"version"`
	Hit       bool   `json:"hit"`          // the row came from a cache
	Wrong     bool   `json:"wrong"`        // the database has another version
	Stale     bool   `json:"stale"`        // the database has a higher version
	Staleness Millis `json:"staleness_ms"` // since the first commit of a higher version, if Stale
	Behind    int    `json:"behind"`       // versions below a write that ended before the read started
	Backwards bool   `json:"backwards"`    // below a read that ended before this one started
}

// A Snapshot is what the database and the caches hold.
type Snapshot struct {
	DB      string `json:"db"`
	Replica string `json:"replica,omitempty"` // only if the schedule involves it
	Keys    []Held `json:"keys,omitempty"`
}

// Held is one key of a cache.
type Held struct {
	Store string `json:"store"` // "cache" or "local"
	Node  int    `json:"node"`  // 0 for "cache"
	Key   string `json:"key"`
	Value string `json:"value"`
	TTL   Millis `json:"ttl_ms,omitempty"` // as last set
	Wrong bool   `json:"wrong,omitempty"`  // it holds a version other than the database's
	Stale bool   `json:"stale,omitempty"`  // it holds a version below the database's
}

// An Action is a kind of Step.
type Action string

// The actions of an actor.
const (
	ActionStart   Action = "start"   // a request begins
	ActionCall    Action = "call"    // a call takes effect
	ActionReturn  Action = "return"  // its reply arrives
	ActionRun     Action = "run"     // an operation that is no call, or the end of a sleep
	ActionEnd     Action = "end"     // the actor's function returns
	ActionPause   Action = "pause"   // the running call may last longer
	ActionCrash   Action = "crash"   // the actor stops for good
	ActionFail    Action = "fail"    // a call fails without effect
	ActionTimeout Action = "timeout" // a call reports failure and stays on its way
	ActionLand    Action = "land"    // a call that timed out takes effect
)

// The actions of the world.
const (
	ActionExpire    Action = "expire"    // a TTL runs out
	ActionEvict     Action = "evict"     // a key vanishes
	ActionRestart   Action = "restart"   // the shared cache loses every key
	ActionReplicate Action = "replicate" // the replica applies the next commit
	ActionReady     Action = "ready"     // a message that must wait its turn has arrived
	ActionDeliver   Action = "deliver"   // a handler starts on a message
	ActionLose      Action = "lose"      // a node misses a message
)

// A Role is a kind of actor.
type Role string

// The roles.
const (
	RoleWarmUp    Role = "warm-up" // a warming read, before all else
	RoleReader    Role = "reader"
	RoleWriter    Role = "writer"
	RoleLaterRead Role = "later read" // a read once the system has settled
	RoleTask      Role = "task"       // started by spawn
	RoleOnCommit  Role = "on_commit"
	RoleOnMessage Role = "on_message"
	RoleLateCall  Role = "late call" // a call that timed out and is still on its way
)
