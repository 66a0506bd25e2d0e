package report

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/stalemate/stalemate/report/internal/view"
)

// jsonFormat changes only when a field is removed or changes its meaning.
const jsonFormat = 1

// jsonOf spells the fields of a struct after "format". It follows
// encoding/json, except that an empty list or map is never null.
func jsonOf[T any](fields *T) func() (string, error) {
	return func() (string, error) {
		data, err := json.Marshal(struct {
			Format int `json:"format"`
			Fields *T  `json:",inline"`
		}{jsonFormat, fields},
			jsonv1.DefaultOptionsV1(), json.FormatNilSliceAsNull(false), json.FormatNilMapAsNull(false),
			jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
		return escapeHidden(string(data)) + "\n", err
	}
}

// escapeHidden respells what JSON allows in a string but a terminal would obey.
func escapeHidden(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || !view.Hidden(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
