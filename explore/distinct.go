package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/explore/internal/witness"
)

// causes tells the counterexamples of one requirement apart, cheapest first.
type causes struct {
	tried map[string]bool
	hits  map[int][][]string // for each line, the faults of its causes so far
}

// worthRealizing reports whether path ends with rows from other lines, or other faults, than all before it.
func (c *causes) worthRealizing(path *witness.Path) bool {
	signature := hitsOf(path)
	for _, entry := range path.World.Entries {
		if path.World.Wrong(entry) {
			signature = append(signature, fmt.Sprint(entry.Slot, entry.Line, entry.TTL.On))
		}
	}
	if n := len(path.Hops); n > 0 && path.Lasso == nil {
		signature = append(signature, fmt.Sprint(path.Hops[n-1].Source))
	}
	key := strings.Join(signature, "\n")
	if c.tried[key] {
		return false
	}
	if c.tried == nil {
		c.tried, c.hits = map[string]bool{}, map[int][][]string{}
	}
	c.tried[key] = true
	return true
}

// isNew reports whether no earlier cause has this line and only some of path's faults.
func (c *causes) isNew(line int, path *witness.Path) bool {
	hits := hitsOf(path)
	if slices.ContainsFunc(c.hits[line], func(fewer []string) bool { return includes(hits, fewer) }) {
		return false
	}
	c.hits[line] = append(c.hits[line], hits)
	return true
}

func hitsOf(path *witness.Path) []string {
	if len(path.Hops) == 0 {
		return nil
	}
	return slices.Collect(strings.Lines(path.Hops[len(path.Hops)-1].Hits))
}

// includes reports whether one sorted multiset has all of another.
func includes(all, some []string) bool {
	for _, item := range all {
		if len(some) > 0 && some[0] == item {
			some = some[1:]
		}
	}
	return len(some) == 0
}
