package sqlstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// A moment is a column of microseconds in which NULL means never.
type moment engine.Micros

const never = moment(engine.Never)

// Scan implements sql.Scanner.
func (m *moment) Scan(src any) error {
	var column sql.NullInt64
	err := column.Scan(src)
	if *m = never; column.Valid {
		*m = moment(column.Int64)
	}
	return err
}

func (m moment) value() any {
	if m == never {
		return nil
	}
	return int64(m)
}

func (m moment) time() time.Time             { return engine.Micros(m).Time() }
func (m moment) came(now engine.Micros) bool { return engine.Micros(m) <= now }

// orNull is for a column in which NULL stands for zero.
func orNull[T int64 | string](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// A row is an entry as the main table holds it.
type row struct {
	seq                   int64
	key                   store.Key
	version               int64
	value                 string
	created, updated      int64
	retention, maxHistory int64
	state                 string
	dueColumns
	otherColumns
}

type dueColumns struct {
	deadlines, clocks string
	due               moment
}

type otherColumns struct {
	finished, expires moment
	// spec and historySpec are zero if the first release made the latest move.
	spec, historySpec int64
	active            string
}

// restated is the historySpec of an entry whose value Upgrade has changed since its latest
// record. No spec has a negative number.
const restated = -1

func (r *row) scan(scan scanner) error {
	var spec, historySpec, specVersion, maxHistory sql.NullInt64
	var active, clocks sql.NullString
	err := scan(&r.seq, &r.key.Namespace, &r.key.ID, &r.state, &r.version, &r.value, &r.deadlines,
		&r.created, &r.updated, &r.retention, &r.finished, &r.due, &r.expires,
		&spec, &historySpec, &specVersion, &active, &clocks, &maxHistory)
	if r.clocks, r.maxHistory = clocks.String, maxHistory.Int64; specVersion.Valid && specVersion.Int64 == r.version {
		r.spec, r.historySpec, r.active = spec.Int64, historySpec.Int64, active.String
	}
	return err
}

// values returns the parameters for writing groups of columns, followed by more.
func (r *row) values(groups bulkStatement, more ...any) []any {
	values := append(make([]any, 0, 13+len(more)), r.version, r.value, r.updated, nil)
	if r.spec != 0 {
		values[3] = r.version
	}
	if groups&stateGroup != 0 {
		values = append(values, r.state)
	}
	if groups&dueGroup != 0 {
		values = append(values, r.deadlines, r.due.value(), orNull(r.clocks))
	}
	if groups&otherGroup != 0 {
		values = append(values, r.finished.value(), r.expires.value(), orNull(r.spec), orNull(r.historySpec), orNull(r.active))
	}
	return append(values, more...)
}

// collect returns a row function that appends to rows.
func collect(rows *[]*row) func(scanner) error {
	return func(scan scanner) error {
		r := new(row)
		*rows = append(*rows, r)
		return r.scan(scan)
	}
}

func (d *database) readRows(ctx context.Context, st statement, args ...any) (rows []*row, err error) {
	err = d.query(ctx, st, collect(&rows), args...)
	return rows, err
}

// A loaded is a row together with what it decodes to.
type loaded[M fsm.Machine[S], S fsm.State] struct {
	row
	engine.Entry[M, S]
	// unfired holds the clocks that this process does not fire: those that its spec
	// lacks, and those that are spent.
	unfired []storedClock
	// aside is what the clocks column holds.
	aside []storedClock
}

// undecoded returns r with a zero machine.
func (s *Store[M, S, E]) undecoded(r *row) *loaded[M, S] {
	return &loaded[M, S]{row: *r, Entry: engine.Entry[M, S]{
		Updated: engine.Micros(r.updated), MaxHistory: uint32(r.maxHistory),
		OtherSpec: r.historySpec != s.engine.Spec, Restated: r.historySpec == restated,
	}}
}

func (s *Store[M, S, E]) decode(r *row) (*loaded[M, S], *store.CorruptError) {
	m, err := s.engine.Decode([]byte(r.value))
	if err != nil {
		return nil, &store.CorruptError{Key: r.key, Reason: err.Error()}
	}
	if !s.mayBeStoredAs(m, r.state) || r.version != int64(m.Version()) {
		reason := fmt.Sprintf("its columns say state %.200s at version %d, and its value says %v at %d", r.state, r.version, m.State(), m.Version())
		return nil, &store.CorruptError{Key: r.key, Reason: reason}
	}
	l := s.undecoded(r)
	l.Machine = m
	if err := s.readClocks(l); err != nil {
		return nil, &store.CorruptError{Key: r.key, Reason: "its deadlines: " + err.Error()}
	}
	return l, nil
}

// mayBeStoredAs reports whether a name is that of m's state, or of an active one that a
// later spec has put in a region.
func (s *Store[M, S, E]) mayBeStoredAs(m M, name string) bool {
	return slices.Contains(s.names.of[m.State()], name) ||
		slices.ContainsFunc(s.names.states[name], func(state S) bool { return m.In(state) && s.engine.Def.Table().In(state, m.State()) })
}

// jsonText is for lists of numbers and strings, which always encode.
func jsonText[T storedClock | string | int64](list []T) string {
	if len(list) == 0 {
		return "[]"
	}
	text, _ := json.Marshal(list)
	return string(text)
}

func (l *loaded[M, S]) entry() store.Entry[M, S] {
	return store.Entry[M, S]{
		Key:       l.key,
		Machine:   l.Machine,
		Created:   moment(l.created).time(),
		Updated:   moment(l.updated).time(),
		Finished:  l.finished.time(),
		Retention: time.Duration(l.retention),
		Expires:   l.expires.time(),
		Deadlines: l.Deadlines,
	}
}
