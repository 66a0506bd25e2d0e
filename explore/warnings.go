package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/explore/internal/cluster"
	"github.com/stalemate/stalemate/internal/later"
	"github.com/stalemate/stalemate/internal/play"
	"github.com/stalemate/stalemate/internal/space"
	"github.com/stalemate/stalemate/model"
)

// warnings lists the reasons why result may mean less than it seems to.
func (c *checker) warnings(result *Result, f *findings) []Warning {
	all := []Warning{}
	warn := func(code string, line int, format string, args ...any) {
		all = append(all, Warning{Code: code, Line: line, Message: fmt.Sprintf(format, args...)})
	}
	if s := c.Scenario; s.Readers < 2 || s.Writers < 2 {
		warn("small-bounds", 0, "with fewer than two readers or two writers, races between two of a kind are not explored")
	}
	// Only a complete search can say that something never happens.
	if f.main.stop == nil {
		if !f.Commit {
			warn("no-commits", 0, "the row never changes, so no read can be stale and this proves nothing: "+
				"a write makes a new version with db.commit(), while db.commit(row) only puts that row back")
		}
		if !f.Hit {
			warn("no-hits", 0, "no read is ever served from a cache, so this says nothing about caching")
		} else if stuck := c.neverFills(f); stuck != nil {
			warn("never-fills", 0, "the cache can end up never filling again: %s, no later read is served from it", holding(stuck))
		}
		for _, span := range unreached(result.Source, f.Lines) {
			warn("unreached-line", span[0], "%s never reached in this scenario, so nothing is proved about that code", lineSpan(span))
		}
		for _, fault := range model.AllFaults() {
			// Any request can crash, though the search leaves out crashes that change nothing.
			happens := f.Faults[fault] || fault == model.Crash && c.Scenario.Readers+c.Scenario.Writers > 0
			if c.Scenario.Faults[fault] > 0 && !happens {
				warn("unused-fault", 0, "the fault %s can never happen here, so nothing is proved about it", fault)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Scripts)) {
		script := f.Scripts[name]
		warned := slices.ContainsFunc(all, func(w Warning) bool { return w.Code == "cross-slot" && w.Line == script.Line })
		if a, b, differ := cluster.Split(script.Keys); differ && !warned {
			warn("cross-slot", script.Line, "the atomic on line %d touches %q and %q, which Redis Cluster keeps in different slots "+
				"(%d and %d) and refuses with CROSSSLOT: give both one hash tag, such as %q and %q",
				script.Line, a, b, cluster.Slot(a), cluster.Slot(b), "{row}:"+a, "{row}:"+b)
		}
	}
	for _, example := range result.Counterexamples {
		if wait := needsTiming(example); wait != "" && c.Scenario.Timing == model.Any {
			warn("needs-timing", 0, "the counterexample for %s depends on %s, which under --timing any may come at any moment: "+
				"check with --timing bounded whether your durations allow it", example.Requirement, wait)
		}
	}
	return slices.Compact(all)
}

// neverFills returns a settled world from which no later read is a hit even
// with every TTL free to run out, or nil.
func (c *checker) neverFills(f *findings) *space.World {
	// A cache that only writes fill has not ended up empty before the first of them.
	st, seeds := c.untimedSeeds(f.main, func(w *space.World) bool { return len(w.Entries) > 0 || w.Highest > 0 })
	s, stuck := st.Space(), later.New(c.ctx, st).NeverHits(seeds)
	if facts := s.Facts(); facts.Cut != "" || facts.Mistake != nil || s.Needs() != s.Features {
		return nil
	}
	return stuck
}

func holding(w *space.World) string {
	var keys []string
	for _, entry := range w.Entries {
		keys = append(keys, fmt.Sprintf("%s holds %v", play.KeyName(entry.Slot), entry.Value))
	}
	if keys == nil {
		return fmt.Sprintf("if it is empty and the database has %v", w.Row)
	}
	return "once " + strings.Join(keys, " and ")
}

// unreached returns the first and last line of each run of statements that never ran.
func unreached(source *model.Source, ran map[int]bool) (spans [][2]int) {
	if source == nil {
		return nil
	}
	for i, line := range source.Lines {
		if ran[line] {
			continue
		}
		if i == 0 || ran[source.Lines[i-1]] {
			spans = append(spans, [2]int{line, line})
		}
		spans[len(spans)-1][1] = line
	}
	return spans
}

func lineSpan(span [2]int) string {
	if span[0] == span[1] {
		return fmt.Sprintf("line %d is", span[0])
	}
	return fmt.Sprintf("lines %d to %d are", span[0], span[1])
}

// needsTiming names the expiry or sleep that a counterexample goes through, or returns "".
func needsTiming(example Counterexample) string {
	for _, step := range example.Steps[:example.Counted] {
		if step.Action == model.ActionExpire {
			return "the expiry of " + step.Key
		}
		if step.Action == model.ActionRun && step.TTL > 0 {
			return fmt.Sprintf("the end of the sleep on line %d", step.Line)
		}
	}
	return ""
}
