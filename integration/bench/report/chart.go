package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's layout, in pixels.
const (
	width      = 780
	plotLeft   = 250
	plotWidth  = 460
	plotTop    = 60
	rowHeight  = 24
	groupSpace = 28
)

// An axis is logarithmic, and runs between two powers of ten.
type axis struct{ low, high float64 }

func (a axis) x(ns float64) float64 {
	return plotLeft + plotWidth*(math.Log10(ns)-a.low)/(a.high-a.low)
}

// chart draws the time of an accepted move. It has dots rather than bars, since
// a bar's length means nothing on a logarithmic axis, and a background of its
// own, so that it can be read on a dark page.
func chart(r *results) string {
	least, most := math.Inf(1), 0.0
	for _, c := range contenders {
		least, most = min(least, r.accepted(c.name)), max(most, r.accepted(c.name))
	}
	if least <= 0 {
		return ""
	}
	a := axis{math.Floor(math.Log10(least)), math.Floor(math.Log10(most)) + 1}
	bottom := plotTop + len(contenders)*rowHeight + 2*groupSpace

	var b strings.Builder
	const title = "Time of an accepted move, in nanoseconds (logarithmic; less is better)"
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#24292f">
<title>%[3]s</title>
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="16" y="30" font-size="15" font-weight="bold">%[3]s</text>
`, width, bottom+36, title)
	for power := a.low; power <= a.high; power++ {
		ns := math.Pow(10, power)
		fmt.Fprintf(&b, `<path d="M%.1[1]f %[2]dV%[3]d" stroke="#d8dee4"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#57606a">%[5]g</text>`+"\n",
			a.x(ns), plotTop, bottom, bottom+18, ns)
	}
	y := plotTop
	for _, group := range []struct {
		title string
		locks bool
	}{{"Without a lock", false}, {"With a lock", true}} {
		y += groupSpace
		fmt.Fprintf(&b, `<text x="16" y="%d" font-weight="bold">%s</text>`+"\n", y-8, group.title)
		for _, c := range contenders {
			if c.locks == group.locks {
				b.WriteString(dot(c, r.accepted(c.name), a, y+rowHeight/2))
				y += rowHeight
			}
		}
	}
	return b.String() + "</svg>\n"
}

func dot(c contender, ns float64, a axis, y int) string {
	color := "#57606a"
	if c.ours {
		color = "#0969da"
	}
	return fmt.Sprintf(`<g fill="%s"><text x="28" y="%d">%s</text><circle cx="%.1f" cy="%d" r="5"/><text x="%.1f" y="%d">%s</text></g>`+"\n",
		color, y+4, html.EscapeString(c.title), a.x(ns), y, a.x(ns)+10, y+4, figure(ns))
}
