package randomspec

import (
	"fmt"
	"slices"
)

// This file has what sets a spec with SmallNumbers apart. It keeps the machines that the
// spec can reach few enough to visit them all.

// smallPool returns the fields of such a spec.
func (d *drawing) smallPool() []field {
	ofKind := func(k kind, n int) []field {
		return sample(d.dice, filter(fieldPool, func(f field) bool { return f.kind == k }), n)
	}
	return slices.Concat(ofKind(kindInt, 4), ofKind(kindBool, 2))
}

// smallArguments returns at most one number and one bool.
func (d *drawing) smallArguments() (args []field) {
	for _, k := range []kind{kindInt, kindBool} {
		if d.chance(40) {
			args = append(args, pick(d.dice, filter(d.pool, func(f field) bool { return f.kind == k })))
		}
	}
	return args
}

// smallValue draws one of the operations that the interpreter lacks.
func (s scope) smallValue(v expr) expr {
	format := pick(s.dice, []string{
		"%s * 3%.0s", "%s * %s", "%[2]s %% %[1]s", "%s / 3%.0s", "%s %% 3%.0s", "%s & 6%.0s", "%s | %s", "%s ^ 5%.0s",
		"%s >> 1%.0s", "%s << 2%.0s", "-%s%.0s", "^%s%.0s", "min(%s, %s)", "max(%s - 1, 0)%.0s", "%s + 100%.0s",
	})
	other := s.operand(kindInt)
	return expr{text: fmt.Sprintf(format, v.text, other.text), readsEvent: v.readsEvent || other.readsEvent}
}

// confine lets a caller choose only one number of a new machine, and pass only a few to each event.
func (d *drawing) confine() {
	first := newEntry(func(*state) []*state { return nil })
	first.addDefault(d.root)
	mayChoose := d.chance(60)
	for _, s := range append(first.states, d.root) {
		for i, f := range s.fields {
			if f.kind == kindInt && f.start == nil && !mayChoose {
				s.fields[i].start = new(number(d.IntN(3)))
			}
			mayChoose = mayChoose && (f.kind != kindInt || f.start != nil)
		}
	}
	for _, e := range d.events {
		for _, arg := range filter(e.args, func(f field) bool { return f.kind == kindInt }) {
			format := pick(d.dice, []string{"%[1]s >= 0 && %[1]s < 3", "%[1]s > 125 && %[1]s <= 127", "%[1]s%%100 == 0"})
			for _, r := range filter(d.rows, func(r *row) bool { return len(r.events) == 1 && r.events[0] == e }) {
				r.guards = slices.Insert(r.guards, 0, guard{expr: expr{text: fmt.Sprintf(format, "event."+arg.text)}})
			}
		}
	}
	d.claims = sample(d.dice, d.claims, 8)
}
