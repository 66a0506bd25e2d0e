package reference

import (
	"iter"
	"math"
	"slices"

	"github.com/stalemate/stalemate/model"
)

// Unbounded is the worst staleness when there is no bound.
const Unbounded model.Millis = math.MaxInt64

// Verdict returns "never-heals", "heals" or "fresh".
func (g *Graph) Verdict() string {
	switch {
	case slices.Contains(g.doomed(), true):
		return "never-heals"
	case g.VersionsBehind() > 0:
		return "heals"
	}
	return "fresh"
}

// VersionsBehind is the most by which a read is below a write that ended before it started.
func (g *Graph) VersionsBehind() int {
	most := 0
	for _, n := range g.nodes {
		for _, e := range n.edges {
			if e.read != nil {
				most = max(most, e.read.Behind)
			}
		}
	}
	return most
}

// PeakDBReads is the most database reads that are under way at once.
func (g *Graph) PeakDBReads() int {
	most := 0
	for _, n := range g.nodes {
		most = max(most, n.dbReads)
	}
	return most
}

// WorstStaleness is the longest that a stale read can end after a higher version was
// first committed. It means nothing under any timing.
func (g *Graph) WorstStaleness() model.Millis {
	if slices.Contains(g.doomed(), true) {
		return Unbounded
	}
	var worst model.Millis
	for version := range g.highestVersion() {
		longest := g.longestWaitForStaleRead(version)
		for id, n := range g.nodes {
			if n.highest > version {
				worst = max(worst, longest[g.component[id]])
			}
		}
	}
	return worst
}

func (g *Graph) highestVersion() int {
	highest := 0
	for _, n := range g.nodes {
		highest = max(highest, n.highest)
	}
	return highest
}

func (e edge) readsStale(version int) bool {
	return e.read != nil && e.read.Stale && e.read.Version == version
}

// longestWaitForStaleRead returns, for each component, the most ticks on a path from
// it to a stale read of version, or -1 if there is no such path.
func (g *Graph) longestWaitForStaleRead(version int) []model.Millis {
	longest := slices.Repeat([]model.Millis{-1}, len(g.components))
	for c := range g.components {
		canLinger := false
		for e := range g.edgesFrom(c) {
			if e.readsStale(version) {
				longest[c] = max(longest[c], 0)
			}
			next := g.component[e.to]
			switch rest := longest[next]; {
			case next == c:
				canLinger = canLinger || e.tick
			case e.tick && rest >= 0 && rest != Unbounded:
				longest[c] = max(longest[c], rest+1)
			default:
				longest[c] = max(longest[c], rest)
			}
		}
		if canLinger && longest[c] >= 0 {
			longest[c] = Unbounded
		}
	}
	return longest
}

// doomed reports, for each component, whether later reads from it can go wrong for ever.
func (g *Graph) doomed() []bool {
	doomed := make([]bool, len(g.components))
	for c, members := range g.components {
		if !g.nodes[members[0]].later {
			continue
		}
		wrong, ticks, everlastingTTLs := false, false, ^uint64(0)
		for e := range g.edgesFrom(c) {
			if next := g.component[e.to]; next != c {
				doomed[c] = doomed[c] || doomed[next]
				continue
			}
			wrong, ticks = wrong || e.read != nil && e.read.Wrong, ticks || e.tick
			everlastingTTLs &= e.ttls
		}
		timeGoesOn := g.timed && ticks || !g.timed && everlastingTTLs == 0
		doomed[c] = doomed[c] || wrong && timeGoesOn
	}
	return doomed
}

func (g *Graph) edgesFrom(component int) iter.Seq[edge] {
	return func(yield func(edge) bool) {
		for _, id := range g.components[component] {
			for _, e := range g.nodes[id].edges {
				if !yield(e) {
					return
				}
			}
		}
	}
}
