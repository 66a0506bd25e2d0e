package random

import (
	_ "embed"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

//go:embed grammar.txt
var grammarText string

// grammar has each alternative of a rule as often as its weight.
var grammar = parseGrammar(grammarText)

var (
	inlineChoice  = regexp.MustCompile(`\[\[(.*?)\]\]`)
	ruleReference = regexp.MustCompile(`\$\w+`)
)

func parseGrammar(text string) map[string][]string {
	rules := map[string][]string{}
	for _, rule := range strings.Split(text, "\n== ")[1:] {
		parts := strings.Split(rule, "\n-- ")
		for _, alternative := range parts[1:] {
			heading, body, _ := strings.Cut(alternative, "\n")
			weight, err := strconv.Atoi(heading)
			if err != nil {
				panic(err)
			}
			for range weight {
				rules[parts[0]] = append(rules[parts[0]], strings.TrimSpace(body))
			}
		}
	}
	return rules
}

// expand returns a random text of a rule.
func expand(rng *rand.Rand, rule string) string {
	var lines []string
	for template := range strings.SplitSeq(pick(rng, grammar[rule]...), "\n") {
		indent := template[:len(template)-len(strings.TrimLeft(template, " "))]
		line := inlineChoice.ReplaceAllStringFunc(template, func(choice string) string {
			return pick(rng, strings.Split(choice[2:len(choice)-2], "|")...)
		})
		line = ruleReference.ReplaceAllStringFunc(line, func(reference string) string {
			return strings.ReplaceAll(expand(rng, reference[1:]), "\n", "\n"+indent)
		})
		if template == "" || line != indent {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func pick[T any](rng *rand.Rand, options ...T) T { return options[rng.IntN(len(options))] }
