package strategies_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stalemate/stalemate/model"
)

// An expectation follows ### on the line at fault, or names that line first.
var expectation = regexp.MustCompile(`(?m)### (?:(\d+): )?(.*)$`)

func wantMistake(t *testing.T, err error, line int, cause string) {
	t.Helper()
	mistake, ok := errors.AsType[*model.Error](err)
	if !ok || mistake.File != scriptName || mistake.Line != line || !strings.Contains(mistake.Cause, cause) {
		t.Errorf("got %v\nwant %s:%d: ...%s...", err, scriptName, line, cause)
	}
}

// TestMistakes checks scripts that are separated by "---", each with one mistake.
func TestMistakes(t *testing.T) {
	paths, err := filepath.Glob("testdata/mistakes/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		start := 1
		for script := range strings.SplitSeq(string(data), "---\n") {
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), start), func(t *testing.T) {
				before, _, _ := strings.Cut(script, "###")
				match := expectation.FindStringSubmatch(script)
				line, err := strconv.Atoi(match[1])
				if err != nil {
					line = 1 + strings.Count(before, "\n")
				}
				err = mistakeIn(t, complete(expectation.ReplaceAllString(script, "")), "--readers 1 --writers 1")
				wantMistake(t, err, line, match[2])
			})
			start += strings.Count(script, "\n") + 1
		}
	}
}

func TestMistakesInAWholeFile(t *testing.T) {
	for _, test := range []struct {
		script string
		line   int
		cause  string
	}{
		{"", 1, "the file is empty"},
		{"# to do\n", 1, "the file is empty"},
		{"def write():\n    pass\n", 1, `read is missing: every strategy needs "def read():"`},
		{"def read():\n    pass\n", 1, "write is missing"},
		{"def read():\n    pass\ndef wirte():\n    pass\n", 3, `did you mean "write"`},
		{"x = 1" + strings.Repeat("+1", 3<<20), 0, "file size limit"},
		{"x = 1" + strings.Repeat("+1", 100_000), 1, "nesting limit"},
		{"x = " + strings.Repeat("(", 5000), 1, "nesting limit"},
		{"x = " + strings.Repeat("-", 100_000) + "1", 1, "nesting limit"},
		{"\x1b[32mx = 1\n", 1, "U+001B is an invisible character"},
		{"\n# caf\xe9\n", 2, "save the file as UTF-8"},
	} {
		err := mistakeIn(t, test.script, "")
		wantMistake(t, err, test.line, test.cause)
	}
}
