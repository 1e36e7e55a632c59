// Package diagram draws a machine's resolved table as Mermaid, DOT or Markdown.
//
// What is drawn is decided once, in a picture; each format only writes that
// out and escapes its text. It imports internal/compiler and the standard library.
package diagram

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// longList is the number of sources from which one arrow out of a list is
// easier to follow than an arrow from each.
const longList = 4

// A picture is boxes and the arrows between them.
type picture struct {
	// states has a box for each state, at its Index. The root's is not drawn.
	states []*box
	arrows []*arrow
	arrowKinds

	groups  map[groupKey]*box
	between map[[2]*box]*arrow
}

// arrowKinds say which arrows a format's layout draws well.
type arrowKinds struct {
	// frames are arrows that start or end on a parent's frame. Without them,
	// an arrow to a parent ends at the leaf that it enters.
	frames bool
	// loops are arrows from a box to itself.
	loops bool
}

// A box is a state, or else a dashed box for a group of states.
type box struct {
	id    string
	state *model.State
	// within is the parent, or the root, that it is drawn in.
	within *model.State
	title  []string
	// notes tell what happens without a change of state.
	notes []string
	// ignored names the events that are ignored whatever the data.
	ignored []string
	inside  []*box
}

// body returns the lines under the title.
func (b *box) body() []string {
	if len(b.ignored) == 0 {
		return b.notes
	}
	return slices.Concat(b.notes, list("ignores", b.ignored, noteWidth))
}

func (b *box) isGroup() bool                { return b.state == nil }
func (b *box) isParent() bool               { return b.state != nil && !b.state.IsLeaf() }
func (b *box) isInside(s *model.State) bool { return b.within.In(s) }

// An arrow carries every move from one box to another.
type arrow struct {
	from, to *box
	label    []string
}

type groupKey struct {
	within *model.State
	title  string
}

func draw(m *model.Machine, can arrowKinds) *picture {
	p := &picture{arrowKinds: can, groups: map[groupKey]*box{}, between: map[[2]*box]*arrow{}}
	for _, s := range m.RootAndStates() {
		b := &box{id: fmt.Sprint("s", s.Index), state: s, within: s.Parent, title: []string{s.Text}}
		p.states = append(p.states, b)
		if !s.IsRoot() {
			p.of(s.Parent).inside = append(p.of(s.Parent).inside, b)
		}
	}
	for s, t := range m.Timeouts() {
		p.throughout(s).note(wrap(timeoutParts(s, t, shorten), noteWidth))
	}
	for _, mv := range moves(m) {
		for _, from := range p.origins(m, mv) {
			p.add(from, mv)
		}
	}
	return p
}

func (p *picture) of(s *model.State) *box { return p.states[s.Index] }

func (b *box) note(lines []string) { b.notes = append(b.notes, lines...) }

func groupID(i int) string { return fmt.Sprint("any", i+1) }

// group returns the dashed box with that title inside a state, adding it if need be.
func (p *picture) group(within *model.State, title ...string) *box {
	key := groupKey{within, strings.Join(title, "\n")}
	if p.groups[key] == nil {
		p.groups[key] = &box{id: groupID(len(p.groups)), within: within, title: title}
		p.of(within).inside = append(p.of(within).inside, p.groups[key])
	}
	return p.groups[key]
}

// throughout returns the box for what holds anywhere in s. A parent's frame has
// no room for notes, and no arrow can lead from it to its own inside.
func (p *picture) throughout(s *model.State) *box {
	switch {
	case s.IsLeaf():
		return p.of(s)
	case s.IsRoot():
		return p.group(s, anyState(s))
	default:
		return p.group(s, "any state in "+s.Text)
	}
}

// origins returns the boxes that a move is drawn from.
func (p *picture) origins(m *model.Machine, mv *move) []*box {
	if mv.any {
		except := slices.DeleteFunc(m.Root.Leaves(), func(s *model.State) bool { return s.Final || mv.has[s] })
		if len(except) == 0 {
			return []*box{p.throughout(m.Root)}
		}
		if len(except) < len(mv.from) {
			return []*box{p.group(m.Root, stateList(anyState(m.Root)+" except", except)...)}
		}
	}
	if len(mv.from) >= longList && mv.to != nil {
		return []*box{p.group(commonParent(mv.from), stateList("any of", mv.from)...)}
	}
	var boxes []*box
	for _, s := range mv.from {
		if mv.to == nil || mv.to.In(s) || !p.frames {
			boxes = append(boxes, p.throughout(s))
		} else {
			boxes = append(boxes, p.of(s))
		}
	}
	return boxes
}

func commonParent(states []*model.State) *model.State {
	outer := states[0].Parent
	for _, s := range states {
		for !s.Parent.In(outer) {
			outer = outer.Parent
		}
	}
	return outer
}

func (p *picture) add(from *box, mv *move) {
	switch {
	case mv.ignored:
		from.ignored = append(from.ignored, mv.event.Text)
	case mv.to == nil:
		from.note(mv.label)
	default:
		p.connect(from, mv)
	}
}

func (p *picture) connect(from *box, mv *move) {
	to, label := p.entry(mv.to), mv.label
	if from.isInside(mv.to) {
		// No arrow can point at the frame that it starts in.
		to, label = p.of(mv.to.InitialLeaf()), append(slices.Clip(label), "(re-enters "+mv.to.Text+")")
	}
	if from == to && !p.loops {
		from.note(fill(append(slices.Clip(label), "/ re-enters"), noteWidth))
		return
	}
	ends := [2]*box{from, to}
	if p.between[ends] == nil {
		p.between[ends] = &arrow{from: from, to: to}
		p.arrows = append(p.arrows, p.between[ends])
	}
	p.between[ends].label = append(p.between[ends].label, label...)
}

// entry returns the box at which an arrow into s ends.
func (p *picture) entry(s *model.State) *box {
	if p.frames {
		return p.of(s)
	}
	return p.of(s.InitialLeaf())
}

// crossesFrames reports whether an arrow leads through a parent's frame.
func (p *picture) crossesFrames() bool {
	startsDeep := func(b *box) bool { return b.state.Initial != nil && b.state.Initial.Parent != b.state }
	crosses := func(a *arrow) bool { return a.from.within != a.to.within }
	return slices.ContainsFunc(p.states, startsDeep) || slices.ContainsFunc(p.arrows, crosses)
}
