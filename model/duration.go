package model

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// Millis is a time or a duration in whole milliseconds. It is also a Value.
type Millis int64

// MaxDuration is the limit on any latency, lag, pause, sleep or TTL: ten years.
const MaxDuration = 3650 * 24 * time.Hour

// Type returns "duration".
func (Millis) Type() string { return "duration" }

// String spells m as ParseDuration reads it: 500ms, 5m2.06s, 24h.
func (m Millis) String() string {
	switch {
	case m < 0:
		return "-" + (-m).String()
	case m < 1000:
		return fmt.Sprintf("%dms", m)
	}
	var text strings.Builder
	if hours := m / 3_600_000; hours > 0 {
		fmt.Fprintf(&text, "%dh", hours)
	}
	if minutes := m / 60_000 % 60; minutes > 0 {
		fmt.Fprintf(&text, "%dm", minutes)
	}
	if rest := m % 60_000; rest > 0 {
		seconds := strings.TrimRight(fmt.Sprintf("%d.%03d", rest/1000, rest%1000), "0")
		text.WriteString(strings.TrimSuffix(seconds, ".") + "s")
	}
	return text.String()
}

const durationPart = `(\d+\.?\d*|\.\d+) *(ms|s|m|h|d) *`

var (
	wholeDuration = regexp.MustCompile(`^(` + durationPart + `)+$`)
	eachPart      = regexp.MustCompile(durationPart)
	bareNumber    = regexp.MustCompile(`^\d+\.?\d*$`)
	unitMillis    = map[string]int64{"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
)

// ParseDuration reads whole milliseconds written as 500ms, 1.5s, 5m, 1h30m or 1d.
// A number other than 0 needs its unit.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "0":
		return 0, nil
	case bareNumber.MatchString(text):
		return 0, fmt.Errorf("%s needs a unit: write %[1]sms or %[1]ss", text)
	case !wholeDuration.MatchString(text):
		return 0, fmt.Errorf("%q is not a duration: write one like 500ms, 1.5s, 5m, 2h or 1d", text)
	}
	total := new(big.Rat)
	for _, part := range eachPart.FindAllStringSubmatch(text, -1) {
		count, ok := new(big.Rat).SetString(part[1])
		if !ok {
			return 0, fmt.Errorf("%q has too many digits for a duration", text)
		}
		total.Add(total, count.Mul(count, big.NewRat(unitMillis[part[2]], 1)))
	}
	if total.Cmp(big.NewRat(MaxDuration.Milliseconds(), 1)) > 0 {
		return 0, tooLong(text)
	}
	if !total.IsInt() {
		return 0, fmt.Errorf("%s is not a whole number of milliseconds", text)
	}
	return time.Duration(total.Num().Int64()) * time.Millisecond, nil
}

// ToMillis converts d, which must be whole milliseconds from 0 to MaxDuration.
func ToMillis(d time.Duration) (Millis, error) {
	switch {
	case d < 0:
		return 0, fmt.Errorf("%v is negative", d)
	case d > MaxDuration:
		return 0, tooLong(d.String())
	case d%time.Millisecond != 0:
		return 0, fmt.Errorf("%v is not a whole number of milliseconds", d)
	}
	return Millis(d.Milliseconds()), nil
}

func tooLong(text string) error {
	return fmt.Errorf("%s is over the duration limit of %dd", text, MaxDuration/(24*time.Hour))
}
