package reference

import "slices"

// findComponents is Tarjan's algorithm.
func (g *Graph) findComponents() {
	const open = -1
	g.component = slices.Repeat([]int{open}, len(g.nodes))
	order, visited := make([]int, len(g.nodes)), 0
	var stack []int
	var visit func(id int) (lowest int)
	visit = func(id int) int {
		visited++
		order[id] = visited
		lowest, base := visited, len(stack)
		stack = append(stack, id)
		for _, e := range g.nodes[id].edges {
			if order[e.to] == 0 {
				lowest = min(lowest, visit(e.to))
			} else if g.component[e.to] == open {
				lowest = min(lowest, order[e.to])
			}
		}
		if lowest == order[id] {
			for _, member := range stack[base:] {
				g.component[member] = len(g.components)
			}
			g.components, stack = append(g.components, slices.Clone(stack[base:])), stack[:base]
		}
		return lowest
	}
	for id := range g.initial {
		if order[id] == 0 {
			visit(id)
		}
	}
}
