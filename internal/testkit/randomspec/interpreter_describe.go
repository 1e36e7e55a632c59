package randomspec

import (
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
)

// describe adds what should be seen of the machine at rest.
func (in *interpreter) describe(o *driver.Observation) {
	o.Machine, o.Reloaded = in.snapshot(in.value), in.snapshot(in.saved())
	in.features.addIf(transientDropped, len(o.Reloaded.Data) < len(o.Machine.Data))
	o.Version, o.Saved = in.version, in.json()
	for _, t := range in.firingOrder() {
		o.Deadlines = append(o.Deadlines, driver.Clock{Owner: t.owner.text, Name: t.event.text, Time: in.deadlines[t]})
	}
	o.Available = mapped(in.allowed(), in.action)
	if in.views && in.keys == Nested {
		o.ViewMoves = in.viewMoves()
	}
}

// describeMove adds what a Move tells. An automatic step has the event that led to it.
func (in *interpreter) describeMove(o *driver.Observation, steps []step) {
	var cause string
	for i, s := range steps {
		if s.event != nil {
			cause = s.text
		}
		effect := in.effectOf(s)
		if i == 0 {
			o.Row, o.Rows, o.Ignored, o.Deferred = effect.Row, effect.Rows, effect.Ignored, effect.Deferred
		}
		o.Exited, o.Entered = append(o.Exited, effect.Exited...), append(o.Entered, effect.Entered...)
		if len(steps) > 1 {
			o.Steps = append(o.Steps, driver.Step{Event: cause, Effect: effect, After: in.snapshot(s.after)})
		}
	}
}

func (m *Machine) effectOf(s step) driver.Effect {
	numbers := func(taken []transition) []int {
		return slices.Compact(slices.Sorted(slices.Values(mapped(taken, func(t transition) int { return slices.Index(m.rows, t.row) + 1 }))))
	}
	effect := driver.Effect{
		Row:     numbers(filter(s.taken, func(t transition) bool { return s.ignored || !t.ignore }))[0],
		Ignored: s.ignored, Deferred: s.deferred, Automatic: s.event == nil,
		Exited: mapped(s.exited, (*state).String), Entered: mapped(s.entered, (*state).String),
	}
	if all := numbers(s.taken); len(all) > 1 {
		effect.Rows = all
	}
	return effect
}

func (m *Machine) snapshot(v value) driver.Snapshot {
	s := driver.Snapshot{
		State: v.stateOf(m.root).text, Final: v.finished(), Data: driver.Fields{},
		Active: mapped(v.leaves(), (*state).String), In: mapped(v.active, (*state).String),
	}
	slices.Sort(s.In)
	for name, value := range v.data {
		if !value.IsZero() {
			s.Data[name] = value
		}
	}
	for _, region := range filter(v.active, (*state).hasChoice) {
		s.Data[region.goName] = driver.Value{Text: v.stateOf(region).text}
	}
	return s
}

func savedFields(fields []field) []field {
	return filter(fields, func(f field) bool { return !f.transient })
}

// saved returns the machine without the values of its transient fields.
func (in *interpreter) saved() value {
	v := in.value
	v.data, v.records = only(v.data, savedFields(in.fields(v))), map[*state]record{}
	for h, r := range in.records {
		v.records[h] = record{r.states, only(r.data, savedFields(fieldsOf(r.states)))}
	}
	return v
}

// json returns the machine's JSON as the driver reports it.
func (in *interpreter) json() string {
	data := in.value.json(in.fields(in.value))
	for h, r := range in.records {
		data[h.text] = r.json(h)
	}
	if len(in.queue) > 0 {
		data["deferred"] = mapped(in.queue, func(e occurrence) driver.Object {
			return driver.Object{"event": e.text, "args": jsonOf(e.args, e.values)}
		})
	}
	return driver.Object{"state": in.stateOf(in.root).text, "version": in.version, "data": data}.String()
}

// json returns some of the fields of v, and its regions.
func (v value) json(fields []field) driver.Object {
	data := jsonOf(savedFields(fields), v.data)
	for _, region := range filter(v.active, (*state).hasChoice) {
		data[region.text] = v.stateOf(region).text
	}
	return data
}

func (r record) json(history *state) driver.Object {
	v, s := value{active: r.states, data: r.data}, r.states[0]
	data := jsonOf(savedFields(fieldsOf(r.states)), r.data)
	if history.history == deep {
		data, s = v.json(fieldsOf(r.states)), v.stateOf(history.parent)
	}
	if history.parent.parallel {
		s = history.parent
	}
	return driver.Object{"state": s.text, "data": data}
}

func jsonOf(fields []field, data driver.Fields) driver.Object {
	object := driver.Object{}
	for _, f := range fields {
		switch v := data[f.goName]; f.kind {
		case kindInt:
			object[f.text] = v.Int
		case kindString, kindEnum:
			object[f.text] = v.Text
		case kindBool:
			object[f.text] = v.Bool
		case kindList:
			object[f.text] = append([]int{}, v.List...)
		case kindTime:
			object[f.text] = driver.Instant(v.Int).Format(time.RFC3339)
		case kindStruct:
			object[f.text] = driver.Object{"count": v.Int, "size": v.Text}
		}
	}
	return object
}

func (in *interpreter) action(e *event) driver.Action {
	c := in.choose(in.value, e, in.holdsWithoutEvent)
	if len(c.picked) == 0 {
		in.features.add(actionDisabled)
		return driver.Action{Event: e.text, Reason: reasonFor(c.failed)}
	}
	return driver.Action{Event: e.text, Enabled: true}
}

// viewMoves is for a machine that has one active leaf and no automatic rows.
func (in *interpreter) viewMoves() map[string]string {
	leaf, moves := in.stateOf(in.root), map[string]string{}
	for _, e := range in.events {
		ends := slices.Compact(mapped(in.candidates(leaf, e), func(t transition) *state {
			if t.to == nil {
				return leaf
			}
			return t.to[0].firstLeaf()
		}))
		if len(ends) == 1 {
			in.features.add(viewWithNext)
			moves[e.goName] = in.goName + ends[0].goName + "View"
		} else if len(ends) > 1 {
			in.features.add(viewWithoutNext)
			moves[e.goName] = ""
		}
	}
	return moves
}
