package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/internal/optree"
	"github.com/stalemate/stalemate/internal/rules"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// moment is what the record of a step needs from just before it.
type moment struct {
	doing     string
	returning bool
	leads     int
	ttl       model.Millis
	pending   model.Call
}

func (p *Player) moment(a *Actor, m rules.Move) moment {
	if a == nil {
		if m.Action == model.ActionExpire {
			return moment{ttl: p.World.Entry(m.Slot).TTL.Limit}
		}
		return moment{}
	}
	before := moment{returning: a.Returning, leads: len(a.Leads), pending: a.call}
	if m.Action == model.ActionCrash {
		before.doing = p.position(a)
	}
	return before
}

func (p *Player) record(a *Actor, m rules.Move, played Played, before moment) model.Step {
	step := model.Step{At: p.Now(), Action: m.Action, Choice: m.Choice, Faults: m.Faults(), Read: played.Event.Read}
	subject := a
	if a == nil {
		subject = played.Born
		placeWorldMove(&step, m)
	}
	if subject != nil {
		step.Actor, step.Role, step.Node = subject.Name, subject.Role, subject.Node
	}
	if p.Brief {
		return step
	}
	if a == nil {
		p.describeWorldMove(&step, m, played.Event, before)
	} else {
		p.describeActorMove(&step, a, played, before)
	}
	step.After = Snapshot(p.World)
	if p.Rules.Lagging {
		step.After.Replica = p.World.Replica.String()
	}
	return step
}

func placeWorldMove(step *model.Step, m rules.Move) {
	switch m.Action {
	case model.ActionExpire, model.ActionEvict:
		step.Store, step.Node, step.Key = optree.StoreName(m.Slot.Local), m.Slot.Node, m.Slot.Key
	case model.ActionReady, model.ActionDeliver, model.ActionLose:
		step.Queue, step.Position = commitsQueue, m.Position
		if m.Queue != rules.ChangeStream {
			step.Queue, step.Node = busQueue, m.Queue-1
		}
	}
}

func (p *Player) describeWorldMove(step *model.Step, m rules.Move, event rules.Event, before moment) {
	switch m.Action {
	case model.ActionStart:
		step.Text, step.Minor = "starts", true
	case model.ActionExpire:
		step.Text = fmt.Sprintf("%s expires (TTL %v)", KeyName(m.Slot), before.ttl)
	case model.ActionEvict:
		step.Text = KeyName(m.Slot) + " is evicted"
	case model.ActionRestart:
		step.Text = "the cache restarts and loses every key"
	case model.ActionReplicate:
		step.Value = p.World.Replica.String()
		step.Text = "the replica applies " + step.Value
	case model.ActionReady:
		step.Text, step.Minor = "a message arrives and waits its turn", true
	case model.ActionLose:
		step.Value = value.Text(event.Op.Value)
		step.Text = fmt.Sprintf("node %d misses message %s", step.Node, step.Value)
	case model.ActionDeliver:
		step.Value = value.Text(event.Op.Value)
		step.Text = "receives " + step.Value
		if m.Position > 0 {
			step.Text += " out of order"
		}
		if m.Duplicate {
			step.Text += ", and will again (duplicate)"
		}
	}
}

func (p *Player) describeActorMove(step *model.Step, a *Actor, played Played, before moment) {
	event := played.Event
	if before.returning {
		step.Name, step.Key, step.Line = before.pending.Name, before.pending.Key, before.pending.Line
	} else {
		step.Call = request(event.Op)
	}
	switch step.Action {
	case model.ActionCall, model.ActionLand:
		step.Call = answered(event.Performed)
		for _, inner := range event.Inner {
			step.Inner = append(step.Inner, answered(inner))
		}
		step.Text = step.Brief
		if step.Action == model.ActionLand {
			step.Text = "lands: " + step.Text
		}
		a.call = step.Call
	case model.ActionFail, model.ActionTimeout:
		step.Reply, step.Text = model.Down.String(), step.Brief+" fails"
		if step.Action == model.ActionTimeout {
			step.Text = step.Brief + " times out"
		}
		a.call = step.Call
	case model.ActionReturn:
		step.Text, step.Minor = step.Name+" returns", true
	case model.ActionPause:
		step.Text = "pauses before " + step.Name
		if before.returning {
			step.Text = "pauses after " + step.Name
		}
	case model.ActionCrash:
		step.Text, step.Line = "crashes "+before.doing, cmp.Or(a.At.Op.Line, step.Line)
	case model.ActionEnd:
		step.Text, step.Minor = "ends", a.Role != model.RoleWriter
		if event.Read != nil {
			step.Text, step.Minor = "returns "+step.Value, false
		}
	case model.ActionRun:
		describeRun(step, a, played, before)
	}
}

func describeRun(step *model.Step, a *Actor, played Played, before moment) {
	event := played.Event
	if event.Reply != nil {
		step.Reply = event.Reply.String()
	}
	lock := LockName(event.Op.Local, step.Key)
	switch event.Op.Kind {
	case optree.Mistake:
		step.Text = "makes the mistake"
	case optree.Sleep:
		step.Text = fmt.Sprintf("wakes after %v", step.TTL)
	case optree.Spawn:
		step.Text = "spawns " + played.Born.Name
	case optree.Choose:
		step.Text = fmt.Sprintf("choose -> option %d of %d", step.Choice+1, event.Op.Options)
	case optree.Lock:
		step.Text = "takes " + lock
	case optree.Unlock:
		step.Text = "frees " + lock
	case optree.Forget:
		step.Text = step.Brief
	case optree.FinishFlight:
		step.Text = fmt.Sprintf("finishes flight %s -> %s", step.Key, value.Text(event.Op.Value))
	case optree.JoinFlight:
		switch {
		case len(a.Follows) > 0:
			step.Text = "waits for flight " + step.Key
		case len(a.Leads) > before.leads:
			step.Text = "leads flight " + step.Key
		default:
			step.Text = fmt.Sprintf("gets %s from flight %s", value.Text(event.Reply), step.Key)
		}
	default:
		step.Text = step.Name + " -> " + step.Reply
		step.Minor = event.Op.Kind == optree.NewToken || event.Op.Kind == optree.NodeNumber
	}
}

// request spells an operation before it has a reply.
func request(op optree.Op) model.Call {
	call := model.Call{Name: op.Name(), Key: op.Key, TTL: op.TTL, Line: op.Line}
	call.Brief = strings.TrimSpace(call.Name + " " + call.Key)
	if op.Value != nil {
		call.Value = op.Value.String()
		if op.Kind.UsesStore() {
			call.Brief += " ="
		}
		call.Brief = strings.TrimSpace(call.Brief + " " + call.Value)
	}
	switch {
	case op.TTL > 0 && op.Kind.UsesStore():
		call.Brief += fmt.Sprintf(", ttl %v", op.TTL)
	case op.Kind == optree.Expire:
		call.Brief += ", no ttl"
	}
	return call
}

// answered spells a call with its reply, leaving out of Brief a reply that says nothing.
func answered(done rules.Performed) model.Call {
	call := request(done.Op)
	call.Reply = value.Text(done.Reply)
	succeeded := done.Reply != nil && call.Reply == model.Bool(true).String()
	switch kind := done.Op.Kind; {
	case (kind == optree.Get || kind == optree.Watch) && done.Reply == nil:
		call.Brief += " -> miss"
	case (kind == optree.Add || kind == optree.CAS) && succeeded:
		call.Brief += " -> stored"
	case kind == optree.Add || kind == optree.CAS:
		call.Brief += " -> refused"
	case kind == optree.Expire && !succeeded:
		call.Brief += " -> miss"
	case kind == optree.Set, kind == optree.Delete, kind == optree.Publish, kind == optree.Expire,
		kind == optree.Atomic && done.Reply == nil, kind == optree.Commit && call.Reply == call.Value:
	default:
		call.Brief += " -> " + call.Reply
	}
	return call
}

// position says where in its function a is, to follow a verb such as "crashes".
func (p *Player) position(a *Actor) string {
	op := a.At.Op
	switch {
	case op.Kind == optree.End || op.Kind == optree.Mistake:
		return "before it ends"
	case a.Blocked(p.World):
		return "while it waits in " + strings.TrimSpace(op.Name()+" "+op.Key)
	case op.Kind == optree.Sleep && !a.Returning:
		return "in its sleep"
	}
	return "before " + strings.TrimSpace(op.Name()+" "+op.Key)
}

// Doing says what a is about to do.
func (p *Player) Doing(a *Actor) string {
	if a.Returning {
		return "it waits for the reply to " + a.call.Name
	}
	return "it is " + p.position(a)
}

// LockName spells a node's mutex, or the row's lock.
func LockName(local bool, name string) string {
	if local {
		return "lock " + name
	}
	return "the row lock"
}

// KeyName spells a key with its store: "k", or "k on node 1".
func KeyName(slot rules.Slot) string {
	if slot.Local {
		return fmt.Sprintf("%s on node %d", slot.Key, slot.Node)
	}
	return slot.Key
}

// Snapshot lists what the database and the caches of w hold.
func Snapshot(w *rules.World) model.Snapshot {
	snapshot := model.Snapshot{DB: w.Row.String()}
	for _, entry := range w.Entries {
		snapshot.Keys = append(snapshot.Keys, model.Held{
			Store: optree.StoreName(entry.Local), Node: entry.Node, Key: entry.Key,
			Value: entry.Value.String(), TTL: entry.TTL.Limit,
			Wrong: w.Wrong(entry),
			Stale: slices.ContainsFunc(value.Rows(entry.Value), func(row value.Row) bool { return row.Version < w.Row.Version }),
		})
	}
	return snapshot
}
