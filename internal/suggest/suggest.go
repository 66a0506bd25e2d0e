// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the valid name closest to name and the edits between them.
// Ties go to the earlier one; with no valid names it returns "".
func Nearest(name string, valid []string) (nearest string, edits int) {
	const longest = 100 // bounds the quadratic comparison
	name = strings.ToLower(name[:min(len(name), longest)])
	for _, candidate := range valid {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); nearest == "" || d < edits {
			nearest, edits = candidate, d
		}
	}
	return nearest, edits
}

// Unknown words the error for a name that is not among the valid ones.
func Unknown(kind, name string, valid []string) error {
	const fewEnoughToList = 12
	nearest, edits := Nearest(name, valid)
	if edits > 2 {
		if i := slices.IndexFunc(valid, func(word string) bool { return abbreviates(name, word) }); i >= 0 {
			nearest = valid[i]
		}
	}
	switch {
	case len(valid) == 0:
		return fmt.Errorf("unknown %s %q: there are none", kind, name)
	case len(valid) == 1 || len(valid) > fewEnoughToList:
		return fmt.Errorf("unknown %s %q: did you mean %q?", kind, name, nearest)
	}
	return fmt.Errorf("unknown %s %q: did you mean %q? (valid: %s)", kind, name, nearest, strings.Join(valid, ", "))
}

// abbreviates reports whether short starts as word does and has only its letters, in order: "md" for "markdown".
func abbreviates(short, word string) bool {
	if short == "" || word == "" || short[0] != word[0] {
		return false
	}
	for _, letter := range short {
		var found bool
		if _, word, found = strings.Cut(word, string(letter)); !found {
			return false
		}
	}
	return true
}
