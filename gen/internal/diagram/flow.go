package diagram

// A flow orders the boxes in each frame from top to bottom, much as Graphviz will.
// Graphviz draws an arrow to a frame by cutting short one to a box inside, and
// its label stays on what is left only if that box is on the near side.
type flow struct {
	// leaving has the arrows that start at or in a box and end outside it, in the
	// same frame or somewhere inside that.
	leaving map[*box][]*arrow
	// upward has the arrows that lead back to a box higher up.
	upward map[*arrow]bool
	// inside has the longest path within each box, and onward the longest that
	// starts with it. While a box is being followed, it is only in the first.
	inside, onward map[*box]path
}

// A path is a number of boxes, one below the other, and the last of them.
type path struct {
	length int
	last   *box
}

func newFlow(root *box, arrows []*arrow) *flow {
	f := &flow{map[*box][]*arrow{}, map[*arrow]bool{}, map[*box]path{}, map[*box]path{}}
	for _, a := range arrows {
		from := a.from.childOf(commonFrame(a.from, a.to))
		f.leaving[from] = append(f.leaving[from], a)
	}
	f.follow(root)
	return f
}

func (f *flow) follow(b *box) path {
	if known, ok := f.onward[b]; ok {
		return known
	}
	inside := path{1, b}
	for _, inner := range b.inside {
		if p := f.follow(inner); p.length >= inside.length {
			inside = p
		}
	}
	f.inside[b] = inside
	onward := inside
	for _, a := range f.leaving[b] {
		next := a.to.childOf(b.frame)
		if f.inside[next].last != nil && f.onward[next].last == nil {
			f.upward[a] = true
		} else if p := f.follow(next); inside.length+p.length > onward.length {
			onward = path{inside.length + p.length, p.last}
		}
	}
	f.onward[b] = onward
	return onward
}

// bottom returns b, or for a frame the lowest box in it.
func (f *flow) bottom(b *box) *box { return f.inside[b].last }

// tops returns b, or for a frame the highest box in it, or in each of its regions.
func tops(b *box) []*box {
	switch {
	case b.kind != frameBox:
		return []*box{b}
	case b.start != nil:
		return []*box{b.start}
	}
	var all []*box
	for _, inner := range b.inside {
		if inner.isRegion() {
			all = append(all, tops(inner)...)
		}
	}
	return all
}
