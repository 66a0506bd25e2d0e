package view

// innerIndent is how far the calls inside an atomic are set in.
const innerIndent = 2

// Width is the columns that the row's label and inner calls take unwrapped.
func (r Row) Width() int {
	width := Width(r.Label())
	for _, call := range r.Inner {
		width = max(width, innerIndent+Width(call.Text))
	}
	return width
}

// Stagger returns the column at which each lane starts, and the width of them
// all. Each row has one step, so lanes that do not fit in room side by side
// may overlap, as far as their names allow.
func (p Phase) Stagger(room, gutter int) (offsets []int, width int) {
	needs := make([]int, len(p.Lanes))
	for _, row := range p.Rows {
		needs[row.Lane] = max(needs[row.Lane], row.Width(), Width(p.Lanes[row.Lane]))
	}
	offsets = make([]int, len(p.Lanes))
	for pitch := max(room, 0); pitch >= 0; pitch-- {
		next := 0
		width = 0
		for i, name := range p.Lanes {
			offsets[i], width = next, max(width, next+needs[i])
			next += max(min(needs[i], pitch), Width(name)) + gutter
		}
		if width <= room {
			break
		}
	}
	return offsets, width
}
