package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// parts returns the values that v refers to directly. Unbound ones are nil.
func parts(v starlark.Value) []starlark.Value {
	var found []starlark.Value
	switch v := v.(type) {
	case starlark.Tuple:
		return v
	case *starlark.List:
		for i := range v.Len() {
			found = append(found, v.Index(i))
		}
	case *starlark.Dict:
		for _, pair := range v.Items() {
			found = append(found, pair...)
		}
	case *starlarkstruct.Struct:
		for _, name := range v.AttrNames() {
			field, _ := v.Attr(name)
			found = append(found, field)
		}
	case *starlark.Function:
		for i := range v.NumParams() {
			found = append(found, v.ParamDefault(i))
		}
		for i := range v.NumFreeVars() {
			_, variable := v.FreeVar(i)
			found = append(found, variable)
		}
	case interface{ Receiver() starlark.Value }:
		found = append(found, v.Receiver())
	}
	return found
}

// length returns the bytes or items of v itself.
func length(v starlark.Value) int {
	switch v := v.(type) {
	case starlark.Int:
		if _, small := v.Int64(); !small {
			return v.BigInt().BitLen() / 8
		}
	case *starlark.Function:
		return v.NumParams() + v.NumFreeVars()
	case *starlarkstruct.Struct:
		return v.Len()
	case starlark.Sequence:
		return v.Len()
	case starlark.Iterable: // such as a string's codepoints
		return len(slices.Collect(starlark.Elements(v)))
	}
	return max(0, starlark.Len(v))
}

// A survey visits all that a value can reach, as often as it is reached.
type survey struct {
	weight  int  // the sum of the lengths
	mutable bool // a list or dict is among them
}

func (s *survey) visit(v starlark.Value, depth int) error {
	if s.weight += length(v); s.weight > maxSize {
		return errSize
	}
	if depth > maxDepth {
		return errDepth
	}
	switch v.(type) {
	case *starlark.List, *starlark.Dict:
		s.mutable = true
	}
	for _, part := range parts(v) {
		if part == nil {
			continue
		}
		if err := s.visit(part, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// weigh returns the bytes and items of all that v can reach, if that is within the limits.
func weigh(v starlark.Value) (int, error) {
	var s survey
	err := s.visit(v, 0)
	return s.weight, err
}

// isolated reports whether calling fn can leave no trace in its caller.
// Globals are frozen, so only a list or dict that it is handed could hold one.
func isolated(fn starlark.Value, args starlark.Tuple) bool {
	var s survey
	return s.visit(fn, 0) == nil && s.visit(args, 0) == nil && !s.mutable
}
