package randomspec

import (
	"fmt"
	"slices"
)

// drawStarts gives some fields a start. One may read the fields around its state, and those
// after it in its own, so the order of the file is the wrong one to evaluate them in.
func (d *drawing) drawStarts() {
	if d.keys == Structure || d.chance(40) {
		return
	}
	for _, s := range append(d.uncrowded(), d.root) {
		for i, f := range s.fields {
			// The row that enters a state has mostly set the fields that are not optional.
			if !d.chance(20) && (!f.optional || d.chance(50)) {
				continue
			}
			scope := d.scope(slices.Concat(s.fields[i+1:], fieldsOf(s.lineage()[1:])))
			value := scope.operand(f.kind)
			if numbers := scope.numbers(); f.kind == kindInt && len(numbers) > 0 && d.chance(50) {
				value = plusOne(pick(d.dice, numbers))
			}
			s.fields[i].start = &value
		}
	}
}

// drawStateInvariants gives some states one, over their own fields or those around them.
func (d *drawing) drawStateInvariants() {
	if d.keys == Structure || d.chance(40) {
		return
	}
	for _, s := range sample(d.dice, d.uncrowded(), 3) {
		// One that reads a transient field may keep a saved machine from loading.
		scope := d.scope(filter(fieldsOf(s.lineage()), func(f field) bool { return !f.transient }))
		if numbers := scope.numbers(); len(numbers) > 0 {
			d.invariants = append(d.invariants, invariant{name: fmt.Sprint("while ", s.order), expr: scope.bound(numbers), state: s})
		}
	}
	slices.SortStableFunc(d.invariants, func(a, b invariant) int { return a.order() - b.order() })
}

// order is the place in the file of an invariant's state, with the machine's own first.
func (i invariant) order() int {
	if i.state == nil {
		return 0
	}
	return i.state.order
}
