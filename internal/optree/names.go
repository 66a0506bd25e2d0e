package optree

import (
	"slices"

	"github.com/stalemate/stalemate/internal/value"
	"github.com/stalemate/stalemate/model"
)

// Names lists the world's tokens and stamps in the order one actor met them.
// The tree knows them only by their index here. The slices are never modified.
type Names struct {
	Tokens []value.Token
	Stamps []value.Stamp
}

// Resolve turns a value of the tree into a value of the world.
func (n Names) Resolve(v model.Value) model.Value {
	return value.Map(v, func(part model.Value) model.Value {
		switch part := part.(type) {
		case value.Token:
			return n.Tokens[part]
		case value.Stamp:
			return n.Stamps[part]
		}
		return part
	})
}

// learn turns a value of the world into a value of the tree, adding names that are new.
func (n *Names) learn(v model.Value) model.Value {
	return value.Map(v, func(part model.Value) model.Value {
		switch part := part.(type) {
		case value.Token:
			return value.Token(indexOrAdd(&n.Tokens, part))
		case value.Stamp:
			return value.Stamp(indexOrAdd(&n.Stamps, part))
		}
		return part
	})
}

func indexOrAdd[T comparable](list *[]T, item T) int {
	if i := slices.Index(*list, item); i >= 0 {
		return i
	}
	*list = append(slices.Clip(*list), item)
	return len(*list) - 1
}

// stampRanks gives each stamp its place in time among the others.
func (n Names) stampRanks() []int {
	ranks := make([]int, len(n.Stamps))
	for i, stamp := range n.Stamps {
		for _, other := range n.Stamps {
			if other < stamp {
				ranks[i]++
			}
		}
	}
	return ranks
}
