package fsmimpl

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/internal/codec"
)

// A History describes one history. Its record is a struct of a State and of Data.
type History struct {
	Name   string
	Parent uint16
	Deep   bool
	// Initial names, for pictures, where it leads without a record, if the spec says.
	Initial string
	// Fields names the members of the record's Data, in order.
	Fields []string
}

// A layout describes the struct that has the fields of the states inside outer: the
// machine's data, or that of a history's record.
type layout struct {
	outer uint16
	// shallow means that it has only those of outer's children.
	shallow bool
	object  codec.Object
	// members has the index of each field, by name.
	members map[string]int
}

func (t *Table) indexLayouts() {
	newLayout := func(outer uint16, shallow bool, fields []Field) *layout {
		l := &layout{outer, shallow, codec.Struct(fields), map[string]int{}}
		for i, field := range fields {
			l.members[field.Name] = i
		}
		return l
	}
	t.data = newLayout(0, false, t.Fields)
	for _, history := range t.Histories {
		var fields []Field
		for _, name := range history.Fields {
			fields = append(fields, t.Fields[t.data.members[name]])
		}
		t.records = append(t.records, newLayout(history.Parent, !history.Deep, fields))
	}
}

// activeFields marks the members of data that exist in a state. It refuses a state, there
// or in a region's field, that cannot be in that place.
func (t *Table) activeFields(l *layout, state uint16, data reflect.Value) (marked []bool, err error) {
	var active []uint16
	switch {
	case l.shallow && t.States[l.outer].Parallel && state == l.outer:
		active = t.tree[state].children
	case l.shallow && t.has(state) && t.States[state].Parent == l.outer && !t.States[l.outer].Parallel:
		active = []uint16{state}
	case !l.shallow && t.canHold(l.outer, state):
		active = t.AppendActive(nil, l.outer, state, func(region uint16) uint16 {
			value := uint16(data.Field(l.members[t.States[region].Name]).Uint())
			if !t.canHold(region, value) {
				err, value = cmp.Or(err, t.badRegion(region, value)), region
			}
			return value
		})
	case l.outer == 0:
		return nil, t.BadState(state)
	default:
		return nil, t.Invalid("%s is not a state that this history state of %s can remember", t.StateName(state), t.StateName(l.outer))
	}
	if l.outer == 0 {
		active = append(active, 0)
	}
	marked = make([]bool, data.NumField())
	for _, s := range active {
		for _, name := range t.States[s].Fields {
			if i, ok := l.members[name]; ok {
				marked[i] = true
			}
		}
	}
	return marked, err
}

func (t *Table) badRegion(region, value uint16) error {
	if value == 0 {
		return t.Invalid("the state of region %s is missing", t.StateName(region))
	}
	return t.Invalid("region %s cannot be in state %s", t.StateName(region), t.StateName(value))
}

// RestoreData makes the struct that data points to as a [Chart] has it in a state: without the
// fields that it does not have there. It checks the state, the regions, the records and the held events.
func (t *Table) RestoreData(state uint16, data any) error {
	t.once.Do(t.index)
	v := reflect.ValueOf(data).Elem()
	if err := t.keepActive(t.data, state, v); err != nil {
		return err
	}
	for i, history := range t.Histories {
		record := v.Field(t.data.members[history.Name])
		if recorded := uint16(record.Field(0).Uint()); recorded == 0 || t.States[state].Final {
			record.SetZero()
		} else if err := t.keepActive(t.records[i], recorded, record.Field(1)); err != nil {
			return fmt.Errorf("%w, in the bookmark of %s", err, history.Name)
		}
	}
	var err error
	if t.Defers() {
		err = t.restoreDeferred(v.Field(t.data.members[deferredField]))
	}
	return err
}

func (t *Table) keepActive(l *layout, state uint16, data reflect.Value) error {
	marked, err := t.activeFields(l, state, data)
	for i, keep := range marked {
		if !keep {
			data.Field(i).SetZero()
		}
	}
	return err
}

// record returns the layout of the named history's record.
func (t *Table) record(history string) *layout {
	t.once.Do(t.index)
	return t.records[t.historyIndex(history)]
}

func (t *Table) historyIndex(name string) int {
	return slices.IndexFunc(t.Histories, func(h History) bool { return h.Name == name })
}
