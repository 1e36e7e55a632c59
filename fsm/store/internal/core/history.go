package core

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A Path is the names of the states that a move left and entered, in a form that
// can be compared.
type Path struct{ exited, entered string }

// nameEnd follows each name in a Path. No name has a control character.
const nameEnd = "\n"

// Exited returns the names, as they were then, of the states that the move left, in
// order. It is empty for a record from version 1 of the SQL tables.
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
type Record struct {
	Version                      uint64
	Event                        fsmimpl.AnyEvent
	At                           time.Time
	EventName                    string
	ID, Actor, Reason            string
	Timeout, Override, Automatic bool
	Path
}

func noteOf(r *backend.Record) (note backend.Note, err error) {
	if r.Note == "" {
		return note, nil
	}
	if err := json.Unmarshal([]byte(r.Note), &note); err != nil {
		return note, fmt.Errorf("the note of version %d: %w", r.Version, err)
	}
	return note, nil
}

// DecodeRecord needs a record's event to load only if it was recorded under this spec.
func (s *Store) DecodeRecord(r *backend.Record) (Record, error) {
	n, err := noteOf(r)
	record := Record{
		Version: r.Version, At: r.At.Time(), EventName: r.Name,
		ID: n.ID, Actor: n.Actor, Reason: n.Reason, Timeout: n.Timeout, Override: n.Override, Automatic: n.Automatic,
		Path: Path{strings.Join(n.Exited, nameEnd), strings.Join(n.Entered, nameEnd)},
	}
	if err != nil || r.Name == "" {
		return record, err
	}
	if event, err := s.Def.DecodeEvent(r.Name, r.Args); err == nil {
		record.Event, record.EventName = event, event.EventName()
	} else if n.Spec == s.spec {
		return record, fmt.Errorf("version %d: %w", r.Version, err)
	}
	return record, nil
}

// decodeRecords leaves out the value that a history starts from.
func (s *Store) decodeRecords(stored []backend.Record) (records []Record, err error) {
	for i := range stored {
		record, err := s.DecodeRecord(&stored[i])
		if err != nil {
			return nil, err
		}
		if record.EventName != "" || record.Override || record.Automatic {
			records = append(records, record)
		}
	}
	return records, nil
}

func (s *Store) corruptHistory(key Key, err error) error {
	if err == nil {
		return nil
	}
	return s.corrupt(key, "its history: "+err.Error())
}

// Records is store.Store's.
func (s *Store) Records(ctx context.Context, key Key, cursor string, limit int, newest bool) (records []Record, next string, err error) {
	page, err := newPage(cursor, limit, newest)
	if err != nil {
		return nil, "", err
	}
	entry, err := s.getWithHistory(ctx, Target{Key: key})
	if err != nil {
		return nil, "", err
	}
	// One more shows whether there is a next page, and the first of all is no record.
	wanted := page
	wanted.High, wanted.Limit = min(page.High, int64(entry.Version)), page.Limit+2
	stored, err := s.backend.Records(ctx, entry.Seq, wanted)
	if err != nil {
		return nil, "", cmp.Or(s.usable(ctx), err)
	}
	tellRecords(ctx, stored)
	records, err = s.decodeRecords(stored)
	if len(records) > page.Limit {
		records = records[:page.Limit]
		next = cursorAfter(page, int64(records[page.Limit-1].Version))
	}
	return records, next, s.corruptHistory(key, err)
}

func (s *Store) getWithHistory(ctx context.Context, target Target) (*backend.Entry, error) {
	if !s.options.History {
		return nil, backend.ErrNoHistory
	}
	return s.Get(ctx, nil, target)
}

// wholePast returns an entry's history and the entry that it led to. It needs no
// transaction, because the history up to a version changes only by losing its start.
func (s *Store) wholePast(ctx context.Context, key Key) ([]backend.Record, *backend.Entry, error) {
	entry, err := s.getWithHistory(ctx, Target{Key: key})
	for err == nil {
		var past []backend.Record
		past, err = s.backend.Records(ctx, entry.Seq, backend.Page{High: int64(entry.Version)})
		if err != nil {
			return nil, nil, cmp.Or(s.usable(ctx), err)
		}
		if len(past) > 0 && past[0].Name == "" {
			return past, entry, nil
		}
		// The entry may have gone meanwhile, or moved on so far that all this was trimmed.
		version := entry.Version
		entry, err = s.Get(ctx, nil, Target{key, entry.Seq})
		if err == nil && entry.Version == version {
			return past, entry, nil
		}
	}
	return nil, nil, err
}

// sinceStart returns the records from the latest value that was stored outright. They have to
// run to version last.
func sinceStart(past []backend.Record, last uint64) ([]backend.Record, error) {
	for i, r := range slices.Backward(past) {
		if r.Version != last-uint64(len(past)-1-i) {
			break
		}
		if r.Name == "" {
			return past[i:], nil
		}
	}
	return nil, fmt.Errorf("some of the records up to version %d are missing", last)
}

// History is store.Store's. initial is the latest value that was stored outright, as of a time.
func (s *Store) History(ctx context.Context, key Key) (initial fsmimpl.AnyMachine, at time.Time, records []Record, err error) {
	past, entry, err := s.wholePast(ctx, key)
	if err != nil {
		return nil, at, nil, err
	}
	latest, err := sinceStart(past, entry.Version)
	if err == nil {
		records, err = s.decodeRecords(past)
	}
	if err != nil {
		return nil, at, nil, s.corruptHistory(key, err)
	}
	note, _ := noteOf(&latest[0]) // decodeRecords has read it
	initial, err = s.Def.Decode(latest[0].Args)
	if err != nil && note.Spec == s.spec {
		return nil, at, nil, s.corruptHistory(key, fmt.Errorf("the initial value: %w", err))
	}
	return initial, latest[0].At.Time(), records, nil
}

// Verify is store.Store's.
func (s *Store) Verify(ctx context.Context, key Key) error {
	past, entry, err := s.wholePast(ctx, key)
	if err != nil {
		return err
	}
	oneSpec := true
	if s.database != nil {
		if oneSpec, err = s.database.KnowsOneSpec(ctx); err != nil {
			return cmp.Or(s.usable(ctx), err)
		}
	}
	return s.corruptHistory(key, s.verify(past, entry, oneSpec))
}

// verify replays only the latest stretch that was written under this spec, and since the value was
// last restated. Like a store, it takes the value through JSON after every move.
func (s *Store) verify(past []backend.Record, entry *backend.Entry, oneSpec bool) (err error) {
	defer fsmimpl.Rescue(&err)
	past, err = sinceStart(past, entry.Version)
	if err != nil || entry.Restated {
		return err
	}
	past, err = s.ownStretch(past, oneSpec)
	if err != nil || len(past) == 0 {
		return err
	}
	m, err := s.Def.Decode(past[0].Start())
	if err != nil {
		return fmt.Errorf("the initial value: %w", err)
	}
	for _, r := range past[1:] {
		if m, err = s.replay(m, r.Input); err != nil {
			return fmt.Errorf("it does not replay past version %d: %w", r.Version-1, err)
		}
	}
	got, err := s.Def.Encode(m)
	if want, _ := s.Def.Encode(entry.Machine); err == nil && got != want {
		return fmt.Errorf("it replays to %.500s, but the stored value is %.500s", got, want)
	}
	return err
}

// ownStretch returns the records that verify replays. Those from version 1 of the tables name no spec.
// If the store has known no other, they are taken for this one's, unless their first value shows otherwise.
func (s *Store) ownStretch(past []backend.Record, oneSpec bool) ([]backend.Record, error) {
	unnotedAreOurs := oneSpec && past[0].Note == "" && s.encodesAlike(past[0].Args)
	start := len(past)
	for i, r := range slices.Backward(past) {
		note, err := noteOf(&r)
		if err != nil {
			return nil, err
		}
		if note.Spec != s.spec && (r.Note != "" || !unnotedAreOurs) {
			break
		}
		if r.Start() != "" {
			start = i
		}
		if note.Restated {
			break
		}
	}
	return past[start:], nil
}

func (s *Store) encodesAlike(value string) bool {
	m, err := s.Def.Decode(value)
	if err != nil {
		return false
	}
	encoded, _ := s.Def.Encode(m) // it is empty after an error
	return encoded == value
}

func (s *Store) replay(m fsmimpl.AnyMachine, in backend.Input) (fsmimpl.AnyMachine, error) {
	var move fsmimpl.Move
	event, err := s.Def.DecodeEvent(in.Name, in.Args)
	if err == nil {
		err = s.Def.Apply(&move, m, event)
	}
	if err == nil {
		m, _, err = s.throughJSON(move.After)
	}
	return m, err
}
