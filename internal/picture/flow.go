package picture

// A Flow orders the boxes in each frame from top to bottom, much as a layered layout will.
// Such a layout draws an arrow to a frame by cutting short one to a box inside, and
// its label stays on what is left only if that box is on the near side.
type Flow struct {
	// leaving has the arrows that start at or in a box and end outside it, in the
	// same frame or somewhere inside that.
	leaving map[*Box][]*Arrow
	// upward has the arrows that lead back to a box higher up.
	upward map[*Arrow]bool
	// inside has the longest path within each box, and onward the longest that
	// starts with it. While a box is being followed, it is only in the first.
	inside, onward map[*Box]path
}

// A path is a number of boxes, one below the other, and the last of them.
type path struct {
	length int
	last   *Box
}

// Flow returns the order of the picture's boxes.
func (p *Picture) Flow() *Flow {
	f := &Flow{map[*Box][]*Arrow{}, map[*Arrow]bool{}, map[*Box]path{}, map[*Box]path{}}
	for _, a := range p.Arrows {
		from := a.From.childOf(CommonFrame(a.From, a.To))
		f.leaving[from] = append(f.leaving[from], a)
	}
	f.follow(p.Root)
	return f
}

func (f *Flow) follow(b *Box) path {
	if known, ok := f.onward[b]; ok {
		return known
	}
	inside := path{1, b}
	for _, inner := range b.Inside {
		if p := f.follow(inner); p.length >= inside.length {
			inside = p
		}
	}
	f.inside[b] = inside
	onward := inside
	for _, a := range f.leaving[b] {
		next := a.To.childOf(b.Frame)
		if f.inside[next].last != nil && f.onward[next].last == nil {
			f.upward[a] = true
		} else if p := f.follow(next); inside.length+p.length > onward.length {
			onward = path{inside.length + p.length, p.last}
		}
	}
	f.onward[b] = onward
	return onward
}

// Upward reports whether an arrow leads back to a box higher up.
func (f *Flow) Upward(a *Arrow) bool { return f.upward[a] }

// Bottom returns b, or for a frame the lowest box in it.
func (f *Flow) Bottom(b *Box) *Box { return f.inside[b].last }

// Tops returns b, or for a frame the highest box in it, or in each of its regions.
func (f *Flow) Tops(b *Box) []*Box {
	switch {
	case b.Kind != Frame:
		return []*Box{b}
	case b.start != nil:
		return []*Box{b.start}
	}
	var all []*Box
	for _, region := range b.regions() {
		all = append(all, f.Tops(region)...)
	}
	return all
}
