package strategies_test

import (
	"path/filepath"
	"testing"

	"github.com/stalemate/stalemate/strategies"
)

func TestEveryCaseCompiles(t *testing.T) {
	paths, err := filepath.Glob("../explore/testdata/cases/*.star")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d cases: %v", len(paths), err)
	}
	for _, path := range append(paths, strategies.Basics()...) {
		if _, err := strategies.Load(path, nil); err != nil {
			t.Error(err)
		}
	}
}
