package space

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// observe notes what an actor's move means for the features and the questions.
// The actor has just been handed rows of the versions in learned.
func (b *builder) observe(c *chain, a *rules.Actor, event rules.Event, learned value.Versions) {
	c.needs |= featuresOf(c.world, a, event.Op)
	if event.Op.TTL > 0 || slices.ContainsFunc(event.Inner, func(inner rules.Performed) bool { return inner.Op.TTL > 0 }) {
		c.needs |= Timers
	}
	if event.Op.Kind == optree.Atomic && !event.Op.Local {
		c.script = scriptOf(event)
	}
	if b.asks(Causes) && a.IsRead() {
		b.noteSource(c, a, event)
	}
	// Under LazyFloors a reader forgets what had ended when it started. It can
	// only be behind by returning a row that was old when it was handed it; so
	// from then on it is judged as if it had started at that moment.
	lazy := b.lazy(a) && c.subject == 0
	if learned&value.Below(c.world.Acked) != 0 {
		if c.sawOld = true; lazy && a.Floor == 0 {
			a.Floor = c.world.Acked
		}
	}
	if learned&value.Below(c.world.Seen) != 0 {
		if c.sawOld = true; lazy && a.SeenFloor == 0 {
			a.SeenFloor = c.world.Seen
		}
	}
	if read := event.Read; read != nil {
		c.Read, c.harsh = read, lazy
		c.observes = read.Stale && b.from.Observed&value.Only(read.Version) != 0
	}
}

func (b *builder) lazy(a *rules.Actor) bool { return b.uses(LazyFloors) && a.Role == model.RoleReader }

// trimFloors makes a reader that starts in this step forget when, unless it holds an old row already.
func (b *builder) trimFloors(c *chain) {
	if a := c.actor(); a != nil && c.subject > 0 && b.lazy(a) && !c.sawOld {
		a.Floor, a.SeenFloor = 0, 0
	}
}

func featuresOf(w *rules.World, a *rules.Actor, op optree.Op) Features {
	switch {
	case op.Local && (a.Origin == optree.Read || a.Origin == optree.Write):
		return nodeFeature(a.Origin == optree.Write)
	case op.Kind == optree.ReplicaRead:
		return Replica
	case op.Kind == optree.Draft, op.Kind == optree.Commit && op.Value == nil:
		if a.Origin == optree.Read || w.Phase != rules.Running {
			return ReadsWrite
		}
	}
	return 0
}

func scriptOf(event rules.Event) Script {
	script := Script{Line: event.Op.Line}
	for _, inner := range event.Inner {
		script.Keys = append(script.Keys, inner.Op.Key)
	}
	slices.Sort(script.Keys)
	script.Keys = slices.Compact(script.Keys)
	return script
}

func (b *builder) noteSource(c *chain, a *rules.Actor, event rules.Event) {
	for _, done := range append(slices.Clip(event.Inner), event.Performed) {
		if entry := b.from.Entry(a.Slot(done.Op)); entry != nil && done.Op.Kind.UsesStore() && len(value.Rows(done.Reply)) > 0 {
			c.Source = entry.Line
		}
	}
}

// noteFaults adds the faults of m, which is about to happen, to the notes.
func (c *chain) noteFaults(a *rules.Actor, m rules.Move) {
	hits := slices.Collect(strings.Lines(c.notes.Hits))
	for _, fault := range m.Faults() {
		where := fmt.Sprintf("%t %q %t", m.Slot.Local, m.Slot.Key, m.Queue == rules.ChangeStream)
		if a != nil {
			where = fmt.Sprintf("%d %d %s", a.Origin, a.At.Op.Line, a.At.Op.Name())
		}
		hits = append(hits, fmt.Sprintf("%s %s\n", fault, where))
	}
	slices.Sort(hits)
	c.notes.Hits = strings.Join(hits, "")
}
