package visited_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stalemate/stalemate/internal/visited"
)

// Two counters of three bits, each under its guard.
const guards = visited.Guards(0x88)

func state(key []int64, counters int64, bounds ...int64) visited.State {
	s := visited.State(slices.Concat([]int64{0}, key, []int64{counters}, bounds))
	s.Seal(len(key))
	return s
}

func covers(a, b visited.State) bool {
	ok := slices.Equal(a.Key(), b.Key()) && a.Counters()&7 >= b.Counters()&7 && a.Counters()>>4 >= b.Counters()>>4
	for i := 0; ok && i < len(a.Bounds()); i++ {
		ok = a.Bounds()[i] >= b.Bounds()[i]
	}
	return ok
}

func drained(table *visited.Table) []string {
	var texts []string
	for words, _ := table.Drain(nil); len(words) > 0; words = words[len(visited.First(words)):] {
		texts = append(texts, fmt.Sprint(visited.First(words)[1:]))
	}
	slices.Sort(texts)
	return texts
}

func TestTableKeepsWhatNothingCovers(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		var all []visited.State
		table := visited.NewTable(guards)
		for range 700 {
			key := []int64{r.Int64N(40), r.Int64N(2)}[:1+r.IntN(2)]
			s := state(key, r.Int64N(3)|r.Int64N(3)<<4, r.Int64N(4)-2, r.Int64N(4))
			covered := slices.ContainsFunc(all, func(other visited.State) bool { return covers(other, s) })
			if table.Covers(s) != covered || table.Insert(s) == covered {
				t.Fatalf("seed %d: the table is wrong about whether %v is covered", seed, s)
			}
			if !covered {
				all = append(slices.DeleteFunc(all, func(other visited.State) bool { return covers(s, other) }), s)
			}
		}
		var want []string
		for _, s := range all {
			want = append(want, fmt.Sprint(s[1:]))
		}
		slices.Sort(want)
		if got := drained(table); !slices.Equal(got, want) {
			t.Fatalf("seed %d: the table holds\n%v, want\n%v", seed, got, want)
		}
		if again := drained(table); again != nil {
			t.Fatalf("seed %d: a second Drain gives %v", seed, again)
		}
	}
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	table := visited.NewTable(guards)
	first := state([]int64{1, 2}, 0)
	for key := range int64(100) {
		s := state([]int64{1, 2 + key}, 0)
		if s[0] = first[0]; !table.Insert(s) {
			t.Fatalf("key %v was taken for another with its hash", s.Key())
		}
	}
}

func TestStateLargerThanAChunk(t *testing.T) {
	table, large := visited.NewTable(guards), state([]int64{1}, 0, make([]int64, 5000)...)
	for _, s := range []visited.State{state([]int64{2}, 0), large, state([]int64{3}, 0)} {
		if !table.Insert(s) || !table.Covers(s) {
			t.Errorf("a state of %d words was lost", len(s))
		}
	}
}

func BenchmarkInsertAll(b *testing.B) {
	r, table := rand.New(rand.NewPCG(1, 0)), visited.NewTable(guards)
	batch := slices.Repeat(state([]int64{0, 0}, 0), 64)
	for b.Loop() {
		for rest := batch; len(rest) > 0; rest = rest[4:] {
			rest[1] = r.Int64N(1 << 20)
			rest[:4].Seal(2)
		}
		table.InsertAll(batch)
	}
}
