package property_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

// describe adds what should be seen of the machine at rest.
func (in *interpreter) describe(o *driver.Observation) {
	fields := fieldsOf(in.leaf.lineage())
	saved := filter(fields, func(f field) bool { return !f.transient })
	o.Machine, o.Reloaded = in.snapshot(fields), in.snapshot(saved)
	in.features.addIf(transientDropped, len(o.Reloaded.Data) < len(o.Machine.Data))
	o.Saved = driver.Saved{State: in.leaf.text, Version: in.version, Data: map[string]string{}}
	for _, f := range saved {
		o.Saved.Data[f.text] = f.kind.format(in.data[f.goName])
	}
	o.Deadlines = in.firingOrder()
	o.Available = mapped(in.allowed(), in.action)
	if in.views {
		o.View = in.view()
	}
}

func (k kind) format(v driver.Value) string {
	switch k {
	case kindInt:
		return strconv.Itoa(v.Int)
	case kindString:
		return v.Text
	case kindBool:
		return strconv.FormatBool(v.Bool)
	default:
		return fmt.Sprint(v.List)
	}
}

func (in *interpreter) snapshot(fields []field) driver.Snapshot {
	s := driver.Snapshot{State: in.leaf.text, Version: in.version, Final: in.leaf.final, Data: driver.Fields{}}
	for active := in.leaf; active != in.root; active = active.parent {
		s.In = append(s.In, active.text)
	}
	slices.Sort(s.In)
	for _, f := range fields {
		if v := in.data[f.goName]; !v.IsZero() {
			s.Data[f.goName] = v
		}
	}
	return s
}

// action gives a guard that reads the event the benefit of the doubt.
func (in *interpreter) action(e *event) driver.Action {
	winner, failed := choose(in.candidates(in.leaf, e), func(g guard) bool {
		in.features.addIf(guardLeftOpen, g.readsEvent)
		return g.readsEvent || g.eval(&env{data: in.data}).Bool
	})
	if winner.row == nil {
		in.features.add(actionDisabled)
		return driver.Action{Event: e.text, Reason: reasonFor(failed)}
	}
	return driver.Action{Event: e.text, Enabled: true}
}

func (in *interpreter) view() driver.View {
	v := driver.View{Getters: in.data, Moves: map[string]string{}}
	for _, e := range in.events {
		ends := slices.Compact(mapped(in.candidates(in.leaf, e), func(c candidate) *state {
			if c.to == nil {
				return in.leaf
			}
			return c.to.firstLeaf()
		}))
		if len(ends) == 1 {
			in.features.add(viewWithNext)
			v.Moves[e.goName] = in.goName + ends[0].goName + "View"
		} else if len(ends) > 1 {
			in.features.add(viewWithoutNext)
			v.Moves[e.goName] = ""
		}
	}
	return v
}
