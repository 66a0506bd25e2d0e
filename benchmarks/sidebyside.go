package main

import (
	"context"
	"fmt"
	"io"

	"github.com/stalemate/stalemate/model"
)

// A session collects measurements. After an error it takes no more.
type session struct {
	bench
	all []measurement
	err error
}

func (s *session) take(measure func() (measurement, error)) (m measurement) {
	if s.err == nil {
		m, s.err = measure()
		s.all = append(s.all, m)
	}
	return m
}

// A target bounds the ratio of two measurements.
type target struct {
	measure string
	of, to  measurement
	figure  func(measurement) float64
	atLeast float64
	atMost  float64 // if neither bound is set, the ratio is only reported
}

func elapsed(m measurement) float64 { return m.elapsed.Seconds() }
func peak(m measurement) float64    { return float64(m.peakBytes) }

func (b bench) sideBySide(ctx context.Context, out io.Writer, plan plan) error {
	s := &session{bench: b}
	targets := s.measureTargets(ctx, plan)
	if s.err != nil {
		return s.err
	}
	var rows [][]string
	for _, m := range s.all {
		rows = append(rows, append([]string{m.problem, m.checker, string(m.verdict)}, m.figures()...))
	}
	printTable(out, append([]string{"Problem", "Checker", "Verdict"}, figureNames...), rows)
	fmt.Fprintln(out)
	rows = nil
	for _, t := range targets {
		rows = append(rows, t.row())
	}
	printTable(out, []string{"Measure", "Ratio", "Target", "Met"}, rows)
	return agree(s.all)
}

func (s *session) measureTargets(ctx context.Context, plan plan) []target {
	theirs := func(checker peer, p problem) measurement {
		return s.take(func() (measurement, error) { return s.runPeer(ctx, checker, p) })
	}
	ours := func(p problem, timing model.Timing, workers int) measurement {
		return s.take(func() (measurement, error) { return s.runExplore(ctx, p, timing, workers) })
	}
	withTTL := func(ttl string) measurement {
		args := fmt.Sprintf("delete-after-commit --readers %d --set ttl=%s", plan.ttlReaders, ttl)
		return s.take(func() (measurement, error) { return s.runCheck(ctx, args, s.threads, args) })
	}

	var targets []target
	var byRumur, bySpin measurement // on the last problem, the lease
	for _, p := range []problem{plan.fence, plan.lease} {
		byRumur, bySpin = theirs(rumur, p), theirs(countedSpin, p)
		byUs := ours(p, model.Any, s.threads)
		targets = append(targets,
			target{measure: p.String() + ": time, Rumur / explore", of: byRumur, to: byUs, figure: elapsed, atLeast: 10},
			target{measure: p.String() + ": time, counted Spin / explore", of: bySpin, to: byUs, figure: elapsed, atLeast: 5},
			target{measure: p.String() + ": peak memory, explore / Rumur", of: byUs, to: byRumur, figure: peak, atMost: 1})
	}
	for _, p := range plan.small {
		targets = append(targets, target{
			measure: p.String() + ": time, plain Spin / explore",
			of:      theirs(plainSpin, p), to: ours(p, model.Any, s.threads), figure: elapsed,
		})
	}
	return append(targets, target{
		measure: plan.fence.String() + ": time, one worker / two",
		of:      ours(plan.fence, model.Any, 1), to: ours(plan.fence, model.Any, 2), figure: elapsed, atLeast: 1.6,
	}, target{
		measure: "delete-after-commit: time, TTL 24h / 10s",
		of:      withTTL("24h"), to: withTTL("10s"), figure: elapsed, atMost: 1.25,
	}, target{
		measure: fmt.Sprintf("time, bare explore / building one Spin verifier (%s)", seconds(bySpin.build)),
		of:      s.take(func() (measurement, error) { return s.runBareExplore(ctx) }),
		to:      measurement{elapsed: bySpin.build}, figure: elapsed, atMost: 1,
	}, target{
		measure: fmt.Sprintf("time, explore on bounded %s / Rumur on %s", plan.timed, plan.lease),
		of:      ours(plan.timed, model.Bounded, s.threads), to: byRumur, figure: elapsed, atMost: 1,
	})
}

func (t target) row() []string {
	ratio := t.figure(t.of) / t.figure(t.to)
	text, goal, met := fmt.Sprintf("%.2f", ratio), "none", "-"
	yesIf := map[bool]string{true: "yes", false: "no"}
	switch {
	case t.atLeast > 0:
		goal, met = fmt.Sprintf("at least %g", t.atLeast), yesIf[ratio >= t.atLeast]
	case t.atMost > 0:
		goal, met = fmt.Sprintf("at most %g", t.atMost), yesIf[ratio <= t.atMost]
	}
	if t.of.verdict == unfinished || t.to.verdict == unfinished {
		text, met = string(unfinished), "unknown"
	}
	return []string{t.measure, text, goal, met}
}

// agree reports two checkers that finished the same problem with different verdicts.
func agree(all []measurement) error {
	first := map[string]measurement{}
	for _, m := range all {
		if m.verdict == unfinished {
			continue
		}
		if other, seen := first[m.problem]; !seen {
			first[m.problem] = m
		} else if other.verdict != m.verdict {
			return fmt.Errorf("the verdicts on %s differ: %q from %s, but %q from %s",
				m.problem, other.verdict, other.checker, m.verdict, m.checker)
		}
	}
	return nil
}
