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
	abilities
	// states has a box for each state and history. The root's is not drawn.
	states map[*model.State]*box
	arrows []*arrow

	// extras has the groups and the forks.
	extras  map[extraKey]*box
	counts  map[boxKind]int
	between map[[2]*box]*arrow
}

// abilities say what a format's layout draws well.
type abilities struct {
	// noneTo and noneFrom have the parents at whose frames no arrow may end, or start.
	noneTo, noneFrom map[*model.State]bool
	// frameNotes are notes under the title of a frame.
	frameNotes bool
	// loops are arrows from a box to itself.
	loops bool
}

type extraKey struct {
	within *box
	kind   boxKind
	name   string
}

func draw(m *model.Machine, can abilities) *picture {
	p := &picture{
		abilities: can, states: map[*model.State]*box{}, extras: map[extraKey]*box{}, counts: map[boxKind]int{}, between: map[[2]*box]*arrow{},
	}
	all := slices.Concat(m.RootAndStates(), m.Histories)
	for _, s := range all {
		p.addState(s)
	}
	for _, s := range all {
		switch {
		case s.Initial == nil:
		case s.IsHistory():
			p.connect(p.of(s), []*model.State{s.Initial}, []string{"(by default)"})
		default:
			p.connect(p.of(s).start, []*model.State{s.Initial}, nil)
		}
	}
	for s, t := range m.Timeouts() {
		p.notesOf(s).note(wrap(timeoutParts(s, t, shorten), noteWidth))
	}
	for _, mv := range moves(m) {
		for _, from := range p.origins(m, mv) {
			p.add(from, mv)
		}
	}
	return p
}

func (p *picture) of(s *model.State) *box { return p.states[s] }

func (p *picture) addState(s *model.State) {
	b := &box{kind: leafBox, id: fmt.Sprint("s", s.Index), state: s, title: []string{stateTitle(s)}}
	switch {
	case s.IsHistory():
		b.kind, b.id = historyBox, p.nextID(historyBox)
	case s.Parallel:
		b.kind = frameBox
	case !s.IsLeaf():
		b.kind, b.start = frameBox, &box{kind: startBox, id: fmt.Sprint(startBox, s.Index)}
		b.hold(b.start)
	}
	if p.states[s] = b; !s.IsRoot() {
		p.of(s.Parent).hold(b)
	}
}

func (p *picture) nextID(kind boxKind) string {
	p.counts[kind]++
	return fmt.Sprint(kind, p.counts[kind])
}

// extra returns the group or fork with that title in a frame, adding it if need be.
func (p *picture) extra(within *box, kind boxKind, title ...string) *box {
	key := extraKey{within, kind, strings.Join(title, "\n")}
	if p.extras[key] == nil {
		p.extras[key] = &box{kind: kind, id: p.nextID(kind), title: title}
		within.hold(p.extras[key])
	}
	return p.extras[key]
}

// throughout returns a box that stands for all of s and is not a frame, since no
// arrow can lead from a frame to its own inside.
func (p *picture) throughout(s *model.State) *box {
	switch {
	case s.IsLeaf():
		return p.of(s)
	case s.IsRoot():
		return p.extra(p.of(s), groupBox, anyState(s))
	default:
		return p.extra(p.of(s), groupBox, "any state in "+s.Text)
	}
}

// notesOf returns the box that tells what happens in s without a change of state.
func (p *picture) notesOf(s *model.State) *box {
	if p.frameNotes && !s.IsRoot() {
		return p.of(s)
	}
	return p.throughout(s)
}

// origins returns the boxes that a move is drawn from.
func (p *picture) origins(m *model.Machine, mv *move) []*box {
	if mv.any {
		except := mv.exceptions(m.Root)
		if len(except) == 0 {
			return []*box{p.throughout(m.Root)}
		}
		if len(except) < len(mv.from) {
			return []*box{p.extra(p.of(m.Root), groupBox, stateList(anyState(m.Root)+" except", except)...)}
		}
	}
	var boxes []*box
	if len(mv.from) >= longList && mv.to != nil {
		for _, s := range mv.from {
			boxes = append(boxes, p.of(s))
		}
		return []*box{p.extra(commonFrame(boxes...), groupBox, stateList("any of", mv.from)...)}
	}
	for _, s := range mv.from {
		switch {
		case mv.to == nil:
			boxes = append(boxes, p.notesOf(s))
		case p.noneFrom[s] || slices.ContainsFunc(mv.to, func(to *model.State) bool { return to.In(s) || s.In(to) }):
			boxes = append(boxes, p.throughout(s))
		default:
			boxes = append(boxes, p.of(s))
		}
	}
	return boxes
}
