package strategies

import (
	"embed"
	"slices"
	"strings"
	"sync"
)

// An Entry is one strategy of the catalog.
type Entry struct {
	Name    string `json:"name"`
	Family  string `json:"family"`
	Summary string `json:"summary"`
	Source  string `json:"source"` // the text of its file
}

// Catalog returns the built-in strategies, family by family.
func Catalog() []Entry { return slices.Clone(catalog()) }

// Basics names the strategies of the catalog's first family, the ones to compare first.
func Basics() []string {
	var names []string
	for _, entry := range catalog() {
		if entry.Family == catalog()[0].Family {
			names = append(names, entry.Name)
		}
	}
	return names
}

var (
	//go:embed catalog/*.star
	files embed.FS
	// Each line of the index is a family, a colon, and its strategies in order.
	//go:embed catalog/index.txt
	index string
)

var catalog = sync.OnceValue(func() []Entry {
	var entries []Entry
	for line := range strings.Lines(index) {
		family, names, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			source, err := files.ReadFile("catalog/" + name + extension)
			if err != nil {
				panic(err) // the index and the files are built in together
			}
			opening, _, _ := strings.Cut(string(source), "\n")
			entries = append(entries, Entry{Name: name, Family: family, Summary: strings.Trim(opening, "\"\r"), Source: string(source)})
		}
	}
	return entries
})
