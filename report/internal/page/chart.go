package page

import (
	"fmt"
	"strings"

	"github.com/stalemate/stalemate/model"
	"github.com/stalemate/stalemate/report/internal/view"
)

// The plotting area of a panel, in pixels.
const (
	panelWidth  = 240
	panelHeight = 64
)

// A chart is a panel for each series, all to one scale, so that none needs a colour to be told apart.
type chart struct {
	Width, Height int
	End, Worst    model.Millis
	Panels        []panel
}

// A panel has its marks as SVG paths.
type panel struct {
	Name                string
	Stems, Stale, Fresh string
	Worst               model.Millis
	AnyStale            bool
}

func newChart(p *view.Plot) chart {
	c := chart{Width: panelWidth, Height: panelHeight, End: 1, Worst: 1}
	for _, series := range p.Series {
		for _, point := range series.Points {
			c.End, c.Worst = max(c.End, point.At), max(c.Worst, point.Staleness)
		}
	}
	for _, series := range p.Series {
		drawn := panel{Name: series.Name}
		var stems, stale, fresh strings.Builder
		for _, point := range series.Points {
			x, y := panelWidth*point.At/c.End, -panelHeight*point.Staleness/c.Worst
			if point.Stale {
				fmt.Fprintf(&stems, "M%d 0V%d", x, y)
				fmt.Fprintf(&stale, "M%d %dh0", x, y)
				drawn.Worst, drawn.AnyStale = max(drawn.Worst, point.Staleness), true
			} else {
				fmt.Fprintf(&fresh, "M%d 0v6", x)
			}
		}
		drawn.Stems, drawn.Stale, drawn.Fresh = stems.String(), stale.String(), fresh.String()
		c.Panels = append(c.Panels, drawn)
	}
	return c
}
