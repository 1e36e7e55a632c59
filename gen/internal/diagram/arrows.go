package diagram

import (
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// An arrow carries every move from one box to another.
type arrow struct {
	from, to *box
	label    []string
}

// add draws a move from one box, as an arrow or as a note.
func (p *picture) add(from *box, mv *move) {
	switch {
	case mv.ignored:
		from.ignored = append(from.ignored, mv.event.Text)
	case mv.deferred:
		from.deferred = append(from.deferred, mv.event.Text)
	case mv.to == nil:
		from.note(mv.label)
	case len(mv.to) == 1 && from.state == mv.to[0] && !p.loops:
		from.note(fill(append(slices.Clip(mv.label), "/ re-enters"), noteWidth))
	case mv.remark != "":
		p.connect(from, mv.to, append(slices.Clip(mv.label), mv.remark))
	default:
		p.connect(from, mv.to, mv.label)
	}
}

// connect draws an arrow into some states, through a fork if it has several ends.
func (p *picture) connect(from *box, targets []*model.State, label []string) {
	ends := p.ends(from, targets)
	to := ends[0]
	if len(ends) > 1 {
		to = p.extra(commonFrame(append(ends, from)...), forkBox, joinNames(ends, func(b *box) string { return b.id }))
		for _, end := range ends {
			p.join(to, end, nil)
		}
	}
	if from == to && !p.loops {
		from.note(fill(label, noteWidth))
	} else {
		p.join(from, to, label)
	}
}

func (p *picture) join(from, to *box, label []string) {
	ends := [2]*box{from, to}
	if p.between[ends] == nil {
		p.between[ends] = &arrow{from: from, to: to}
		p.arrows = append(p.arrows, p.between[ends])
	}
	p.between[ends].label = append(p.between[ends].label, label...)
}

// ends returns the boxes at which an arrow into some states ends. Where it cannot
// point at a frame, such as one that it starts in, it goes on to what that enters.
func (p *picture) ends(from *box, targets []*model.State) []*box {
	var ends []*box
	for _, s := range targets {
		switch b := p.of(s); {
		case b.kind != frameBox || !p.noneTo[s] && from.childOf(b) == nil:
			ends = append(ends, b)
		case s.Parallel:
			ends = append(ends, p.ends(from, s.Children)...)
		default:
			ends = append(ends, p.ends(from, []*model.State{s.Initial})...)
		}
	}
	return ends
}
