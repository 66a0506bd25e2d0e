// Package random makes strategies and tiny scenarios for tests, from a seed.
// Most are nearly right, so that every verdict is common.
package random

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/model"
)

// Strategy returns the Starlark source of a strategy.
func Strategy(rng *rand.Rand) string { return expand(rng, "strategy") + "\n" }

// Scenario returns bounds in which source has few states, with faults that can hit it.
func Scenario(rng *rand.Rand, source string) model.Scenario {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(source, word) })
	}
	s := model.DefaultScenario()
	s.Timing = pick(rng, model.Bounded, model.Bounded, model.Any)
	requests := [][2]int{{1, 1}, {1, 1}, {1, 1}, {1, 1}, {2, 1}, {2, 1}, {1, 2}, {0, 1}, {0, 2}, {2, 0}}
	if s.Timing == model.Any {
		requests = append(requests, [][2]int{{2, 1}, {1, 2}, {1, 2}, {2, 2}, {2, 2}, {3, 1}}...)
	}
	counts := pick(rng, requests...)
	s.Readers, s.Writers, s.Nodes = counts[0], counts[1], pick(rng, 1, 1, 1, 1, 2)
	if mentions("local", "node()", " locked(", "singleflight", "on_message") {
		s.Nodes = pick(rng, 1, 2)
	}
	s.CacheLatency, s.DBLatency = pick[model.Millis](rng, 0, 1, 1), pick[model.Millis](rng, 0, 1, 1, 2)
	s.ReplicaLag, s.DeliveryLag = pick[model.Millis](rng, 0, 1, 2, 3), pick[model.Millis](rng, 0, 1, 2)
	s.Pause, s.Pauses = pick[model.Millis](rng, 0, 1, 1, 2, 2, 3), pick(rng, 0, 0, 0, 1, 1, 1, 2)
	s.Eviction = pick(rng, model.AllKeys, model.AllKeys, model.Volatile)

	faults := []model.Fault{model.Crash, model.Evict}
	if mentions("cache", "bus") {
		faults = append(faults, model.Fail, model.Timeout, model.Restart)
	}
	if mentions("on_commit", "on_message") {
		faults = append(faults, model.Duplicate, model.Reorder, model.Duplicate, model.Reorder)
	}
	if mentions("on_message") {
		faults = append(faults, model.Lose, model.Lose)
	}
	for range pick(rng, 0, 0, 0, 1, 1, 1, 1, 2) {
		s.Faults[pick(rng, faults...)]++
	}
	if s.Faults[model.Reorder] > 0 && s.Faults[model.Duplicate] == 0 {
		s.Readers, s.Writers = min(s.Readers, 1), 2 // one message has nothing to overtake
	}
	return s
}
