// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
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
	nearest, _ := Nearest(name, valid)
	switch {
	case len(valid) == 0:
		return fmt.Errorf("unknown %s %q: there are none", kind, name)
	case len(valid) == 1 || len(valid) > fewEnoughToList:
		return fmt.Errorf("unknown %s %q: did you mean %q?", kind, name, nearest)
	}
	return fmt.Errorf("unknown %s %q: did you mean %q? (valid: %s)", kind, name, nearest, strings.Join(valid, ", "))
}
