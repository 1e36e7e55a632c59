package picture

import (
	"slices"
	"strings"
)

// An Arrow carries every move from one box to another.
type Arrow struct {
	From, To *Box
	Label    []string
}

// Joins reports whether an arrow leads from one box to another.
func (p *Picture) Joins(from, to *Box) bool { return p.between[[2]*Box{from, to}] != nil }

// add draws a move from one box, as an arrow or as a note.
func (p *Picture) add(from *Box, mv *move) {
	switch {
	case mv.ignored:
		from.ignored = append(from.ignored, mv.event)
	case mv.deferred:
		from.deferred = append(from.deferred, mv.event)
	case mv.to == nil:
		from.note(mv.label)
	case len(mv.to) == 1 && from == mv.to[0] && !p.can.Loops:
		from.note(fill(append(slices.Clip(mv.label), "/ re-enters"), noteWidth))
	case mv.remark != "":
		p.connect(from, mv.to, append(slices.Clip(mv.label), mv.remark))
	default:
		p.connect(from, mv.to, mv.label)
	}
}

// connect draws an arrow into some states, through a fork if it has several ends.
func (p *Picture) connect(from *Box, targets []*Box, label []string) {
	ends := p.ends(from, targets)
	to := ends[0]
	if len(ends) > 1 {
		to = p.extra(CommonFrame(append(ends, from)...), Fork, joinIDs(ends))
		for _, end := range ends {
			p.join(to, end, nil)
		}
	}
	if from == to && !p.can.Loops {
		from.note(fill(label, noteWidth))
	} else {
		p.join(from, to, label)
	}
}

func (p *Picture) join(from, to *Box, label []string) {
	ends := [2]*Box{from, to}
	if p.between[ends] == nil {
		p.between[ends] = &Arrow{From: from, To: to}
		p.Arrows = append(p.Arrows, p.between[ends])
	}
	p.between[ends].Label = append(p.between[ends].Label, label...)
}

// ends returns the boxes at which an arrow into some states ends. Where it cannot
// point at a frame, such as one that it starts in, it goes on to what that enters.
func (p *Picture) ends(from *Box, targets []*Box) []*Box {
	var ends []*Box
	for _, b := range targets {
		switch {
		case b.Kind != Frame || !p.can.NoneTo[b.State] && from.childOf(b) == nil:
			ends = append(ends, b)
		case b.Parallel:
			ends = append(ends, p.ends(from, b.regions())...)
		default:
			ends = append(ends, p.ends(from, []*Box{p.initial(b)})...)
		}
	}
	return ends
}

func joinIDs(boxes []*Box) string {
	ids := make([]string, len(boxes))
	for i, b := range boxes {
		ids[i] = b.ID
	}
	return strings.Join(ids, ", ")
}
