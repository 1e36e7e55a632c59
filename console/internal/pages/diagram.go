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

// A MarkedBox is a box of a drawing as the template writes it.
type MarkedBox struct {
	*drawing.Box
	Classes string
	Count   *StateCount
}

// Marked returns the boxes of the drawing, with their marks.
func (d Diagram) Marked() []MarkedBox {
	boxes := make([]MarkedBox, len(d.Boxes))
	for i, box := range d.Boxes {
		state, classes := int(box.State), []string{"box", string(box.Kind)}
		if box.IsRegion() {
			classes = append(classes, "region")
		}
		if slices.Contains(d.Active, state) {
			classes = append(classes, "active")
		} else if slices.Contains(d.Next, state) {
			classes = append(classes, "next")
		}
		boxes[i] = MarkedBox{Box: box, Classes: strings.Join(classes, " ")}
		if state > 0 && state <= len(d.Counts) {
			boxes[i].Count = &d.Counts[state-1]
		}
	}
	return boxes
}

// A Badge is the box for a count, on the top edge of its state.
type Badge struct {
	X, Y, Width, Middle int
	Text                string
}

// Badge returns that of a box with a count.
func (b MarkedBox) Badge() Badge {
	text := compact(b.Count.Count)
	width := 12 + 6*len(text)
	x := b.Right() - width + 4
	return Badge{X: x, Y: b.Y - 8, Width: width, Middle: x + width/2, Text: text}
}
