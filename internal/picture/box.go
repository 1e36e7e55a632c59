package picture

import "slices"

// A Kind is what a box stands for. It starts the ids of those that are not states.
type Kind string

// The kinds of box.
const (
	Leaf    Kind = "leaf"
	Frame   Kind = "frame"
	History Kind = "history"
	// Start is the dot that points at a frame's initial state.
	Start Kind = "start"
	// Group is a dashed box for several states.
	Group Kind = "any"
	// Fork is the bar at which an arrow splits, to enter several regions.
	Fork Kind = "fork"
)

// A Box is anything that an arrow can start or end at.
type Box struct {
	Kind Kind
	ID   string
	// State is set for a leaf and a frame.
	State uint16
	Title []string
	// Final is for a leaf, Parallel for a frame, and Deep for a history state.
	Final, Parallel, Deep bool
	// Frame is the one that it is drawn in.
	Frame *Box
	// Inside is what a frame holds. The first is its start, unless it is parallel.
	Inside []*Box

	start *Box
	// notes tell what happens without a change of state.
	notes []string
	// ignored and deferred name the events that are so whatever the data.
	ignored, deferred []string
}

func (b *Box) hold(inner *Box) { inner.Frame, b.Inside = b, append(b.Inside, inner) }

func (b *Box) note(lines []string) { b.notes = append(b.notes, lines...) }

// Body returns the lines under the title.
func (b *Box) Body() []string {
	lines := slices.Clip(b.notes)
	if len(b.deferred) > 0 {
		lines = append(lines, fill(append(withCommas(b.deferred), "/ defer"), noteWidth)...)
	}
	if len(b.ignored) > 0 {
		lines = append(lines, list("ignores", b.ignored, noteWidth)...)
	}
	return lines
}

// IsRegion reports whether b is one of the children of a parallel state.
func (b *Box) IsRegion() bool { return b.State != 0 && b.Frame.Parallel }

func (b *Box) regions() []*Box {
	return slices.DeleteFunc(slices.Clone(b.Inside), func(inner *Box) bool { return !inner.IsRegion() })
}

// in reports whether outer is b or holds it at any depth.
func (b *Box) in(outer *Box) bool { return b == outer || b.childOf(outer) != nil }

// childOf returns the box directly in a frame that is or holds b, or else nil.
func (b *Box) childOf(frame *Box) *Box {
	for b != nil && b.Frame != frame {
		b = b.Frame
	}
	return b
}

// CommonFrame returns the innermost frame that has all the boxes somewhere inside it.
func CommonFrame(boxes ...*Box) *Box {
	frame := boxes[0].Frame
	for _, b := range boxes {
		for b.childOf(frame) == nil {
			frame = frame.Frame
		}
	}
	return frame
}
