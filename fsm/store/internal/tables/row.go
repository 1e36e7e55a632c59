package tables

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A moment is a column of microseconds in which NULL means never.
type moment backend.Micros

// Scan implements sql.Scanner.
func (m *moment) Scan(src any) error {
	var column sql.NullInt64
	err := column.Scan(src)
	*m = moment(backend.Never)
	if column.Valid {
		*m = moment(column.Int64)
	}
	return err
}

func (m moment) value() any {
	if m == moment(backend.Never) {
		return nil
	}
	return int64(m)
}

// orNull is for a column in which NULL stands for zero.
func orNull[T int64 | string](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// columns are those of the main table that can change.
type columns struct {
	version, updated int64
	value, state     string
	// These are JSON. active lists the leaves of a machine with regions.
	visits, deadlines, clocks, active, parent string
	// spec is the one that the value and its index rows were written under, and historySpec the one
	// that its latest record was. They are zero for version 1 of the tables.
	spec, historySpec int64
	// wake is the first deadline that the writer's spec knows.
	wake, finished, expires moment
}

// restated is the historySpec of an entry whose value Upgrade has changed since its latest
// record. No spec has a negative number.
const restated = -1

// values returns the columns in the order of insertEntry and updateEntry.
func (c *columns) values(values []any) []any {
	return append(values, c.version, c.value, c.visits, c.deadlines, orNull(c.clocks), orNull(c.active), orNull(c.parent), c.updated,
		orNull(c.spec), orNull(c.historySpec), c.wake.value(), c.state, c.finished.value(), c.expires.value())
}

// A row is an entry as the main table holds it.
type row struct {
	columns
	// entry has what needs no decoding, until decode fills in the rest.
	entry  backend.Entry
	stored backend.Stored
	// revision is that of the settings when the row was read.
	revision int64
	// unknown is what this spec lacks of the row's visits and clocks.
	unknown unknown
	// setAside are the clocks that the row's writer has left in the table of what is waiting.
	setAside []storedClock
}

type rowList []*row

// scan appends a row with the columns of readEntry.
func (rows *rowList) scan(scan func(...any) error) error {
	r := new(row)
	e := &r.entry
	var visits, clocks, active, parentID, parent sql.NullString
	var maxHistory, spec, historySpec sql.NullInt64
	var retention int64
	var evictable bool
	err := scan(&e.Seq, &e.Key.Namespace, &e.Key.ID, &r.state, &r.version, &r.value, &visits, &r.deadlines, &clocks, &active, &parentID, &parent,
		(*int64)(&e.Created), &r.updated, &r.finished, &r.wake, &r.expires, &retention, &evictable, &maxHistory, &spec, &historySpec, &r.revision)
	r.visits, r.clocks, r.active, r.parent = visits.String, clocks.String, active.String, parent.String
	r.spec, r.historySpec = spec.Int64, historySpec.Int64
	e.Retention, e.NoEvict, e.MaxHistory = time.Duration(retention), !evictable, uint32(maxHistory.Int64)
	if parentID.Valid {
		e.Parent = &backend.Parent{ID: parentID.String}
	}
	*rows = append(*rows, r)
	return err
}

func rowOf(entry *backend.Entry) *row { return entry.Stored.Row.(*row) }

func (t *Tables) decodeAll(rows rowList) []*backend.Entry {
	entries := make([]*backend.Entry, len(rows))
	for i, r := range rows {
		entries[i] = t.decode(r)
	}
	return entries
}

// decode returns the entry of a row. If that is corrupt, it has no machine, but all else that can be read.
func (t *Tables) decode(r *row) *backend.Entry {
	e := &r.entry
	t.Dialect.Saw(e.Seq)
	e.Version, e.Updated, e.Finished = uint64(r.version), backend.Micros(r.updated), backend.Micros(r.finished)
	e.OtherSpec, e.Restated = r.historySpec != t.spec, r.historySpec == restated
	e.Stored, r.stored.Row = &r.stored, r
	m, err := t.Def.Decode(r.value)
	if err == nil && (!t.mayBeStoredAs(m, r.state) || m.Version() != e.Version) {
		err = fmt.Errorf("its columns say state %.200s at version %d, and its value says %v at %d", r.state, r.version, t.Def.StateName(t.Def.State(m)), m.Version())
	}
	if err == nil {
		e.Machine = m
	}
	err = cmp.Or(err, t.decodeVisits(r), t.decodeClocks(r))
	if r.parent != "" && e.Parent != nil {
		err = cmp.Or(err, json.Unmarshal([]byte(r.parent), e.Parent))
	}
	if err != nil {
		e.Machine, r.stored.Corrupt, r.stored.Value = nil, err.Error(), r.value
	}
	return e
}

// mayBeStoredAs reports whether a name is that of m's state, or of an active one that a
// later spec has put in a region.
func (t *Tables) mayBeStoredAs(m fsmimpl.AnyMachine, name string) bool {
	outermost := t.Def.State(m)
	return slices.ContainsFunc(t.names.states[name], func(s uint16) bool { return t.Def.In(s, outermost) && t.Def.IsIn(m, s) })
}

// encode returns the columns for an edit, and the clocks that are left for other processes.
func (t *Tables) encode(edit *backend.Edit) (c columns, setAside []storedClock) {
	var kept unknown
	if edit.Stored != nil {
		r := rowOf(&edit.Entry)
		c, kept = r.columns, t.keptOf(r.unknown, edit)
	}
	if edit.JSON != "" {
		switch {
		case len(edit.Changes) > 0 || edit.Before == nil:
			c.historySpec = t.spec
		case edit.JSON != c.value:
			c.historySpec = restated
		}
		c.value, c.state, c.spec, c.active = edit.JSON, t.Def.StateName(t.Def.State(edit.Machine)), t.spec, ""
		c.version, c.updated = int64(edit.Version), int64(edit.Updated)
		c.finished, c.expires = moment(edit.Finished), moment(edit.Expires())
		if t.Def.Parallel {
			c.active = jsonText(t.Def.Names(t.Def.Leaves(edit.Machine)))
		}
	}
	c.visits = jsonText(append(t.encodeVisits(edit.Visits), kept.visits...))
	setAside = t.encodeClocks(&c, &edit.Entry, kept.clocks)
	if edit.Parent != nil {
		c.parent = jsonText(edit.Parent)
	}
	return c, setAside
}

// jsonText is for this package's own types, which always encode.
func jsonText(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
