package view

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		`a "b" \ 상품 é`:        `a "b" \ 상품 é`,
		"a\tb\r\n\x00\x7f":    `a\tb\r\n\x00\x7f`,
		"\x1b[0m\u009b\u202e": `\x1b[0m\u009b\u202e`,
		"\xff\u200b\ufffe":    `\xff\u200b\ufffe`,
	} {
		if got := Visible(text); got != want || Visible(got) != got {
			t.Errorf("Visible(%q) is %q, want %q", text, got, want)
		}
	}
}

func TestWrapPrefersSpaces(t *testing.T) {
	if got, want := Wrap("aa bb cc ddddddd", 5), []string{"aa bb", "cc", "ddddd", "dd"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapFitsAndLosesOnlySpaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{" ", " ", "a", "word", "상", "e\u0301", "🙂"}
	squeeze := strings.NewReplacer(" ", "").Replace
	for range 500 {
		text, width := "", 2+random.IntN(12)
		for range random.IntN(20) {
			text += pieces[random.IntN(len(pieces))]
		}
		lines := Wrap(text, width)
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return Width(line) > width })
		if tooWide || squeeze(strings.Join(lines, "")) != squeeze(text) {
			t.Fatalf("Wrap(%q, %d) is %q", text, width, lines)
		}
	}
}
