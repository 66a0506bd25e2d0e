package view

import (
	"slices"
	"strings"

	"github.com/stalemate/stalemate/model"
)

// Outline tells the counted calls, faults and expiries of a schedule in one short run of text.
func (s Schedule) Outline() string {
	steps := slices.DeleteFunc(s.shown(), func(step shown) bool {
		call := step.Action == model.ActionCall || step.Action == model.ActionLand
		return step.phase == laterReads || !call && step.Actor != "" && len(step.Faults) == 0
	})
	keys := map[string]bool{}
	for _, step := range steps {
		if step.Name != "" && step.Key != "" {
			keys[step.Key] = true
		}
	}
	nodes := nodesMatter(s.Steps)
	var turns []string
	last := ""
	for _, step := range elide(steps) {
		actor, text := actorName(step.Step, nodes), step.Text
		if len(keys) == 1 && step.Name != "" && step.Key != "" {
			text = strings.Replace(text, step.Name+" "+step.Key, step.Name, 1)
			text = strings.Replace(text, step.Name+" = ", step.Name+" ", 1)
		}
		text = strings.Replace(text, " -> ", " ", 1)
		if step.skipped > 0 {
			turns, last = append(turns, Row{Skipped: step.skipped}.Omission()), ""
		}
		switch text = Shorten(text, maxText); {
		case step.Actor == "":
			turns = append(turns, text)
		case actor == last:
			turns[len(turns)-1] += ", " + text
		default:
			turns = append(turns, actor+" "+text)
		}
		last = actor
	}
	if nodes || len(keys) > 1 {
		turns = append(turns, s.leftBehind()...)
	}
	return strings.Join(turns, "; ")
}

// leftBehind names the first key that holds a wrong row once the counted steps are over, if there is one.
func (s Schedule) leftBehind() []string {
	for _, held := range s.Steps[max(s.Counted, 1)-1].After.Keys {
		if held.Wrong {
			return []string{Shorten(StoreName(held)+" "+held.Key+" keeps "+held.Value, maxText)}
		}
	}
	return nil
}
