package play

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/model"
)

// A Cause says why the last read of a trace returns the version that it does.
type Cause struct {
	Text string
	Line int // that left the row where the read found it, or that read it; 0 if unknown
	// Held is the key that the read was served from, as it is at the end, if it is still there.
	Held *model.Held
}

// Explain follows the row that the last read of a trace returns back to where it came from.
func Explain(trace model.Trace) Cause {
	s := schedule(trace.Steps)
	end := s.last(len(s), func(step model.Step) bool { return step.Read != nil })
	if end < 0 {
		return Cause{Text: Faults(trace)}
	}
	story := story{schedule: s, version: s[end].Read.Version, end: end}
	cause := story.tell()
	cause.Text = strings.TrimSpace(capital(cause.Text) + " " + Faults(trace))
	return cause
}

// Faults says in a sentence which faults a trace has and where they hit, or returns "".
func Faults(trace model.Trace) string {
	var hits []string
	for _, step := range trace.Steps {
		if len(step.Faults) == 0 {
			continue
		}
		hit := step.Text
		switch step.Action {
		case model.ActionFail, model.ActionTimeout:
			hit = step.Actor + "'s " + hit
		case model.ActionPause, model.ActionCrash, model.ActionDeliver:
			hit = step.Actor + " " + hit
		}
		hits = append(hits, hit)
	}
	switch len(hits) {
	case 0:
		return ""
	case 1:
		return "It takes one fault: " + hits[0] + "."
	}
	return fmt.Sprintf("It takes %d faults: %s.", len(hits), strings.Join(hits, "; "))
}

// A story is what happened to one version, up to the read at end that returns it.
type story struct {
	schedule
	version, end int
}

func (s story) row() string { return "v" + strconv.Itoa(s.version) }

func (s story) tell() Cause {
	reader := s.schedule[s.end].Actor
	got, call := s.obtained(reader, s.end, s.version)
	if got < 0 {
		return Cause{Text: fmt.Sprintf("%s returns %s.", reader, s.row())}
	}
	shared := ""
	if by := s.schedule[got]; by.Actor != reader {
		shared = fmt.Sprintf(" %s joined %s's flight and shared its result.", capital(reader), by.Actor)
	}
	slot, cached := slotOf(s.schedule[got], call)
	stored, store := -1, model.Call{}
	if cached {
		stored, store = s.stored(slot, got, s.version)
	}
	if stored < 0 {
		return Cause{Text: s.uncached(got, call) + shared, Line: call.Line}
	}
	cause := Cause{Held: held(s.schedule[len(s.schedule)-1].After, slot)}
	// Later reads only pass on what the schedule before them left.
	for s.schedule[stored].Role == model.RoleLaterRead {
		from, call := s.obtained(s.schedule[stored].Actor, stored+1, s.version)
		source, cached := slotOf(s.schedule[max(from, 0)], call)
		earlier, earlierStore := s.stored(source, from, s.version)
		if !cached || earlier < 0 {
			break
		}
		slot, stored, store = source, earlier, earlierStore
	}
	cause.Text, cause.Line = s.cached(slot, stored)+shared, store.Line
	return cause
}

// uncached tells of a read that got its row from the database or the replica at step got.
func (s story) uncached(got int, call model.Call) string {
	loader, commit := s.schedule[got].Actor, s.supersededAt(s.version)
	switch {
	case commit < 0 || commit > s.end:
		return fmt.Sprintf("%s got %s from %s, though a later version had been given out.", loader, s.row(), call.Name)
	case commit > got:
		return fmt.Sprintf("%s loaded %s just before %s, which came before the read could end.", loader, s.row(), s.commitText(commit))
	case strings.HasPrefix(call.Name, "replica"):
		return fmt.Sprintf("%s read %s from the replica, which had not yet applied %s.", loader, s.row(), s.commitText(commit))
	}
	return fmt.Sprintf("the database went back to %s after %s, and %s read that.", s.row(), s.commitText(commit), loader)
}

// cached tells of a row that step stored put in slot.
func (s story) cached(slot rules.Slot, stored int) string {
	storer, key := s.schedule[stored].Actor, KeyName(slot)
	if db := s.schedule[s.end].After.DB; !s.committed(s.version) {
		return fmt.Sprintf("%s stored the draft %s in %s, but it never reached the database, which has %s.", storer, s.row(), key, db)
	}
	commit := s.supersededAt(s.version)
	if commit < 0 || commit > s.end {
		return fmt.Sprintf("%s stored %s in %s, and then an older commit took the database back to %s.",
			storer, s.row(), key, s.schedule[s.end].After.DB)
	}
	if stored < commit {
		return fmt.Sprintf("%s stored %s in %s %sbefore %s, and %s.",
			storer, s.row(), key, s.afterRemoval(slot, stored, commit), s.commitText(commit), s.untouched(slot, commit))
	}
	verb := "stored it in " + key
	if s.schedule[stored].Action == model.ActionLand {
		verb = "that call, which had timed out, landed in " + key
		storer = s.parent(stored)
	}
	return fmt.Sprintf("%s %s and %s %s.", storer, s.origin(storer, stored, commit), verb, s.overtook(slot, commit, stored))
}

// origin says how an actor came to hold the row that it stores after the commit.
func (s story) origin(actor string, stored, commit int) string {
	got, call := s.obtained(actor, stored+1, s.version)
	when := "before " + s.commitText(commit)
	if got > commit {
		when = "after " + s.commitText(commit)
	}
	if got < 0 {
		return "held " + s.row()
	}
	if slot, cached := slotOf(s.schedule[got], call); cached {
		return fmt.Sprintf("copied %s from %s %s %s", s.row(), strings.Split(call.Name, ".")[0], KeyName(slot), when)
	}
	switch call.Name {
	case "db.commit":
		return fmt.Sprintf("committed %s %s", s.row(), when)
	case "db.draft":
		return fmt.Sprintf("drafted %s %s", s.row(), when)
	case "replica.read":
		if got > commit {
			return fmt.Sprintf("read %s from the replica, which lagged behind %s,", s.row(), s.commitText(commit))
		}
	case "":
		return fmt.Sprintf("was handed the message with %s %s", s.row(), when)
	}
	return fmt.Sprintf("loaded %s %s", s.row(), when)
}

// overtook says what a late store came after.
func (s story) overtook(slot rules.Slot, commit, stored int) string {
	storer := s.schedule[stored].Actor
	i, call := s.lastCall(stored, func(step model.Step, call model.Call) bool {
		return step.Actor != storer && changes(step, call, slot)
	})
	if i < commit {
		return "after that commit"
	}
	by := s.schedule[i].Actor
	if lost := s.last(stored, func(step model.Step) bool { return removes(step, slot) }); lost > i {
		return fmt.Sprintf("after %s's %s, which was gone again by then", by, call.Brief)
	}
	if strings.HasSuffix(call.Name, ".delete") {
		return fmt.Sprintf("after %s's delete", by)
	}
	return fmt.Sprintf("after %s had stored %s there", by, call.Value)
}

// afterRemoval mentions a delete that the committer made too early.
func (s story) afterRemoval(slot rules.Slot, stored, commit int) string {
	i, _ := s.lastCall(stored, func(step model.Step, call model.Call) bool {
		return changes(step, call, slot) && strings.HasSuffix(call.Name, ".delete")
	})
	if i < 0 || s.schedule[i].Actor != s.schedule[commit].Actor && s.schedule[i].Role != model.RoleOnMessage {
		return ""
	}
	return fmt.Sprintf("after %s's delete but ", s.schedule[i].Actor)
}

// untouched says why a row that was cached before the commit was still there.
func (s story) untouched(slot rules.Slot, commit int) string {
	if i, call := s.lastCall(s.end, func(step model.Step, call model.Call) bool {
		target, cached := slotOf(step, call)
		return cached && target == slot && call.Reply == model.Bool(false).String()
	}); i > commit {
		return fmt.Sprintf("%s's %s was refused", s.schedule[i].Actor, call.Name)
	}
	return "nothing cleared or replaced it before the read"
}

func (s story) commitText(commit int) string {
	return fmt.Sprintf("%s's commit of %s", s.schedule[commit].Actor, s.schedule[commit].Reply)
}

func held(snapshot model.Snapshot, slot rules.Slot) *model.Held {
	i := slices.IndexFunc(snapshot.Keys, func(h model.Held) bool {
		return (h.Store == "local") == slot.Local && h.Node == slot.Node && h.Key == slot.Key
	})
	if i < 0 {
		return nil
	}
	return &snapshot.Keys[i]
}

func capital(text string) string {
	if text == "" || strings.HasPrefix(text, "on_") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// rowOrString matches the rows in a value's text, and its strings, which may look like rows.
var rowOrString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+=|\bv\d+`)

func mentions(text string, version int) bool {
	return slices.Contains(rowOrString.FindAllString(text, -1), "v"+strconv.Itoa(version))
}
