package optree

import (
	"github.com/stalemate/stalemate/internal/limit"
	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// A strategy holds rows, tokens and stamps as handles tied to its run. So it
// cannot invent one, and the tree learns what it looks at. Handles compare with ==.
type (
	row struct {
		run *Run
		row value.Row
	}
	token struct {
		run   *Run
		index value.Token
	}
	stamp struct {
		run   *Run
		index value.Stamp
	}
)

func (row) Type() string   { return "row" }
func (token) Type() string { return "token" }
func (stamp) Type() string { return "stamp" }

func (r row) Version() int { return r.row.Version }

func (r row) Exists() bool {
	if r.row.Version == 0 {
		r.run.tree.SawExistence = true
	}
	return !r.row.Absent
}

func (r row) String() string {
	return value.Row{Version: r.Version(), Absent: !r.Exists()}.String()
}

func (t token) Is(other model.Value) bool { return other == model.Value(t) }
func (t token) String() string            { return t.run.refuseFormatting(t) }
func (s stamp) String() string            { return s.run.refuseFormatting(s) }

func (s stamp) Before(other model.Stamp) bool {
	ranks := s.run.history[len(s.run.history)-1].ranks
	return ranks[s.index] < ranks[s.run.take(other).(value.Stamp)]
}

func (r *Run) refuseFormatting(v model.Value) string {
	r.failf("a %s cannot be formatted into a string: keep it in a value instead, such as a tuple or a struct", v.Type())
	return ""
}

// lend turns a value of the tree into one that the strategy may hold.
func (r *Run) lend(v model.Value) model.Value {
	return value.Map(v, func(part model.Value) model.Value {
		switch part := part.(type) {
		case value.Row:
			return row{r, part}
		case value.Token:
			return token{r, part}
		case value.Stamp:
			return stamp{r, part}
		}
		return part
	})
}

// take copies a value of the strategy into the tree.
func (r *Run) take(v model.Value) model.Value {
	taken := value.Map(v, func(part model.Value) model.Value {
		switch part := part.(type) {
		case model.Bool, model.Int, model.Float, model.String, model.Millis:
			return part
		case row:
			return r.own(part.run, part.row)
		case token:
			return r.own(part.run, part.index)
		case stamp:
			return r.own(part.run, part.index)
		}
		r.failf("a value of type %q cannot be stored or sent", part.Type())
		return nil
	})
	if len(value.Encode(taken)) > limit.ValueBytes {
		r.failf("a value is over the value size limit of %d bytes", limit.ValueBytes)
	}
	return taken
}

func (r *Run) own(holder *Run, v model.Value) model.Value {
	if holder != r {
		r.failf("the strategy is not deterministic: it kept a %s from another request", v.Type())
	}
	return v
}
