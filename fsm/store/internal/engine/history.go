package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// A Row is one record of a history as it is stored. Its input is a machine in the
// first row and in that of an override, and otherwise an event.
type Row struct {
	Version uint64
	At      Micros
	Input
	// Note is the JSON of a note. The first release wrote none.
	Note string
	// Value, if set, is the machine after the event, for a replay to start from.
	Value string
}

// A note is the rest of a row. Its JSON form is stored, so it only gains keys.
type note struct {
	Spec     int64    `json:"spec"`
	Exited   []string `json:"exited,omitzero"`
	Entered  []string `json:"entered,omitzero"`
	ID       string   `json:"id,omitzero"`
	Actor    string   `json:"actor,omitzero"`
	Reason   string   `json:"reason,omitzero"`
	Timeout  bool     `json:"timeout,omitzero"`
	Override bool     `json:"override,omitzero"`
	// Restated means that the move began from another value than the row before led to.
	Restated bool `json:"restated,omitzero"`
}

// record sets the row of the history that c adds.
func (g *Engine[M, S, E]) record(c *Change[M, S, E], from *Entry[M, S], r *Request[E]) {
	if !g.Encoded || c.Move.Ignored {
		return
	}
	text, _ := json.Marshal(&note{ // it holds only strings and numbers
		Spec: g.Spec, Exited: Names(c.Move.Exited), Entered: Names(c.Move.Entered),
		ID: r.ID, Actor: r.Actor, Reason: r.Reason, Timeout: c.Cause == TimedOut, Override: c.Cause == Overridden,
		Restated: from.Restated,
	})
	version, limit := c.Move.After.Version(), uint64(from.MaxHistory)
	c.Record = Row{Version: version, At: c.At, Input: r.Input, Note: string(text)}
	trims := limit > 0 && version%limit == 0
	if trims {
		c.TrimTo = version - limit
	}
	if r.Name != "" && (trims || from.OtherSpec) {
		c.Record.Value = c.JSON
	}
}

// Names returns those of states.
func Names[S fsm.State](states []S) []string {
	var list []string
	for _, state := range states {
		list = append(list, state.String())
	}
	return list
}

// start returns the machine that the row holds, if it holds one.
func (r *Row) start() string {
	if r.Name == "" {
		return r.Args
	}
	return r.Value
}

// Trim returns the rows from the latest that a history can start from, at or before
// version. It does not change the slice that it is given.
func Trim(rows []Row, version uint64) []Row {
	for i, row := range slices.Backward(rows) {
		if row.Version <= version && row.start() != "" {
			rows = slices.Clone(rows[i:])
			rows[0].Input, rows[0].Value = Input{Args: row.start()}, ""
			break
		}
	}
	return rows
}

// A Path is the names of the states that a move left and entered, in a form that
// can be compared.
type Path struct{ exited, entered string }

// nameEnd follows each name in a Path. No name has a control character.
const nameEnd = "\n"

// Exited returns the names, as they were then, of the states that the move left, in
// order. It is empty for a record that the first release of fsmkit wrote.
func (p Path) Exited() []string { return splitNames(p.exited) }

// Entered is like Exited, for the states that the move entered.
func (p Path) Entered() []string { return splitNames(p.entered) }

func splitNames(names string) []string {
	if names == "" {
		return nil
	}
	return strings.Split(names, nameEnd)
}

// Record is store.Record.
type Record[E fsm.Event] struct {
	Version           uint64
	Event             E
	At                time.Time
	EventName         string
	ID, Actor, Reason string
	Timeout, Override bool
	Path
}

func (r *Row) note() (n note, err error) {
	if r.Note == "" {
		return n, nil
	}
	if err := json.Unmarshal([]byte(r.Note), &n); err != nil {
		return n, fmt.Errorf("the note of version %d: %w", r.Version, err)
	}
	return n, nil
}

// sinceStart returns the rows from the latest value that was stored outright. They have to
// run to version last.
func sinceStart(rows []Row, last uint64) ([]Row, error) {
	for i, r := range slices.Backward(rows) {
		if r.Version != last-uint64(len(rows)-1-i) {
			break
		}
		if r.Name == "" {
			return rows[i:], nil
		}
	}
	return nil, fmt.Errorf("some of the records up to version %d are missing", last)
}

// Records passes the records in rows to add. An event has to load only if it was recorded
// under this spec.
func (g *Engine[M, S, E]) Records(rows []Row, add func(Record[E])) error {
	for _, r := range rows {
		n, err := r.note()
		if err != nil {
			return err
		}
		if r.Name == "" && !n.Override {
			continue
		}
		record := Record[E]{
			Version: r.Version, At: r.At.Time(), EventName: r.Name,
			ID: n.ID, Actor: n.Actor, Reason: n.Reason, Timeout: n.Timeout, Override: n.Override,
			Path: Path{strings.Join(n.Exited, nameEnd), strings.Join(n.Entered, nameEnd)},
		}
		if event, err := g.LoadEvent(r.Name, r.Args); err == nil {
			record.Event, record.EventName = event, event.EventName()
		} else if n.Spec == g.Spec && r.Name != "" {
			return fmt.Errorf("version %d: %w", r.Version, err)
		}
		add(record)
	}
	return nil
}

// History passes the records of a whole history to add, and returns the latest value
// that was stored outright, with its time.
func (g *Engine[M, S, E]) History(rows []Row, last uint64, add func(Record[E])) (initial M, at time.Time, err error) {
	latest, err := sinceStart(rows, last)
	if err != nil {
		return initial, at, err
	}
	start := latest[0]
	n, _ := start.note() // Records reports its error
	if initial, err = g.Decode([]byte(start.Args)); err != nil && n.Spec == g.Spec {
		return initial, at, fmt.Errorf("the initial value: %w", err)
	}
	return initial, start.At.Time(), g.Records(rows, add)
}

// Verify says why a whole history does not replay to stored, if it does not. It
// replays only the latest stretch that was written under this spec, and since the value was
// last restated. Like a store, it takes the value through JSON after every move.
//
// The first release did not note the spec. If the store has known no other, as onlySpec
// says, its rows are taken for this one's unless their first value shows otherwise.
func (g *Engine[M, S, E]) Verify(rows []Row, stored Entry[M, S], onlySpec bool) (err error) {
	defer Rescue(&err)
	if rows, err = sinceStart(rows, stored.Machine.Version()); err != nil || stored.Restated {
		return err
	}
	unnotedOurs := onlySpec && rows[0].Note == "" && g.encodesAlike(rows[0].Args)
	start := -1
	for i, r := range slices.Backward(rows) {
		n, err := r.note()
		if err != nil {
			return err
		}
		if n.Spec != g.Spec && (r.Note != "" || !unnotedOurs) {
			break
		}
		if r.start() != "" {
			start = i
		}
		if n.Restated {
			break
		}
	}
	if start < 0 {
		return nil
	}
	m, err := g.Decode([]byte(rows[start].start()))
	if err != nil {
		return fmt.Errorf("the initial value: %w", err)
	}
	for _, r := range rows[start+1:] {
		if err := g.replay(&m, r.Input); err != nil {
			return fmt.Errorf("it does not replay past version %d: %w", r.Version-1, err)
		}
	}
	got, err := g.Encode(m)
	if want, _ := g.Encode(stored.Machine); err == nil && !bytes.Equal(got, want) {
		return fmt.Errorf("it replays to %.500s, but the stored value is %.500s", got, want)
	}
	return err
}

func (g *Engine[M, S, E]) encodesAlike(value string) bool {
	m, err := g.Decode([]byte(value))
	encoded, _ := g.Encode(m) // nil after any error
	return err == nil && string(encoded) == value
}

func (g *Engine[M, S, E]) replay(m *M, in Input) error {
	event, err := g.LoadEvent(in.Name, in.Args)
	if err == nil {
		*m, err = g.Def.Replay(*m, event)
	}
	if err == nil {
		_, err = g.throughJSON(m)
	}
	return err
}
