// Package reference is a plain explorer that tests hold the engine to.
//
// It lists every state of a tiny scenario, letting time pass a millisecond at a
// time, and reads each answer off that graph by its definition. Every bound is a
// whole number of milliseconds that may be met exactly, so whole ticks give the
// same answers as continuous time. It shares only the rules with the engine.
package reference

import (
	"errors"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// ErrTooLarge says that a scenario has more than Options.MaxStates states.
var ErrTooLarge = errors.New("too many states for the reference explorer")

// Options says what to explore.
type Options struct {
	Scenario  model.Scenario
	Monotonic bool // follow whether reads go backwards
	MaxStates int
}

// A Graph is every state of one strategy in one scenario.
type Graph struct {
	// Operations and Faults are those that happen in some schedule.
	Operations map[Operation]bool
	Faults     map[model.Fault]bool

	nodes      []node // the initial states first
	initial    int
	timed      bool
	components [][]int // strongly connected; each comes after all that it leads to
	component  []int   // of each node
}

// An Operation is a kind of operation, on what the nodes share or on a node's own.
type Operation struct {
	Kind  optree.Kind
	Local bool
}

// A node is what the answers need to know of a state.
type node struct {
	edges      []edge
	later      bool // only later reads follow
	lostWrite  bool
	deadlocked bool
	dbReads    int
	highest    int // the highest version committed so far
}

type edge struct {
	to   int
	cost Cost
	tick bool        // a millisecond passes
	read *model.Read // a read ends
	ttls uint64      // the keys whose TTL runs on, neither restarted nor removed
}

// Explore builds the graph. A mistake in the strategy is a *model.Error.
func Explore(strategy *model.Strategy, opts Options) (*Graph, error) {
	g := &Graph{Operations: map[Operation]bool{}, Faults: map[model.Fault]bool{}}
	b := builder{
		Options: opts,
		graph:   g,
		rules:   &rules.Rules{Tree: optree.New(strategy), Scenario: opts.Scenario, Lagging: mayMention(strategy, "replica")},
		ids:     map[string]int{},
	}
	b.add(&state{world: b.rules.Initial(true)})
	if mayMention(strategy, "exists") {
		b.add(&state{world: b.rules.Initial(false)})
	}
	g.initial, g.timed = len(b.states), b.rules.Timed()
	for id := 0; id < len(b.states); id++ {
		if len(b.states) > opts.MaxStates {
			return nil, ErrTooLarge
		}
		s := b.states[id]
		b.states[id] = nil
		edges, err := b.successors(s)
		if err != nil {
			return nil, err
		}
		g.nodes = append(g.nodes, node{
			edges: edges, later: s.world.Phase == rules.Later, lostWrite: s.settled() && s.world.LostWrite(),
			deadlocked: s.deadlocked(), dbReads: s.dbReads(), highest: s.world.Highest,
		})
	}
	g.findComponents()
	return g, nil
}

// mayMention is false only for a script without the word, which is taken not to use what it names.
func mayMention(strategy *model.Strategy, word string) bool {
	return strategy.Source == nil || strings.Contains(strategy.Source.Text, word)
}

// States counts the states.
func (g *Graph) States() int { return len(g.nodes) }

type builder struct {
	Options
	graph  *Graph
	rules  *rules.Rules
	ids    map[string]int
	states []*state     // by id, until they are expanded
	slots  []rules.Slot // the keys, by their bit in edge.ttls
	key    value.Encoding
}

func (b *builder) add(s *state) int {
	if !b.Monotonic {
		s.world.Seen = 0
	}
	s.normalize()
	b.key = b.key[:0]
	s.encode(&b.key)
	id, known := b.ids[string(b.key)]
	if !known {
		id = len(b.states)
		b.ids[string(b.key)], b.states = id, append(b.states, s)
	}
	return id
}

// worldMover stands for the index of the actor when a move is the world's own.
const worldMover = -1

func (b *builder) successors(s *state) ([]edge, error) {
	var edges []edge
	if s.settled() && s.world.Phase != rules.Later {
		rest := &state{world: s.world.Clone()}
		rest.world.Settle()
		edges = append(edges, edge{to: b.add(rest)})
	}
	if b.rules.Timed() && s.mayWait() {
		next := s.clone()
		for _, timer := range next.timers() {
			timer.Start--
		}
		edges = append(edges, edge{to: b.add(next), tick: true})
	}
	for mover := worldMover; mover < len(s.actors); mover++ {
		for _, m := range b.moves(s, mover) {
			e, err := b.apply(s.clone(), mover, m)
			if err != nil {
				return nil, err
			}
			edges = append(edges, e)
		}
	}
	return edges, nil
}

func (b *builder) moves(s *state, mover int) []rules.Move {
	if mover == worldMover {
		return slices.DeleteFunc(b.rules.WorldMoves(s.world), func(m rules.Move) bool { return !b.allows(s, nil, m) })
	}
	a := s.actors[mover]
	return slices.DeleteFunc(b.rules.ActorMoves(s.world, a), func(m rules.Move) bool { return !b.allows(s, a, m) })
}

func (b *builder) allows(s *state, a *rules.Actor, m rules.Move) bool {
	if m.NeedsRest(s.world) && !s.settled() {
		return false
	}
	for _, fault := range m.Faults() {
		if s.spent[fault] >= b.rules.Allowance(fault) {
			return false
		}
	}
	switch m.Role {
	case model.RoleReader:
		return s.readers < b.Scenario.Readers
	case model.RoleWriter:
		return s.writers < b.Scenario.Writers
	case model.RoleLaterRead:
		return s.world.Phase == rules.Later && s.suspect()
	}
	timer := m.Timer(s.world, a)
	return timer == nil || !b.rules.Timed() || due(timer)
}

// apply makes a move in s, which it keeps.
func (b *builder) apply(s *state, mover int, m rules.Move) (edge, error) {
	var a *rules.Actor
	if mover != worldMover {
		a = s.actors[mover]
	}
	// Timers that start in this step are told from the others by starting at 1.
	s.world.Now = 1
	event := b.rules.Apply(s.world, a, m)
	if event.Err != nil {
		return edge{}, event.Err
	}
	if event.Gone {
		s.actors = slices.Delete(s.actors, mover, mover+1)
	}
	if event.Born != nil {
		s.actors = append(s.actors, event.Born)
	}
	e := edge{read: event.Read, cost: Cost{Faults: len(m.Faults())}}
	if m.CountsAsCall() {
		e.cost.Calls = 1
	}
	for _, entry := range s.world.Entries {
		if entry.TTL.On && entry.TTL.Start <= 0 {
			e.ttls |= 1 << indexOrAdd(&b.slots, entry.Slot)
		}
	}
	for _, timer := range s.timers() {
		timer.Start = min(timer.Start, 0)
	}
	for _, fault := range m.Faults() {
		s.spend(fault)
		b.graph.Faults[fault] = true
	}
	b.graph.Operations[Operation{event.Op.Kind, event.Op.Local}] = true
	switch m.Role {
	case model.RoleReader:
		s.readers++
	case model.RoleWriter:
		s.writers++
	}
	e.to = b.add(s)
	return e, nil
}
