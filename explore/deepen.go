package explore

import (
	"context"

	"github.com/stalemate/stalemate/model"
)

// Deepen checks strategy at the scenario's bounds, and then with one more
// reader or writer at a time, until a requirement is violated, ctx ends or a
// limit is reached.
func Deepen(ctx context.Context, strategy *model.Strategy, opts Options) (*Deepening, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	d := &Deepening{}
	for scenario := &opts.Scenario; scenario.Validate() == nil; {
		result, err := Check(ctx, strategy, opts)
		if err != nil {
			return nil, err
		}
		bounds := &Bounds{Readers: scenario.Readers, Writers: scenario.Writers}
		switch result.Status() {
		case Violated:
			d.Result = result
			return d, nil
		case Unknown:
			if d.Unfinished = bounds; d.Result == nil {
				d.Result = result
			}
			return d, nil
		}
		d.Result, d.Proved = result, bounds
		if scenario.Readers > scenario.Writers {
			scenario.Writers++
		} else {
			scenario.Readers++
		}
	}
	return d, nil
}
