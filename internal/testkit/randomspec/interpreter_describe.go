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
		o.Deadlines = append(o.Deadlines, driver.Clock{Owner: t.owner.text, Name: t.name(), Time: in.deadlines[t]})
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
		effect := driver.Effect{
			Row: slices.Index(in.rows, s.taken[0].row) + 1, Ignored: s.ignored, Deferred: s.deferred,
			Exited: mapped(s.exited, (*state).String), Entered: mapped(s.entered, (*state).String),
		}
		if i == 0 {
			o.Row, o.Ignored, o.Deferred = effect.Row, effect.Ignored, effect.Deferred
		}
		o.Exited, o.Entered = append(o.Exited, effect.Exited...), append(o.Entered, effect.Entered...)
		if len(steps) > 1 {
			o.Steps = append(o.Steps, driver.Step{Event: cause, Effect: effect, After: in.snapshot(s.after)})
		}
	}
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
	data := jsonOf(savedFields(in.fields(in.value)), in.data)
	for _, region := range filter(in.active, (*state).hasChoice) {
		data[region.text] = in.stateOf(region).text
	}
	for h := range in.records {
		data[h.text] = driver.Recorded
	}
	if len(in.queue) > 0 {
		data["deferred"] = mapped(in.queue, func(e occurrence) driver.Object {
			return driver.Object{"event": e.text, "args": jsonOf(e.args, e.values)}
		})
	}
	return driver.Object{"state": in.stateOf(in.root).text, "version": in.version, "data": data}.String()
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
