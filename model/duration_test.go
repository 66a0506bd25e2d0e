package model_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stalemate/stalemate/model"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"500ms": 500 * time.Millisecond, "1.5s": 1500 * time.Millisecond, "5m": 5 * time.Minute, "1d": 24 * time.Hour,
		"1h30m": 90 * time.Minute, "  5 m  ": 5 * time.Minute, "0": 0, "0.001s": time.Millisecond, "3650d": model.MaxDuration,
	} {
		if got, err := model.ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"300": "needs a unit", "": "not a duration", "-5s": "not a duration", "5 minutes": "not a duration", "5M": "not a duration",
		"0.5ms": "whole number", "3651d": "duration limit", "99999999999999999999h": "duration limit",
	} {
		if _, err := model.ParseDuration(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseDuration(%q) fails with %v, want %q", text, err, want)
		}
	}
}

func TestMillisString(t *testing.T) {
	for m, want := range map[model.Millis]string{
		0: "0ms", 999: "999ms", 1000: "1s", 10_000: "10s", 2050: "2.05s", 302_060: "5m2.06s", 86_400_000: "24h", 3_600_005: "1h0.005s",
	} {
		if got := m.String(); got != want {
			t.Errorf("%d is spelt %q, want %q", m, got, want)
		}
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"500ms", "1.5s", "1h0.005s", "1d", ".5m", "5.h", "0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := model.ParseDuration(text)
		if err != nil {
			return
		}
		m, err := model.ToMillis(d)
		if again, _ := model.ParseDuration(m.String()); err != nil || again != d {
			t.Errorf("%q is %v, which reads back as %v (%v)", text, d, again, err)
		}
	})
}
