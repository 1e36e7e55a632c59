package pages

import (
	"errors"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/drawing"
)

// A Diagram is a drawing with marks on its states. It is still being drawn if it has neither
// a Drawing nor an Err.
type Diagram struct {
	*drawing.Drawing
	Err error
	// Active and Next have the numbers of the states to light, now and after a previewed move.
	Active, Next []int
	// Counts has, if it is set, each state in order.
	Counts []StateCount
}

// Missing says why there is no drawing.
func (d Diagram) Missing() string {
	if errors.Is(d.Err, drawing.ErrTooLarge) {
		return "This machine is too large to draw."
	}
	return "The diagram could not be drawn."
}

// A MarkedPart is a part of a drawing as the template writes it.
type MarkedPart struct {
	drawing.Part
	Classes string
	Count   *StateCount
}

// Parts returns those of the drawing, with their marks.
func (d Diagram) Parts() []MarkedPart {
	parts := make([]MarkedPart, len(d.Graph.Parts))
	for i, part := range d.Graph.Parts {
		classes := []string{part.Class}
		switch {
		case part.Class != "node" || part.State > 0:
		case len(part.Texts) == 0:
			classes = append(classes, "solid")
		case len(part.Paths) > 0:
			classes = append(classes, "group")
		}
		if slices.Contains(d.Active, part.State) {
			classes = append(classes, "active")
		} else if slices.Contains(d.Next, part.State) {
			classes = append(classes, "next")
		}
		if part.State > 0 && part.State <= len(d.Counts) {
			parts[i].Count = &d.Counts[part.State-1]
		}
		parts[i].Part, parts[i].Classes = part, strings.Join(classes, " ")
	}
	return parts
}

// A Badge is the box for a count, on the top edge of its state.
type Badge struct {
	X, Y, Width, Middle float64
	Text                string
}

// Badge returns that of a part with a count.
func (p MarkedPart) Badge() Badge {
	text := compact(p.Count.Count)
	width := 12 + 6.2*float64(len(text))
	x := p.Right - width + 4
	return Badge{X: x, Y: p.Top - 8, Width: width, Middle: x + width/2, Text: text}
}
