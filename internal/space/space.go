// Package space is the state space of a strategy: the plain rules, made fast.
//
// Each distinct world and each distinct actor is stored once and given a
// number. A state is then a world's number, a multiset of actors' numbers, the
// requests and faults still unspent, and a zone. What one actor can do in one
// world is worked out once through the plain rules and remembered, so a search
// only looks up and packs numbers.
//
// Numbers depend on which worker asks first, so nothing is ordered by them.
package space

import (
	"sync"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/internal/visited"
	"github.com/stalemate/stalemate/model"
)

// Reduction is a set of ways to need fewer states. None changes an answer.
type Reduction uint

// The reductions.
const (
	Symmetry     Reduction = 1 << iota // actors are a multiset
	Covering                           // more unspent requests and faults cover fewer
	Fusing                             // steps that nothing can usefully come between are one
	LazyFloors                         // a read remembers when it started only once it is handed an old row
	LazyFeatures                       // what the strategy never looks at does not branch
	Forgetting                         // an actor forgets what happened inside an atomic, and all but its result as it ends
	LooseClocks                        // clocks that nothing waits for have no upper bounds in a zone
	Slack                              // a call's return is folded into the next call; see Actor.slack

	AllReductions = Slack<<1 - 1
)

// Features are the parts of the world that a strategy has been seen to use.
type Features uint8

// The features.
const (
	ReaderNodes Features = 1 << iota // it matters which node a read runs on
	WriterNodes
	Replica
	Existence  // it asks whether version 0 exists
	Timers     // it sleeps or sets a TTL; without those, every order of events fits in no time
	ReadsWrite // a read may lead to a new version

	// Visible is all that a strategy can look at.
	Visible = ReaderNodes | WriterNodes | Replica | Existence | Timers
)

// Question is what states must remember, beyond the world itself, to answer.
type Question uint8

// The questions.
const (
	Behind    Question = 1 << iota // whether reads are below writes that had ended
	Backwards                      // whether reads are below reads that had ended
	Staleness                      // how long ago a read's version was superseded
	Causes                         // which line stored each row, and where faults hit
)

// Options describes one state space.
type Options struct {
	Scenario  model.Scenario
	Features  Features
	Questions Question
	Off       Reduction
}

// A Space may be used by many Steppers at once.
type Space struct {
	Options
	// Rules are those of the scenario, for playing the space's schedules.
	Rules *rules.Rules
	// stepRules drop the timing where it cannot matter.
	stepRules *rules.Rules

	worlds registry[World]
	actors registry[Actor]

	mu       sync.Mutex            // guards all below
	outcomes map[uint64][]*Outcome // by the numbers of a world and an actor
	facts    Facts
}

// New returns the space of a strategy's tree.
func New(tree *optree.Tree, opts Options) *Space {
	if opts.Off&LazyFeatures != 0 {
		opts.Features |= Visible
	}
	plain := rules.Rules{Tree: tree, Scenario: opts.Scenario, Lagging: opts.Features&Replica != 0}
	s := &Space{Options: opts, Rules: &plain, stepRules: new(plain), outcomes: map[uint64][]*Outcome{}}
	if !plain.Timed() {
		s.Features |= Timers
	} else if s.Features&Timers == 0 && !s.asks(Staleness) {
		s.stepRules.Scenario.Timing = model.Any
	}
	return s
}

func (s *Space) uses(r Reduction) bool { return s.Off&r == 0 }
func (s *Space) asks(q Question) bool  { return s.Questions&q != 0 }

// Needs returns the features that the strategy has been seen to use. If the
// space lacks one, some schedules are missing from it: start again with them all.
// No Stepper may be running.
func (s *Space) Needs() Features {
	if s.Rules.Tree.SawExistence {
		return s.Features | s.facts.needs | Existence
	}
	return s.Features | s.facts.needs
}

// Clean reports whether a settled world has nothing left that could make a
// later read return a wrong or old version.
func (s *Space) Clean(w *World) bool {
	return !w.HoldsWrongRow() && w.Row.Version >= max(w.Acked, w.Seen) && s.Features&ReadsWrite == 0
}

// ReadsNeverWrite reports whether the text of a strategy rules out the feature ReadsWrite.
func ReadsNeverWrite(strategy *model.Strategy) bool {
	return strategy.Source != nil && strategy.Source.ReadsNeverCommit
}

// The word of counters has five bits for each fault and seven for readers and
// for writers. The top bit of each is its guard.
const (
	faultBits   = 5
	requestBits = 7
	oneReader   = 1
	oneWriter   = 1 << requestBits
)

var (
	faultKinds = append(model.AllFaults(), model.Pause)
	oneFault   = map[model.Fault]int64{}
)

// Guards describes the counters of this package's states.
var Guards = func() visited.Guards {
	guards := int64(oneReader|oneWriter) << (requestBits - 1)
	for i, fault := range faultKinds {
		oneFault[fault] = 1 << (2*requestBits + i*faultBits)
		guards |= oneFault[fault] << (faultBits - 1)
	}
	return visited.Guards(guards)
}()

func (s *Space) allowance() int64 {
	counters := int64(s.Scenario.Readers)*oneReader + int64(s.Scenario.Writers)*oneWriter
	for _, fault := range faultKinds {
		counters += int64(s.stepRules.Allowance(fault)) * oneFault[fault]
	}
	return counters
}

func price(m rules.Move) int64 {
	var counters int64
	switch m.Role {
	case model.RoleReader:
		counters = oneReader
	case model.RoleWriter:
		counters = oneWriter
	}
	for _, fault := range m.Faults() {
		counters += oneFault[fault]
	}
	return counters
}
