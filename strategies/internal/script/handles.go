package script

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/stalemate/stalemate/model"
)

// constant supplies the methods of a value that never changes and is always true.
// All such values hash alike, because a hash must not reveal a token.
type constant struct{}

func (constant) Freeze()               {}
func (constant) Truth() starlark.Bool  { return true }
func (constant) Hash() (uint32, error) { return 1, nil }

// The values that only the world can make. They are equal if their handles are.
type (
	row struct {
		constant
		handle model.Row
	}
	token struct {
		constant
		handle model.Token
	}
	stamp struct {
		constant
		handle model.Stamp
	}
)

func (r row) Type() string     { return r.handle.Type() }
func (t token) Type() string   { return t.handle.Type() }
func (s stamp) Type() string   { return s.handle.Type() }
func (r row) String() string   { return r.handle.String() }
func (t token) String() string { return t.handle.String() }
func (s stamp) String() string { return s.handle.String() }

func (row) AttrNames() []string { return []string{"exists", "version"} }

func (r row) Attr(name string) (starlark.Value, error) {
	switch name {
	case "version":
		return starlark.MakeInt(r.handle.Version()), nil
	case "exists":
		return starlark.Bool(r.handle.Exists()), nil
	}
	return nil, unknownName("row field", name, r.AttrNames())
}

func (r row) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, errors.New("rows have no order: compare their .version")
	}
	return (r == other) == (op == syntax.EQL), nil
}

func (s stamp) Cmp(other starlark.Value, _ int) (int, error) {
	switch {
	case s == other:
		return 0, nil
	case s.handle.Before(other.(stamp).handle):
		return -1, nil
	}
	return 1, nil
}
