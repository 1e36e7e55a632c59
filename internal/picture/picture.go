// Package picture decides what a diagram of a machine shows: its boxes, its arrows and
// their labels. fsmgen diagram writes a picture as Mermaid or DOT, and the console lays one out.
//
// It reads the runtime's table, so a running program can draw its machines without the
// compiler. It imports only fsmimpl and the standard library.
package picture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// longList is the number of sources from which one arrow out of a list is
// easier to follow than an arrow from each.
const longList = 4

// A Picture is boxes and the arrows between them.
type Picture struct {
	// Root holds the other boxes, and is not drawn.
	Root   *Box
	Arrows []*Arrow

	can   Abilities
	table *fsmimpl.Table
	// states has the box of each state by its number, and histories has that of each history state by its name.
	states    []*Box
	histories map[string]*Box
	// extras has the groups and the forks.
	extras  map[extraKey]*Box
	counts  map[Kind]int
	between map[[2]*Box]*Arrow
}

// Abilities say what a format's layout draws well.
type Abilities struct {
	// NoneTo and NoneFrom have the parents at whose frames no arrow may end, or start.
	NoneTo, NoneFrom map[uint16]bool
	// FrameNotes are notes under the title of a frame.
	FrameNotes bool
	// Loops are arrows from a box to itself.
	Loops bool
}

type extraKey struct {
	within *Box
	kind   Kind
	name   string
}

// Draw returns the picture of a machine.
func Draw(table *fsmimpl.Table, can Abilities) *Picture {
	table.Prepare()
	p := &Picture{
		can: can, table: table, histories: map[string]*Box{},
		extras: map[extraKey]*Box{}, counts: map[Kind]int{}, between: map[[2]*Box]*Arrow{},
	}
	for s := range table.States {
		p.addState(uint16(s))
	}
	p.Root = p.states[0]
	for _, history := range table.Histories {
		b := &Box{Kind: History, ID: p.nextID(History), Title: []string{history.Name}, Deep: history.Deep}
		p.histories[history.Name] = b
		p.states[history.Parent].hold(b)
	}
	p.addInitialArrows()
	for s, state := range table.States {
		for _, start := range state.Starts {
			p.notesOf(p.states[s]).note(wrap([]string{start.Name + " starts as", shorten(oneLine(start.Text))}, noteWidth))
		}
		for _, invariant := range state.Invariants {
			p.notesOf(p.states[s]).note(wrap([]string{"always", "[" + shorten(oneLine(invariant.Text)) + "]"}, noteWidth))
		}
		for _, timeout := range state.Timeouts {
			p.notesOf(p.states[s]).note(wrap(TimeoutParts(timeout, shorten), noteWidth))
		}
	}
	for _, mv := range p.moves() {
		for _, from := range p.origins(mv) {
			p.add(from, mv)
		}
	}
	return p
}

func (p *Picture) addState(s uint16) {
	state := p.table.States[s]
	b := &Box{Kind: Leaf, ID: fmt.Sprint("s", s), State: s, Title: []string{StateTitle(state)}, Final: state.Final || state.EndsParent}
	switch {
	case state.Parallel:
		b.Kind, b.Parallel = Frame, true
	case !p.table.IsLeaf(s):
		b.Kind, b.start = Frame, &Box{Kind: Start, ID: fmt.Sprint(Start, s)}
		b.hold(b.start)
	}
	p.states = append(p.states, b)
	if s != 0 {
		p.states[state.Parent].hold(b)
	}
}

func (p *Picture) addInitialArrows() {
	for _, b := range p.states {
		if b.start != nil {
			p.connect(b.start, []*Box{p.initial(b)}, nil)
		}
	}
	for _, history := range p.table.Histories {
		to := p.histories[history.Initial]
		if s := stateNamed(p.table, history.Initial); s != 0 {
			to = p.states[s]
		}
		if to != nil {
			p.connect(p.histories[history.Name], []*Box{to}, []string{"(by default)"})
		}
	}
}

// stateNamed returns zero if no state has the name.
func stateNamed(table *fsmimpl.Table, name string) uint16 {
	return uint16(max(0, slices.IndexFunc(table.States, func(s fsmimpl.State) bool { return s.Name == name })))
}

// initial returns the state or the history state that entering a frame goes on to.
func (p *Picture) initial(frame *Box) *Box {
	state := p.table.States[frame.State]
	if state.InitialHistory != "" {
		return p.histories[state.InitialHistory]
	}
	return p.states[state.Initial]
}

func (p *Picture) nextID(kind Kind) string {
	p.counts[kind]++
	return fmt.Sprint(kind, p.counts[kind])
}

// extra returns the group or fork with that title in a frame, adding it if need be.
func (p *Picture) extra(within *Box, kind Kind, title ...string) *Box {
	key := extraKey{within, kind, strings.Join(title, "\n")}
	if p.extras[key] == nil {
		p.extras[key] = &Box{Kind: kind, ID: p.nextID(kind), Title: title}
		within.hold(p.extras[key])
	}
	return p.extras[key]
}

// throughout returns a box that stands for all of a state and is not a frame, since no
// arrow can lead from a frame to its own inside.
func (p *Picture) throughout(b *Box) *Box {
	switch {
	case b.Kind == Leaf:
		return b
	case b == p.Root:
		return p.extra(b, Group, anyState(p.table))
	default:
		return p.extra(b, Group, "any state in "+p.table.StateName(b.State))
	}
}

// notesOf returns the box that tells what happens in a state without a change of state.
func (p *Picture) notesOf(b *Box) *Box {
	if p.can.FrameNotes && b != p.Root {
		return b
	}
	return p.throughout(b)
}

// origins returns the boxes that a move is drawn from.
func (p *Picture) origins(mv *move) []*Box {
	if mv.any {
		except := mv.exceptions(p.table)
		if len(except) == 0 {
			return []*Box{p.throughout(p.Root)}
		}
		if len(except) < len(mv.from) {
			return []*Box{p.extra(p.Root, Group, list(anyState(p.table)+" except", p.table.Names(except), arrowWidth)...)}
		}
	}
	boxes := make([]*Box, len(mv.from))
	for i, s := range mv.from {
		boxes[i] = p.states[s]
	}
	if len(boxes) >= longList && mv.to != nil {
		return []*Box{p.extra(CommonFrame(boxes...), Group, list("any of", p.table.Names(mv.from), arrowWidth)...)}
	}
	for i, from := range boxes {
		isNested := func(to *Box) bool { return to.in(from) || from.in(to) }
		switch {
		case mv.to == nil:
			boxes[i] = p.notesOf(from)
		case p.can.NoneFrom[from.State] || slices.ContainsFunc(mv.to, isNested):
			boxes[i] = p.throughout(from)
		}
	}
	return boxes
}
