package report

import (
	"io"

	"github.com/stalemate/stalemate/report/internal/view"
)

// An Entry is one strategy of a catalog.
type Entry struct {
	Name    string `json:"name"`
	Family  string `json:"family"`
	Summary string `json:"summary"`
}

// Catalog writes a list of strategies, as Text or JSON.
func Catalog(w io.Writer, entries []Entry, o Options) error {
	return subject{
		document: func() *view.Document {
			d := &view.Document{}
			table := d.Table("strategy", "family", "summary")
			for _, entry := range entries {
				table.Add(view.Cells(entry.Name, entry.Family, entry.Summary)...)
			}
			return d
		},
		json: jsonOf(&struct {
			Strategies []Entry `json:"strategies"`
		}{entries}),
	}.write(w, o)
}
