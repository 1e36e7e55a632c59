// Package drawing lays out a machine's picture, and returns its shapes and its text as data
// for a template to write out.
//
// The library dagro, a port of Dagre to plain Go, puts the boxes and the labels in rows.
// This package sizes them beforehand, and curves the arrows afterwards.
package drawing

import (
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/picture"
)

const (
	// mostParts is the most boxes and arrows to lay out. More would be too dense to read.
	mostParts = 600
	timeLimit = 10 * time.Second
)

// ErrTooLarge is the error for a picture that is past either limit.
var ErrTooLarge = errors.New("the machine is too large to draw")

var abilities = picture.Abilities{FrameNotes: true}

// A Drawing is a picture that has been laid out.
type Drawing struct {
	Width, Height int
	// Boxes has each frame before what it holds.
	Boxes  []*Box
	Arrows []*Arrow
}

// A Rect is a rectangle, by its top left corner.
type Rect struct{ X, Y, Width, Height int }

// Right returns the x of the right side.
func (r Rect) Right() int { return r.X + r.Width }

// Bottom returns the y of the lower side.
func (r Rect) Bottom() int { return r.Y + r.Height }

// Grown returns r with a margin on every side.
func (r Rect) Grown(by int) Rect { return Rect{r.X - by, r.Y - by, r.Width + 2*by, r.Height + 2*by} }

func (r Rect) middle() int { return r.X + r.Width/2 }

func (r Rect) holds(inner Rect) bool {
	return r.X <= inner.X && inner.Right() <= r.Right() && r.Y <= inner.Y && inner.Bottom() <= r.Bottom()
}

func (r Rect) overlaps(other Rect) bool {
	return r.X < other.Right() && other.X < r.Right() && r.Y < other.Bottom() && other.Y < r.Bottom()
}

// A Box is one of the picture's, in its place.
type Box struct {
	*picture.Box
	Rect
	Radius int
	// Rule, if it has a width, is the line between the title and the notes.
	Rule  Rect
	Texts []Text
}

// An Arrow has SVG paths for its line and its head.
type Arrow struct {
	Line, Head string
	Label      Rect
	Texts      []Text
}

// Layout draws a machine. The library cannot be interrupted, so after the time limit
// it runs on to its end in the background, as an ordinary goroutine.
func Layout(table *fsmimpl.Table) (*Drawing, error) {
	var drawing *Drawing
	done := make(chan error, 1)
	go func() {
		var err error
		drawing, err = layOut(table)
		done <- err
	}()
	select {
	case err := <-done:
		return drawing, err
	case <-time.After(timeLimit):
		return nil, ErrTooLarge
	}
}

func layOut(table *fsmimpl.Table) (_ *Drawing, err error) {
	defer fsmimpl.Rescue(&err)
	p := picture.Draw(table, abilities)
	if len(table.States)+len(p.Arrows) > mostParts {
		return nil, ErrTooLarge
	}
	g := newGraph(p)
	if err := g.place(); err != nil {
		return nil, fmt.Errorf("drawing the machine: %w", err)
	}
	rows := g.rowHeights()
	g.route(rows)
	room := g.makeRoom(rows)
	d := &Drawing{Width: int(g.out.Width), Height: room.at(int(g.out.Height))}
	for _, n := range g.nodes {
		place := g.captionPlace(n)
		place.Y = room.at(place.Y)
		box := &Box{Box: n.Box.Box, Rect: room.rect(n.Rect), Radius: n.Radius}
		box.write(place)
		d.Boxes = append(d.Boxes, box)
	}
	for _, e := range g.edges {
		d.Arrows = append(d.Arrows, e.arrow(room))
	}
	return d, nil
}
