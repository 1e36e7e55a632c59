package drawing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/picture"
)

// A point is one that an arrow passes straight down through.
type point struct {
	x, y int
	// byLabel means that it is at an end of the arrow's label, and so must stay.
	byLabel bool
}

const (
	headLength = 7
	// shortestEnd is the least height of an arrow's first and last parts, and tallestCurve
	// the most that is added for going sideways.
	shortestEnd, tallestCurve = 15, 30
	// portGap is the room between two arrows on one side of a box, and clearance that
	// between a curve and what it passes.
	portGap, clearance = 12, 3
)

// route gives each arrow its points. The library leaves each a gap in every row that it crosses. An
// arrow goes straight through those gaps, and curves between the rows.
func (g *graph) route(rows map[int]int) {
	leaving, arriving := map[*node][]port{}, map[*node][]port{}
	for _, e := range g.edges {
		e.points = []point{{x: e.upper.middle(), y: e.upper.Bottom()}}
		gaps := g.out.Edges[e.index].Points
		for _, gap := range gaps[1 : len(gaps)-1] {
			x, y := int(gap.X), int(gap.Y)
			if y <= e.upper.Bottom() || y >= e.lower.Y {
				continue // it is inside a frame at which the arrow ends
			}
			e.points = append(e.points, point{x: x, y: y - rows[y]/2})
			if e.label.Y <= y && y < e.label.Bottom() {
				e.points = append(e.points, point{x, e.label.Y, true}, point{x, e.label.Bottom(), true})
			}
			e.points = append(e.points, point{x: x, y: y + rows[y]/2})
		}
		e.points = append(e.points, point{x: e.lower.middle(), y: e.lower.Y})
		last := len(e.points) - 1
		leaving[e.upper] = append(leaving[e.upper], port{&e.points[0].x, e.points[1].x})
		arriving[e.lower] = append(arriving[e.lower], port{&e.points[last].x, e.points[last-1].x})
	}
	for _, n := range g.nodes {
		spread(leaving[n], n.Box)
		spread(arriving[n], n.Box)
	}
	for _, e := range g.edges {
		g.leaveRows(e, rows)
		e.points = shortcut(e.points, g.obstacles(e))
	}
}

// rowHeights returns the height of each row, by the y of its middle.
func (g *graph) rowHeights() map[int]int {
	rows := map[int]int{}
	grow := func(r Rect) { rows[r.Y+r.Height/2] = max(rows[r.Y+r.Height/2], r.Height) }
	for _, n := range g.nodes {
		grow(g.rectOf(n.top))
	}
	for _, e := range g.edges {
		grow(e.label)
	}
	return rows
}

// leaveRows keeps an arrow straight until it has passed the taller boxes beside its ends.
func (g *graph) leaveRows(e *edge, rows map[int]int) {
	beyond := func(n *node) int { return (rows[n.Y+n.Height/2] - n.Height) / 2 }
	first, last := e.points[0], e.points[len(e.points)-1]
	if more := beyond(e.lower); more > 0 && e.lower.Kind != picture.Frame {
		e.points = slices.Insert(e.points, len(e.points)-1, point{x: last.x, y: last.y - more})
	}
	if more := beyond(e.upper); more > 0 && e.upper.Kind != picture.Frame {
		e.points = slices.Insert(e.points, 1, point{x: first.x, y: first.y + more})
	}
}

// A port is the x at which an arrow meets a box, and the x that it comes from.
type port struct {
	x      *int
	toward int
}

// spread puts each port of one side as near as it can to where its arrow comes from.
func spread(ports []port, b *Box) {
	if len(ports) == 0 || b.Kind == picture.Start {
		return
	}
	slices.SortStableFunc(ports, func(a, b port) int { return a.toward - b.toward })
	low, high := b.X+b.Radius+2, b.Right()-b.Radius-2
	gap := min(portGap, (high-low)/max(len(ports)-1, 1))
	for i, p := range ports {
		*p.x = min(max(p.toward, low), high-gap*(len(ports)-1-i))
		low = *p.x + gap
	}
}

// obstacles returns what an arrow must not cross.
func (g *graph) obstacles(e *edge) []Rect {
	var all []Rect
	for _, n := range g.nodes {
		holdsAnEnd := n.Grown(-1).overlaps(e.upper.Rect) || n.Grown(-1).overlaps(e.lower.Rect)
		switch {
		case n == e.upper || n == e.lower:
		case holdsAnEnd:
			all = append(all, g.rectOf(n.top).Grown(clearance))
		default:
			all = append(all, n.Grown(clearance))
		}
	}
	for _, other := range g.edges {
		if other != e && len(other.Label) > 0 {
			all = append(all, other.label.Grown(clearance))
		}
	}
	return all
}

// swept returns the rectangle that holds the curve between two points.
func swept(from, to point) Rect {
	return Rect{min(from.x, to.x), from.y, max(from.x-to.x, to.x-from.x), to.y - from.y}
}

// shortcut drops each point that the curve between its neighbours can do without.
func shortcut(points []point, obstacles []Rect) []point {
	kept := []point{points[0]}
	for i := 1; i < len(points)-1; i++ {
		direct := swept(kept[len(kept)-1], points[i+1])
		if points[i].byLabel || slices.ContainsFunc(obstacles, direct.overlaps) {
			kept = append(kept, points[i])
		}
	}
	return append(kept, points[len(points)-1])
}

// arrow writes the paths of an edge that has been routed.
func (e *edge) arrow(room stretch) *Arrow {
	points, label, length := e.points, room.rect(e.label), headLength
	for i := range points {
		points[i].y = room.at(points[i].y)
	}
	if e.upper.Box.Box == e.To {
		slices.Reverse(points)
		length = -length
	}
	tip := points[len(points)-1]
	points[len(points)-1].y -= length
	var line strings.Builder
	fmt.Fprintf(&line, "M%d %d", points[0].x, points[0].y)
	for i, to := range points[1:] {
		if from := points[i]; from.x == to.x {
			fmt.Fprintf(&line, "V%d", to.y)
		} else {
			half := (from.y + to.y) / 2
			fmt.Fprintf(&line, "C%d %d %d %d %d %d", from.x, half, to.x, half, to.x, to.y)
		}
	}
	head := fmt.Sprintf("M%d %dl-3 %dh6z", tip.x, tip.y, -length)
	return &Arrow{Line: line.String(), Head: head, Label: label, Texts: noteTexts(e.Label, label.middle(), label.Y+labelPadding/2-1)}
}
