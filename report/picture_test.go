package report_test

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stalemate/stalemate/explore"
	"github.com/stalemate/stalemate/model"
	"github.com/stalemate/stalemate/report"
	"github.com/stalemate/stalemate/strategies"
)

// TestPicture opens the page of a real check at the step that leaves the stale
// value. With -update it saves the trace and the code as the README's picture.
func TestPicture(t *testing.T) {
	b := newBrowser(t)
	strategy := must(strategies.Load("delete-after-commit", nil))
	result := must(explore.Check(t.Context(), strategy, explore.Options{Scenario: model.DefaultScenario()}))
	b.open(t, bind(report.Check, result), 1100)
	b.do(t, colorScheme("light"))
	b.expect(t, `all(".step").findLast((step) => step.textContent.includes("cache.set")).dispatchEvent(new Event("click"))`, "true")
	contains(t, b.value(t, `text(".source .current")`), "cache.set(")
	b.expect(t, `text(".band.wrong text")`, "v0 stale")
	if !*update {
		return
	}
	b.value(t, `all("main > :not(h1, .trace, .trace + p)").forEach((e) => e.remove())`)
	b.value(t, `all("main")[0].style.paddingBottom = "4px"`)
	b.value(t, `all(".source li").forEach((line, i, lines) => {
		const prose = line.textContent.startsWith("#") || lines.slice(i).some((l) => l.textContent === '"""');
		line.style.cssText = prose ? "height: 0; overflow: hidden" : "";
	})`)
	picture := must(chromedp.Run(b.ctx, chromedp.ScreenshotScale(chromedp.CSS("main"), 1.5)))
	if err := os.WriteFile("../docs/trace.png", picture, 0o644); err != nil {
		t.Fatal(err)
	}
}
