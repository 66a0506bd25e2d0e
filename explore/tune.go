package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/stalemate/stalemate/model"
)

// TuneOptions says which duration to tune, and how to check each value of it.
type TuneOptions struct {
	Options
	// Param names the duration in the Tuning.
	Param string
	// From and To are the range to search: 1ms and 24h if unset.
	From, To model.Millis
}

// Tune finds, to the millisecond, where a duration starts or stops meeting the
// requirements. build returns the strategy for one value of it.
//
// It bisects, so it assumes a single threshold. If both ends of the range agree
// it tries values that double between them, and narrows the range to the first
// that differs.
func Tune(ctx context.Context, build func(model.Millis) (*model.Strategy, error), opts TuneOptions) (*Tuning, error) {
	filled, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if filled.Scenario.Timing == model.Any {
		return nil, errors.New("tuning needs --timing bounded: under --timing any a duration has no length")
	}
	const day = 24 * 3_600_000
	t := tuner{ctx: ctx, build: build, opts: filled, Tuning: &Tuning{
		Param: opts.Param, Scenario: filled.Scenario, From: cmp.Or(opts.From, 1), To: cmp.Or(opts.To, day),
	}}
	if t.From < 1 || t.From >= t.To {
		return nil, fmt.Errorf("the range from %v to %v is empty: it must start at 1ms or more, and end above its start", t.From, t.To)
	}
	for _, r := range filled.Require {
		t.Require = append(t.Require, r.String())
	}
	if err := t.search(); err != nil && !errors.Is(err, errUndecided) {
		return nil, err
	}
	return t.Tuning, nil
}

type tuner struct {
	*Tuning
	ctx   context.Context
	build func(model.Millis) (*model.Strategy, error)
	opts  Options
}

var errUndecided = errors.New("a check was inconclusive")

// meets checks one value, and keeps it as the latest on its side. Unless full
// is set it leaves out the traces and the figures that no requirement needs.
func (t *tuner) meets(value model.Millis, full bool) (bool, error) {
	strategy, err := t.build(value)
	if err != nil {
		return false, err
	}
	opts := t.opts
	opts.judgeOnly = !full
	result, err := Check(t.ctx, strategy, opts)
	if err != nil {
		return false, err
	}
	t.Strategy = strategy.Name
	trial := &Trial{Ms: value, Result: result}
	switch result.Status() {
	case Holds:
		t.Meets = trial
		return true, nil
	case Unknown:
		t.Direction, t.Ms, t.Meets, t.Fails = Undecided, nil, nil, trial
		return false, errUndecided
	}
	t.Fails = trial
	return false, nil
}

func (t *tuner) search() error {
	lowMeets, err := t.meets(t.From, false)
	if err != nil {
		return err
	}
	found, err := t.bracket(lowMeets)
	if err != nil {
		return err
	}
	if !found {
		return t.withoutThreshold(lowMeets)
	}
	low, high := t.From, t.To
	for high-low > 1 {
		middle := (low + high) / 2
		if high > 4*low { // find the order of magnitude first
			middle = model.Millis(math.Sqrt(float64(low) * float64(high)))
		}
		if meets, err := t.meets(middle, false); err != nil {
			return err
		} else if meets == lowMeets {
			low = middle
		} else {
			high = middle
		}
	}
	if t.Direction, t.Ms = AtLeast, &high; lowMeets {
		t.Direction, t.Ms = AtMost, &low
	}
	if _, err := t.meets(low, true); err != nil {
		return err
	}
	_, err = t.meets(high, true)
	return err
}

// withoutThreshold keeps the check of the range's end or, if no value will do
// and the start is less stale, that of the start.
func (t *tuner) withoutThreshold(met bool) error {
	if t.Direction = NoValue; met {
		t.Direction = EveryValue
	}
	if _, err := t.meets(t.To, true); err != nil || met {
		return err
	}
	end := t.Fails
	if _, err := t.meets(t.From, true); err != nil {
		return err
	}
	if stalenessOrder(end.Result) <= stalenessOrder(t.Fails.Result) {
		t.Fails = end
	}
	return nil
}

// bracket looks for a value that differs from the low end, and ends the range there.
func (t *tuner) bracket(lowMeets bool) (bool, error) {
	candidates := []model.Millis{t.To}
	for value := 2 * t.From; value < t.To; value *= 2 {
		candidates = append(candidates, value)
	}
	for _, value := range candidates {
		meets, err := t.meets(value, false)
		if err != nil {
			return false, err
		}
		if meets != lowMeets {
			t.To = value
			return true, nil
		}
	}
	return false, nil
}
