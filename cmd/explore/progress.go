package main

import (
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
)

// A progress is one line on a terminal, which appears once a run has proved long.
type progress struct {
	terminal io.Writer
	started  time.Time
	bar      *progressbar.ProgressBar
}

const quietStart = 700 * time.Millisecond

// Drawing is best effort, so its errors are dropped.
func (p *progress) show(strategy string, states int64) {
	if time.Since(p.started) < quietStart {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(-1,
			progressbar.OptionSetWriter(p.terminal), progressbar.OptionSpinnerType(9),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionClearOnFinish())
	}
	p.bar.Describe(fmt.Sprintf("%.30q: %s states, %v", strategy, humanize.Comma(states), time.Since(p.started).Round(time.Second)))
	_ = p.bar.Add(1)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
