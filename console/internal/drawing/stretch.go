package drawing

import "slices"

// A stretch is room that is added between the rows, by the y above which it goes. The library
// keeps all rows equally far apart, and a curve that goes far sideways needs more than that.
type stretch map[int]int

// at returns where y is once the room has been added.
func (s stretch) at(y int) int {
	moved := y
	for above, room := range s {
		if above <= y {
			moved += room
		}
	}
	return moved
}

func (s stretch) rect(r Rect) Rect {
	return Rect{r.X, s.at(r.Y), r.Width, s.at(r.Bottom()) - s.at(r.Y)}
}

// makeRoom returns the stretch that gives each curve its height. It serves the short curves
// first, since a long one that spans them gains too.
func (g *graph) makeRoom(rows map[int]int) stretch {
	type curve struct{ top, bottom, height int }
	var curves []curve
	for _, e := range g.edges {
		for i, to := range e.points[1:] {
			from := e.points[i]
			height := min(swept(from, to).Width/4, tallestCurve)
			if i == 0 || i == len(e.points)-2 {
				height += shortestEnd
			}
			curves = append(curves, curve{from.y, to.y, height})
		}
	}
	slices.SortStableFunc(curves, func(a, b curve) int { return (a.bottom - a.top) - (b.bottom - b.top) })
	s := stretch{}
	for _, c := range curves {
		if missing := c.height - (s.at(c.bottom) - s.at(c.top)); missing > 0 {
			s[belowRows(rows, c.top)] += missing
		}
	}
	return s
}

// belowRows returns the first y after the given one that is in no row.
func belowRows(rows map[int]int, y int) int {
	for middle, height := range rows {
		if middle-height/2 <= y && y <= middle+height/2+1 {
			return middle + height/2 + 2
		}
	}
	return y + 1
}
