package terminal

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/stalemate/stalemate/report/internal/view"
)

// shortCell is the width up to which a cell is never wrapped.
const shortCell = 20

// A column knows the widths that it can take.
type column struct {
	index int
	full  int // nothing wraps
	body  int // only the header wraps
	least int // long cells wrap too
}

// table wraps what it must. If that is not enough it writes several tables,
// each with the first column and some of the others.
func (s *screen) table(t *view.Table) error {
	columns := make([]column, len(t.Header))
	for i, title := range t.Header {
		c := column{index: i, body: view.LongestWord(title), least: view.LongestWord(title)}
		for _, row := range t.Rows {
			width := view.Width(row[i].Text)
			c.body, c.least = max(c.body, width), max(c.least, min(width, shortCell), view.LongestWord(row[i].Text))
		}
		c.full, c.least = max(c.body, view.Width(title)), min(c.least, (s.width-gutter)/2)
		columns[i] = c
	}
	for first, rest := columns[0], columns[1:]; len(rest) > 0; {
		group, used := []column{first}, first.least
		for len(rest) > 0 && used+gutter+rest[0].least <= s.width {
			group, used, rest = append(group, rest[0]), used+gutter+rest[0].least, rest[1:]
		}
		if err := s.grid(t, group, fit(group, s.width)); err != nil {
			return err
		}
		if len(rest) > 0 {
			s.line("")
		}
	}
	return nil
}

// fit narrows headers and then cells, always where there is most to spare, until the columns fit.
func fit(columns []column, room int) []int {
	widths, spare := make([]int, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		widths[i] = min(c.full, room)
	}
	for _, floor := range []func(column) int{func(c column) int { return c.body }, func(c column) int { return c.least }} {
		for span(widths) > room {
			for i, c := range columns {
				spare[i] = widths[i] - floor(c)
			}
			most := slices.Max(spare)
			if most <= 0 {
				break
			}
			widths[slices.Index(spare, most)]--
		}
	}
	return widths
}

func (s *screen) grid(t *view.Table, columns []column, widths []int) error {
	cells := func(row []view.Cell) []string {
		texts := make([]string, len(columns))
		for i, c := range columns {
			lines := view.Wrap(row[c.index].Text, widths[i])
			for j, line := range lines {
				lines[j] = s.paint(line, row[c.index].Tone)
			}
			texts[i] = strings.Join(lines, "\n")
		}
		return texts
	}
	var out strings.Builder
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("plain").WithRow("-").WithColumn(spaces(gutter)).WithCenter(spaces(gutter)),
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	table.Header(cells(view.Cells(t.Header...)))
	for _, row := range t.Rows {
		if err := table.Append(cells(row)); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range strings.Lines(out.String()) {
		s.line(strings.TrimSuffix(line, "\n"))
	}
	return nil
}
