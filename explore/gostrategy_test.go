package explore_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/model"
)

func commit(env model.Env) { env.DB().Commit() }

// The atomics here tell the reader what they saw through a captured variable.
func TestLeaseInGoGivesTheAnswersOfTheScript(t *testing.T) {
	lease := &model.Strategy{
		Read: func(env model.Env) model.Row {
			cache, mine := env.Cache(), env.Token()
			var held model.Value
			cache.Atomic(func() model.Value {
				if held = cache.Get("k"); held == nil {
					cache.Set("k", mine, model.NoTTL)
				}
				return nil
			})
			if row, hit := held.(model.Row); hit {
				return row
			}
			row := env.DB().Read()
			cache.Atomic(func() model.Value {
				return model.Bool(mine.Is(cache.Get("k")) && cache.Set("k", row, model.NoTTL))
			})
			return row
		},
		Write: func(env model.Env) {
			env.DB().Commit()
			env.Cache().Delete("k")
		},
	}
	result := mustCheck(t, lease, explore.Options{})
	if got := fmt.Sprint(result.Verdict, " ", result.WorstStaleness, " ", len(result.Warnings)); got != "fresh 2.06s 0" {
		t.Errorf("got %s", got)
	}
}

func TestMistakesInGo(t *testing.T) {
	var runs int
	var kept model.Row
	for want, read := range map[string]func(model.Env) model.Row{
		"not deterministic: given the same replies": func(env model.Env) model.Row {
			runs++
			env.Cache().Get(fmt.Sprint(runs))
			return env.DB().Read()
		},
		"kept a row from another request": func(env model.Env) model.Row {
			if row := env.DB().Read(); kept == nil {
				kept = row
			}
			env.Cache().Set("k", kept, model.NoTTL)
			return kept
		},
		"cannot be formatted": func(env model.Env) model.Row {
			env.Cache().Get(fmt.Sprint("k", env.Token()))
			return env.DB().Read()
		},
		"panic: interface conversion": func(env model.Env) model.Row { return env.Cache().Get("k").(model.Row) },
		"whole number of milliseconds": func(env model.Env) model.Row {
			env.Sleep(300)
			return env.DB().Read()
		},
	} {
		_, err := explore.Check(t.Context(), &model.Strategy{Read: read, Write: commit}, explore.Options{})
		mistake, ok := errors.AsType[*model.Error](err)
		if !ok || !strings.Contains(mistake.Cause, want) || filepath.Base(mistake.File) != "gostrategy_test.go" || mistake.Line == 0 {
			t.Errorf("got %v, want %q with its place in this file", err, want)
		}
	}
}
