package optree

import (
	"time"

	"github.com/stalemate/stalemate/internal/limit"
	"github.com/stalemate/stalemate/model"
)

var _ model.Env = (*Run)(nil)

// Cache implements model.Env.
func (r *Run) Cache() model.Store { return store{run: r} }

// Local implements model.Env.
func (r *Run) Local() model.Store { return store{run: r, local: true} }

// DB implements model.Env.
func (r *Run) DB() model.Database { return database{r} }

// ReadReplica implements model.Env.
func (r *Run) ReadReplica() model.Row { return r.askRow(Op{Kind: ReplicaRead}) }

// Publish implements model.Env.
func (r *Run) Publish(message model.Value) bool {
	return r.ask(Op{Kind: Publish, Value: r.take(message)}).succeeded()
}

// Sleep implements model.Env.
func (r *Run) Sleep(d time.Duration) {
	if d == 0 {
		r.failf("a sleep must be positive")
	}
	r.ask(Op{Kind: Sleep, TTL: r.millis(d)})
}

// Spawn implements model.Env. A task's history is its parent's up to here, so
// running the function again gives it its own copy of everything.
func (r *Run) Spawn(task func()) {
	if r.ask(Op{Kind: Spawn}).Branch == Enter {
		task()
		r.ask(Op{Kind: End})
	}
}

// Token implements model.Env.
func (r *Run) Token() model.Token { return r.ask(Op{Kind: NewToken}).Value.(model.Token) }

// Now implements model.Env.
func (r *Run) Now() model.Stamp { return r.ask(Op{Kind: Now}).Value.(model.Stamp) }

// Choose implements model.Env.
func (r *Run) Choose(n int) int {
	if n < 1 {
		r.failf("choose needs at least one option")
	}
	if n > limit.Choices {
		r.failf("choose has %d options, over the choice limit of %d", n, limit.Choices)
	}
	return int(r.ask(Op{Kind: Choose, Options: n}).Value.(model.Int))
}

// Node implements model.Env.
func (r *Run) Node() int { return int(r.ask(Op{Kind: NodeNumber, Local: true}).Value.(model.Int)) }

// Locked implements model.Env.
func (r *Run) Locked(name string, fn func()) { r.holding(true, name, fn) }

// SingleFlight implements model.Env.
func (r *Run) SingleFlight(name string, fn func() model.Value) model.Value {
	reply := r.ask(Op{Kind: JoinFlight, Local: true, Key: name})
	if reply.Branch != Enter {
		return reply.Value
	}
	result := fn()
	r.ask(Op{Kind: FinishFlight, Local: true, Key: name, Value: r.take(result)})
	return result
}

// Forget implements model.Env.
func (r *Run) Forget(name string) { r.ask(Op{Kind: Forget, Local: true, Key: name}) }

// PureAtomic is Atomic for an fn that can tell its caller nothing but its
// result. Histories that differ only inside fn then share a node.
func (r *Run) PureAtomic(local bool, fn func() model.Value) model.Value {
	return store{r, local}.atomic(!r.tree.KeepAtomics, fn)
}

func (r *Run) holding(local bool, name string, fn func()) {
	r.ask(Op{Kind: Lock, Local: local, Key: name})
	fn()
	r.ask(Op{Kind: Unlock, Local: local, Key: name})
}

func (r *Run) askRow(op Op) model.Row { return r.ask(op).Value.(model.Row) }

func (r *Run) millis(d time.Duration) model.Millis {
	m, err := model.ToMillis(d)
	if err != nil {
		r.failf("%v", err)
	}
	return m
}

func (reply Reply) succeeded() bool { return reply.Value == model.Value(model.Bool(true)) }

func (reply Reply) orDown() model.Value {
	if reply.Branch == Failed {
		return model.Down
	}
	return reply.Value
}

type database struct{ run *Run }

func (d database) Read() model.Row   { return d.run.askRow(Op{Kind: DBRead}) }
func (d database) Commit() model.Row { return d.run.askRow(Op{Kind: Commit}) }
func (d database) Delete() model.Row { return d.run.askRow(Op{Kind: Commit, Absent: true}) }
func (d database) Draft() model.Row  { return d.run.askRow(Op{Kind: Draft}) }
func (d database) Locked(fn func())  { d.run.holding(false, "", fn) }

func (d database) CommitDraft(draft model.Row, exists bool) model.Row {
	if draft != nil && draft.Version() == 0 {
		d.run.tree.SawExistence = true // the new row can be compared with the first
	}
	return d.run.askRow(Op{Kind: Commit, Value: d.run.take(draft), Absent: !exists})
}

type store struct {
	run   *Run
	local bool
}

func (s store) Get(key string) model.Value   { return s.ask(Op{Kind: Get, Key: key}).orDown() }
func (s store) Watch(key string) model.Value { return s.ask(Op{Kind: Watch, Key: key}).orDown() }
func (s store) Incr(key string) model.Value  { return s.ask(Op{Kind: Incr, Key: key}).orDown() }
func (s store) Delete(key string) bool       { return s.ask(Op{Kind: Delete, Key: key}).succeeded() }

func (s store) Set(key string, v model.Value, ttl time.Duration) bool { return s.put(Set, key, v, ttl) }
func (s store) Add(key string, v model.Value, ttl time.Duration) bool { return s.put(Add, key, v, ttl) }
func (s store) CAS(key string, v model.Value, ttl time.Duration) bool { return s.put(CAS, key, v, ttl) }

func (s store) Expire(key string, ttl time.Duration) bool {
	return s.ask(Op{Kind: Expire, Key: key, TTL: s.run.millis(ttl)}).succeeded()
}

func (s store) Atomic(fn func() model.Value) model.Value { return s.atomic(false, fn) }

func (s store) atomic(pure bool, fn func() model.Value) model.Value {
	reply := s.ask(Op{Kind: Atomic, Pure: pure})
	if reply.Branch != Enter {
		return reply.orDown()
	}
	s.run.atomic = &s
	result := fn()
	s.run.atomic = nil
	s.ask(Op{Kind: FinishAtomic, Value: s.run.take(result)})
	return result
}

func (s store) put(kind Kind, key string, v model.Value, ttl time.Duration) bool {
	if v == nil {
		s.run.failf("None cannot be stored, because a miss looks the same: delete the key or store a marker")
	}
	return s.ask(Op{Kind: kind, Key: key, Value: s.run.take(v), TTL: s.run.millis(ttl)}).succeeded()
}

func (s store) ask(op Op) Reply {
	op.Local = s.local
	return s.run.ask(op)
}
