package explore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/model"
	"github.com/stalemate/stalemate/strategies"
)

// A test can hold a .star file to its requirements.
func ExampleCheck() {
	strategy, err := strategies.Load("testdata/cases/delete-after-commit.star", map[string]string{"ttl": "5m"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := explore.Check(context.Background(), strategy, explore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status(), result.Verdict, result.WorstStaleness)
	// Output: holds heals 5m2.06s
}

// A strategy can also be plain Go functions over the same calls.
func ExampleCheck_goFunctions() {
	strategy := &model.Strategy{
		Name: "cache-aside",
		Read: func(env model.Env) model.Row {
			if row, hit := env.Cache().Get("k").(model.Row); hit {
				return row
			}
			row := env.DB().Read()
			env.Cache().Set("k", row, model.NoTTL)
			return row
		},
		Write: func(env model.Env) {
			env.DB().Commit()
			env.Cache().Delete("k")
		},
	}
	scenario := model.DefaultScenario()
	scenario.Readers = 3
	result, err := explore.Check(context.Background(), strategy, explore.Options{Scenario: scenario})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "in", result.Counterexamples[0].Calls, "calls")
	// Output: never-heals in 5 calls
}
