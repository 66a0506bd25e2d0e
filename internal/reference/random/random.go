// Package random makes strategies and tiny scenarios for tests, from a seed.
// Most are nearly right, so that every verdict is common.
package random

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/model"
)

// Strategy returns the Starlark source of a strategy.
func Strategy(rng *rand.Rand) string { return expand(rng, "strategy") + "\n" }

// Juggler returns a strategy whose fate lies in how later reads restart its TTLs. It needs no readers.
func Juggler(rng *rand.Rand) string { return expand(rng, "juggler") + "\n" }

// Scenario returns one request or two on one node, with tiny latencies and no faults.
func Scenario(rng *rand.Rand) model.Scenario {
	s := model.DefaultScenario()
	s.Timing = pick(rng, model.Bounded, model.Bounded, model.Any)
	s.Readers, s.Writers, s.Nodes = pick(rng, 0, 1, 1), 1, 1
	s.CacheLatency, s.DBLatency = pick[model.Millis](rng, 0, 1), pick[model.Millis](rng, 0, 0, 1, 1, 2)
	s.ReplicaLag, s.DeliveryLag = pick[model.Millis](rng, 0, 1, 2, 3), pick[model.Millis](rng, 0, 1, 2)
	s.Pause, s.Pauses = pick[model.Millis](rng, 0, 1, 1, 2, 2, 3), 0
	s.Eviction = pick(rng, model.AllKeys, model.AllKeys, model.Volatile)
	return s
}

// Widen returns s with one more request, node, pause or fault, most likely one that matters to source.
func Widen(rng *rand.Rand, s model.Scenario, source string) model.Scenario {
	var counts []*int
	offer := func(weight int, count *int) { counts = append(counts, slices.Repeat([]*int{count}, weight)...) }
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(source, word) })
	}
	offer(5, &s.Readers)
	offer(max(1, 7-2*s.Writers), &s.Writers)
	offer(1, &s.Nodes)
	if s.Nodes == 1 && mentions("local", "node()", " locked(", "singleflight", "on_message") {
		offer(4, &s.Nodes)
	}
	if s.Timing == model.Bounded && s.Pause > 0 {
		offer(6, &s.Pauses)
	}

	faults := []model.Fault{model.Crash, model.Evict}
	if mentions("cache", "bus") {
		faults = append(faults, model.Fail, model.Timeout, model.Restart)
	}
	if mentions("on_commit", "on_message") {
		faults = append(faults, model.Duplicate, model.Duplicate)
		if s.Writers*strings.Count(source, "db.commit")+s.Faults[model.Duplicate] > 1 { // there is a message to overtake
			faults = append(faults, model.Reorder, model.Reorder, model.Reorder, model.Reorder)
		}
	}
	if mentions("on_message") {
		faults = append(faults, model.Lose, model.Lose, model.Lose)
	}
	fault := pick(rng, faults...)
	allowed := s.Faults[fault]
	offer(3*len(faults), &allowed)

	*pick(rng, counts...)++
	s.Faults = maps.Clone(s.Faults)
	s.Faults[fault] = allowed
	return s
}
