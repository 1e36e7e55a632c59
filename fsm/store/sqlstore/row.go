package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// A moment is a column of microseconds in which NULL means never.
type moment engine.Micros

// Scan implements sql.Scanner.
func (m *moment) Scan(src any) error {
	var column sql.NullInt64
	err := column.Scan(src)
	if *m = moment(engine.Never); column.Valid {
		*m = moment(column.Int64)
	}
	return err
}

// Value implements driver.Valuer.
func (m moment) Value() (driver.Value, error) {
	if engine.Micros(m) == engine.Never {
		return nil, nil
	}
	return int64(m), nil
}

func (m moment) time() time.Time             { return engine.Micros(m).Time() }
func (m moment) came(now engine.Micros) bool { return engine.Micros(m) <= now }

// A row is an entry as the main table holds it.
type row struct {
	seq                    int64
	key                    store.Key
	state                  string
	version                int64
	value, deadlines       string
	created, updated       int64
	retention              int64
	finished, due, expires moment
}

func (r *row) scan(scan scanner) error {
	return scan(&r.seq, &r.key.Namespace, &r.key.ID, &r.state, &r.version, &r.value, &r.deadlines,
		&r.created, &r.updated, &r.retention, &r.finished, &r.due, &r.expires)
}

// changing returns the parameters that insertEntry and updateEntry begin with,
// followed by more.
func (r *row) changing(more ...any) []any {
	return append([]any{r.state, r.version, r.value, r.deadlines, r.updated, r.finished, r.due, r.expires}, more...)
}

func readRows(ctx context.Context, from reader, st statement, args ...any) ([]*row, error) {
	var rows []*row
	err := from.query(ctx, st, func(scan scanner) error {
		r := new(row)
		rows = append(rows, r)
		return r.scan(scan)
	}, args...)
	return rows, err
}

// findRow returns the row of key, and the time once st has its lock. A row
// whose retention has ended is gone, whether or not it has been swept.
func findRow(ctx context.Context, from reader, st statement, key store.Key) (*row, engine.Micros, error) {
	rows, err := readRows(ctx, from, st, key.Namespace, key.ID)
	if err != nil {
		return nil, 0, err
	}
	now := engine.Now()
	if len(rows) == 0 || rows[0].expires.came(now) {
		return nil, 0, about(store.ErrNotFound, key)
	}
	return rows[0], now, nil
}

// A storedDeadline is an item of the deadlines column. It has no state if it
// is the machine's own.
type storedDeadline struct {
	State string        `json:"state,omitempty"`
	At    engine.Micros `json:"at"`
}

// A loaded is a row together with what it decodes to.
type loaded[M fsm.Machine[S], S fsm.State] struct {
	*row
	machine M
	clocks  []fsm.Deadline[S]
}

func (s *Store[M, S, E]) decode(r *row) (*loaded[M, S], *store.CorruptError) {
	m, err := s.engine.Decode([]byte(r.value))
	if err != nil {
		return nil, &store.CorruptError{Key: r.key, Reason: err.Error()}
	}
	if state, _ := s.engine.Table().ParseState(r.state); state != m.State() || r.version != int64(m.Version()) {
		reason := fmt.Sprintf("its columns say state %s at version %d, and its value says %v at %d", r.state, r.version, m.State(), m.Version())
		return nil, &store.CorruptError{Key: r.key, Reason: reason}
	}
	clocks, err := s.decodeDeadlines(r.deadlines)
	if err != nil {
		return nil, &store.CorruptError{Key: r.key, Reason: "its deadlines: " + err.Error()}
	}
	return &loaded[M, S]{r, m, s.engine.Standing(m, clocks)}, nil
}

const noDeadlines = "[]"

func (s *Store[M, S, E]) decodeDeadlines(text string) ([]fsm.Deadline[S], error) {
	if text == noDeadlines {
		return nil, nil
	}
	var stored []storedDeadline
	err := json.Unmarshal([]byte(text), &stored)
	var clocks []fsm.Deadline[S]
	for _, deadline := range stored {
		// An owner that the spec no longer has took its timeout with it.
		if owner, unknown := s.engine.Table().ParseState(deadline.State); unknown == nil || deadline.State == "" {
			clocks = append(clocks, fsm.Deadline[S]{State: owner, At: deadline.At.Time()})
		}
	}
	return clocks, err
}

// setValue makes value the entry's, as of now.
func (l *loaded[M, S]) setValue(value engine.Value[M], now engine.Micros) {
	l.machine, l.value = value.Machine, string(value.JSON)
	l.state, l.version = l.machine.State().String(), int64(l.machine.Version())
	// Another host's clock may be ahead of this one's.
	l.updated = max(l.updated, int64(now))
	finished := engine.Never
	if l.machine.IsFinal() {
		finished = engine.Micros(l.updated)
	}
	l.finished, l.expires = moment(finished), moment(finished.Expiry(time.Duration(l.retention)))
}

func (l *loaded[M, S]) setClocks(clocks []fsm.Deadline[S]) {
	l.clocks, l.due, l.deadlines = clocks, moment(engine.Next(clocks)), noDeadlines
	if len(clocks) == 0 {
		return
	}
	stored := make([]storedDeadline, len(clocks))
	for i, clock := range clocks {
		if stored[i].At = engine.Ceil(clock.At); clock.State != 0 {
			stored[i].State = clock.State.String()
		}
	}
	l.deadlines = jsonText(stored)
}

// jsonText is for lists of numbers and strings, which always encode.
func jsonText[T storedDeadline | string | int64](list []T) string {
	text, _ := json.Marshal(list)
	return string(text)
}

func (l *loaded[M, S]) entry() store.Entry[M, S] {
	return store.Entry[M, S]{
		Key:       l.key,
		Machine:   l.machine,
		Created:   moment(l.created).time(),
		Updated:   moment(l.updated).time(),
		Finished:  l.finished.time(),
		Retention: time.Duration(l.retention),
		Expires:   l.expires.time(),
		Deadlines: l.clocks,
	}
}
