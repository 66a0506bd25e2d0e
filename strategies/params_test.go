package strategies_test

import (
	"fmt"
	"testing"

	"github.com/stalemate/stalemate/model"
)

// declaring returns a script that compiles only if its parameter has the wanted value.
func declaring(initial, want string) string {
	return fmt.Sprintf("p = param('p', %s)\nif p != %s or type(p) != type(%[2]s):\n    fail(repr(p))\n", initial, want)
}

func TestOverrides(t *testing.T) {
	for _, test := range []struct{ initial, text, want, spelt string }{
		{"None", "1.5s", "1500 * ms", "1.5s"},
		{"None", "1d", "24 * hour", "24h"},
		{"None", "0ms", "0 * ms", "0ms"},
		{"None", "0", "0", "0"},
		{"None", "-12", "-12", "-12"},
		{"None", "TRUE", "True", "true"},
		{"True", "False", "False", "false"},
		{"minute", "None", "None", "none"},
		{"None", "상품:1", "'상품:1'", "상품:1"},
		{"None", "", "''", ""},
		{"1.0", "2.5", "2.5", "2.5"},
	} {
		for _, text := range []string{test.text, test.spelt} {
			got := compile(t, declaring(test.initial, test.want), map[string]string{"p": text}).Source.Params
			if want := (model.Param{Name: "p", Value: test.spelt, Overridden: true}); len(got) != 1 || got[0] != want {
				t.Errorf("p=%s gave %+v, want %+v", text, got, want)
			}
		}
	}
}

func TestADefaultSurvivesBeingSpeltBack(t *testing.T) {
	for _, initial := range []string{"90 * second", "-ms", "1.0", "[1, ms]", "'true'", "'7'", "None", "1 << 70"} {
		script := declaring(initial, initial)
		declared := compile(t, script, nil).Source.Params[0]
		again := compile(t, script, map[string]string{"p": declared.Value}).Source.Params[0]
		if declared.Overridden || again.Value != declared.Value {
			t.Errorf("%s was declared as %+v and came back as %+v", initial, declared, again)
		}
	}
}

func TestWrongOverrides(t *testing.T) {
	script := complete(`ttl = param("ttl", None)
delay = param("delay", second)
fixed = param("fixed", False)
def write():
    cache.set("k", 1, ttl = ttl)
`)
	for _, test := range []struct {
		set   string
		line  int
		cause string
	}{
		{"ttl=300", 5, "write ttl=300s or ttl=300ms"},
		{"ttl=5min", 5, "is not a duration"},
		{"ttl=99999999d", 5, "duration limit"},
		{"delay=300", 2, "write delay=300s"},
		{"fixed=no", 3, "write fixed=true or fixed=false"},
		{"dealy=1s", 0, `unknown parameter "dealy": did you mean "delay"`},
	} {
		err := mistakeIn(t, script, "--set "+test.set)
		wantMistake(t, err, test.line, test.cause)
	}
}
