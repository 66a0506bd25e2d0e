package explore_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/model"
	"github.com/stalemate/stalemate/strategies"
)

func TestTune(t *testing.T) {
	for _, c := range [][4]string{
		{"double-delete.star", "delay", "--writers 1", "at-least 2.056s: meets 2.056s, fails 2.055s"},
		{"ttl-only.star", "ttl", "--writers 1 --require staleness<=10s", "at-most 7.94s: meets 7.94s, fails 7.941s"},
		{"ttl-only.star", "ttl", "--writers 1", "every"},
		{"ttl-only.star", "ttl", "--writers 1 --require fresh", "none"},
		// Too short a delay never heals and too long a one is too stale, so both ends fail.
		{"double-delete.star", "delay", "--writers 1 --require staleness<=5s", "at-least 2.056s: meets 2.056s, fails 2.055s, until 2.94s"},
	} {
		strategy, opts := setUp(t, casePath(c[0]), c[2])
		build, err := strategies.Vary(strategy, c[1])
		if err != nil {
			t.Fatal(err)
		}
		tuning, err := explore.Tune(t.Context(), build, explore.TuneOptions{Options: opts, Param: c[1]})
		if err != nil {
			t.Fatal(err)
		}
		got := string(tuning.Direction)
		if tuning.Ms != nil && len(tuning.Fails.Result.Counterexamples) > 0 {
			got += fmt.Sprintf(" %v: meets %v, fails %v", tuning.Ms, tuning.Meets.Ms, tuning.Fails.Ms)
		}
		if tuning.Until != nil {
			got += fmt.Sprint(", until ", tuning.Until)
		}
		if got != c[3] {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func compared(t *testing.T, line string, matrix bool, files ...string) *explore.Comparison {
	t.Helper()
	var all []*model.Strategy
	var opts explore.Options
	for _, file := range files {
		var strategy *model.Strategy
		strategy, opts = setUp(t, casePath(file+".star"), line)
		all = append(all, strategy)
	}
	comparison, err := explore.Compare(t.Context(), all, explore.CompareOptions{Options: opts, Matrix: matrix})
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func TestCompareRanksByStalenessAndThenCost(t *testing.T) {
	c := compared(t, "--require heals", false, "set-nx", "ttl-only", "fence", "lease-outbox", "lease")
	var got []string
	for _, row := range c.Rows {
		got = append(got, fmt.Sprint(row.Rank, " ", row.Result.Strategy, " ", row.Cost, row.RuledOut))
	}
	want := []string{
		"1 lease {1 3 2}", "2 lease-outbox {1 3 3}", "3 fence {1 3 3}", "4 ttl-only {1 3 1}",
		"0 set-nx {1 3 2}heals: later reads can be wrong for ever",
	}
	if !slices.Equal(got, want) || !strings.Contains(c.Pick.Reason, "fewest calls for a write") {
		t.Errorf("got %q, and the pick %+v", got, c.Pick)
	}
}

func TestCompareUnderAnyTimingAndEachFault(t *testing.T) {
	c := compared(t, "--writers 1", true, "lease")
	var got []string
	for _, cell := range c.Rows[0].Matrix[:4] {
		got = append(got, fmt.Sprint(cell.Fault, " ", cell.Result.Verdict))
	}
	if want := []string{"crash never-heals", "fail never-heals", "timeout heals", "evict fresh"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if row := compared(t, "--writers 1 --pauses 0", false, "double-delete").Rows[0]; row.Result.Verdict != explore.Heals || row.AnyTiming != explore.NeverHeals || len(row.Untimed.Counterexamples) != 1 {
		t.Errorf("double-delete is %s, and %s under any timing", row.Result.Verdict, row.AnyTiming)
	}
}

func TestDeepen(t *testing.T) {
	deepen := func(file string, maxStates int64) *explore.Deepening {
		strategy, opts := setUp(t, casePath(file), "--timing any --readers 1 --writers 1")
		opts.MaxStates = maxStates
		d, err := explore.Deepen(t.Context(), strategy, opts)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	if d := deepen("fence-plain.star", 0); d.Result.Status() != explore.Violated || *d.Proved != (explore.Bounds{Readers: 2, Writers: 1}) {
		t.Errorf("fence-plain: %s, proved %v", d.Result.Status(), d.Proved)
	}
	d := deepen("fence.star", 2000)
	if s := d.Result.Scenario; d.Result.Status() != explore.Holds || *d.Proved != (explore.Bounds{Readers: s.Readers, Writers: s.Writers}) ||
		d.Unfinished.Readers+d.Unfinished.Writers != s.Readers+s.Writers+1 {
		t.Errorf("fence: %s, proved %v, unfinished %v", d.Result.Status(), d.Proved, d.Unfinished)
	}
}

func TestGraphMarksOnlyWhatNeverHeals(t *testing.T) {
	for file, want := range map[string][]string{"sliding-ttl.star": {"v1 v0"}, "ttl-only.star": nil} {
		strategy, opts := setUp(t, casePath(file), "--writers 1")
		var graphs []*explore.Graph
		for _, opts.Workers = range []int{1, 7} {
			graph, err := explore.SettledGraph(t.Context(), strategy, opts)
			if err != nil {
				t.Fatal(err)
			}
			graphs = append(graphs, graph)
		}
		var got []string
		for _, state := range graphs[0].States {
			if state.NeverHeals {
				got = append(got, state.DB+" "+state.Keys[0].Value)
			}
		}
		if !slices.Equal(got, want) || len(graphs[0].States) != 5 || !reflect.DeepEqual(graphs[0], graphs[1]) {
			t.Errorf("%s: %q never heal, among %d states", file, got, len(graphs[0].States))
		}
	}
}
