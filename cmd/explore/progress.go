package main

import (
	"fmt"
	"io"
	"sync"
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

// newProgress returns nil unless standard error is a terminal.
func (a *app) newProgress() *progress {
	if _, isTerminal := terminalWidth(a.stderr); !isTerminal {
		return nil
	}
	return &progress{terminal: a.stderr, started: time.Now()}
}

func (p *progress) showSearch(strategy string, states int64) {
	p.show(fmt.Sprintf("%.30q: %s states", strategy, humanize.Comma(states)))
}

// showUntil shows the same text, with the time, until stop is called.
func (p *progress) showUntil(text string) (stop func()) {
	ticker, done := time.NewTicker(200*time.Millisecond), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-ticker.C:
				p.show(text)
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
		p.clear()
	}
}

// Drawing is best effort, so its errors are dropped.
func (p *progress) show(text string) {
	if time.Since(p.started) < quietStart {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(-1,
			progressbar.OptionSetWriter(p.terminal), progressbar.OptionSpinnerType(9),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionClearOnFinish())
	}
	p.bar.Describe(fmt.Sprintf("%s, %v", text, time.Since(p.started).Round(time.Second)))
	_ = p.bar.Add(1)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
