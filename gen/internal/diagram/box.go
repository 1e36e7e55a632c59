package diagram

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A boxKind is what a box stands for. It starts the ids of those that are not states.
type boxKind string

const (
	leafBox    boxKind = "leaf"
	frameBox   boxKind = "frame"
	historyBox boxKind = "history"
	// startBox is the dot that points at a frame's initial state.
	startBox boxKind = "start"
	// groupBox is a dashed box for several states.
	groupBox boxKind = "any"
	// forkBox is the bar at which an arrow splits, to enter several regions.
	forkBox boxKind = "fork"
)

// A box is anything that an arrow can start or end at.
type box struct {
	kind boxKind
	id   string
	// state is set for a leaf, a frame and a history.
	state *model.State
	title []string
	// notes tell what happens without a change of state.
	notes []string
	// ignored and deferred name the events that are so whatever the data.
	ignored, deferred []string

	// frame is the one that it is drawn in.
	frame *box
	// inside is what a frame holds. The first is its start, unless it is parallel.
	inside []*box
	start  *box
}

func (b *box) hold(inner *box) { inner.frame, b.inside = b, append(b.inside, inner) }

func (b *box) note(lines []string) { b.notes = append(b.notes, lines...) }

// body returns the lines under the title.
func (b *box) body() []string {
	lines := slices.Clip(b.notes)
	if len(b.deferred) > 0 {
		lines = append(lines, fill(append(withCommas(b.deferred), "/ defer"), noteWidth)...)
	}
	if len(b.ignored) > 0 {
		lines = append(lines, list("ignores", b.ignored, noteWidth)...)
	}
	return lines
}

func (b *box) isRegion() bool { return b.state != nil && b.state.IsRegion() }

// childOf returns the box directly in a frame that is or holds b, or else nil.
func (b *box) childOf(frame *box) *box {
	for b != nil && b.frame != frame {
		b = b.frame
	}
	return b
}

// commonFrame returns the innermost frame that has all the boxes somewhere inside it.
func commonFrame(boxes ...*box) *box {
	frame := boxes[0].frame
	for _, b := range boxes {
		for b.childOf(frame) == nil {
			frame = frame.frame
		}
	}
	return frame
}
