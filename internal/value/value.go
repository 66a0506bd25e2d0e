// Package value holds the rows, tokens and stamps that the world makes, and
// walks and encodes the values that contain them.
package value

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/stalemate/stalemate/model"
)

// Row is a version of the database's row.
type Row struct {
	Version int
	Absent  bool
}

// Token names a token, a watch or a flight. Only equality matters.
type Token int

// Stamp names a reading of the clock. Only order matters.
type Stamp int

// Type returns "row".
func (Row) Type() string { return "row" }

// Type returns "token".
func (Token) Type() string { return "token" }

// Type returns "stamp".
func (Stamp) Type() string { return "stamp" }

func (r Row) String() string {
	if r.Absent {
		return "v" + strconv.Itoa(r.Version) + "(absent)"
	}
	return "v" + strconv.Itoa(r.Version)
}

func (t Token) String() string { return "token" + strconv.Itoa(int(t)) }
func (s Stamp) String() string { return "stamp" + strconv.Itoa(int(s)) }

// Text spells v, which may be nil.
func Text(v model.Value) string {
	if v == nil {
		return "None"
	}
	return v.String()
}

// Map copies v with f applied, in order, to each part that is no container.
func Map(v model.Value, f func(model.Value) model.Value) model.Value {
	switch v := v.(type) {
	case nil:
		return nil
	case model.Tuple:
		return model.Tuple(mapAll(v, f))
	case model.List:
		return model.List(mapAll(v, f))
	case model.Dict:
		out := make(model.Dict, len(v))
		for i, pair := range v {
			out[i] = model.Pair{Key: Map(pair.Key, f), Value: Map(pair.Value, f)}
		}
		return out
	case model.Struct:
		out := make(model.Struct, len(v))
		for i, field := range v {
			out[i] = model.Field{Name: field.Name, Value: Map(field.Value, f)}
		}
		return out
	}
	return f(v)
}

func mapAll(items []model.Value, f func(model.Value) model.Value) []model.Value {
	out := make([]model.Value, len(items))
	for i, item := range items {
		out[i] = Map(item, f)
	}
	return out
}

// Rows lists the rows inside v.
func Rows(v model.Value) []Row {
	var rows []Row
	Map(v, func(part model.Value) model.Value {
		if row, ok := part.(Row); ok {
			rows = append(rows, row)
		}
		return part
	})
	return rows
}

// Versions is a set of versions. The top bit stands for all from 63 up.
type Versions uint64

// VersionsIn returns the versions of the rows inside v.
func VersionsIn(v model.Value) Versions {
	var set Versions
	for _, row := range Rows(v) {
		set |= Only(row.Version)
	}
	return set
}

// Only returns the set of one version.
func Only(version int) Versions { return 1 << min(version, 63) }

// Below returns the set of all versions lower than version.
func Below(version int) Versions { return Only(version) - 1 }

// Encoding is a byte string that is equal exactly when what was written is equal.
type Encoding []byte

// Ints writes numbers.
func (e *Encoding) Ints(numbers ...int) {
	for _, n := range numbers {
		*e = binary.AppendVarint(*e, int64(n))
	}
}

// Millis writes a duration.
func (e *Encoding) Millis(m model.Millis) { *e = binary.AppendVarint(*e, int64(m)) }

// Bools writes flags.
func (e *Encoding) Bools(flags ...bool) {
	for _, flag := range flags {
		if flag {
			*e = append(*e, 1)
		} else {
			*e = append(*e, 0)
		}
	}
}

// Text writes a string.
func (e *Encoding) Text(s string) {
	e.Ints(len(s))
	*e = append(*e, s...)
}

// Row writes a row.
func (e *Encoding) Row(r Row) {
	e.Ints(r.Version)
	e.Bools(r.Absent)
}

// Value writes a value made of the types of this package and of package model.
func (e *Encoding) Value(v model.Value) {
	switch v := v.(type) {
	case nil:
		e.Ints('n')
	case Row:
		e.Ints('r')
		e.Row(v)
	case Token:
		e.Ints('k', int(v))
	case Stamp:
		e.Ints('c', int(v))
	case model.Float:
		e.Ints('f')
		*e = binary.AppendUvarint(*e, math.Float64bits(float64(v)))
	case model.String:
		e.Ints('s')
		e.Text(string(v))
	case model.Tuple:
		e.values('t', v)
	case model.List:
		e.values('l', v)
	case model.Dict:
		e.Ints('d', len(v))
		for _, pair := range v {
			e.Value(pair.Key)
			e.Value(pair.Value)
		}
	case model.Struct:
		e.Ints('u', len(v))
		for _, field := range v {
			e.Text(field.Name)
			e.Value(field.Value)
		}
	default: // a Bool, Int or Millis: no two of them are spelt alike
		e.Ints('p')
		e.Text(v.String())
	}
}

func (e *Encoding) values(tag int, items []model.Value) {
	e.Ints(tag, len(items))
	for _, item := range items {
		e.Value(item)
	}
}

// Encode returns the encoding of v alone.
func Encode(v model.Value) Encoding {
	var e Encoding
	e.Value(v)
	return e
}

// Hash mixes e into seed. It is the same on every run and machine (FNV-1a).
func (e Encoding) Hash(seed uint64) uint64 {
	hash := seed ^ 14695981039346656037
	for _, b := range e {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	return hash
}
