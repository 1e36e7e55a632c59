package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// Get implements [store.Store]. It takes no lock unless a timeout is due.
func (s *Store[M, S, E]) Get(ctx context.Context, key store.Key) (store.Entry[M, S], error) {
	l, err := s.load(ctx, key)
	if err != nil {
		return store.Entry[M, S]{}, err
	}
	return l.entry(), nil
}

func (s *Store[M, S, E]) load(ctx context.Context, key store.Key) (*loaded[M, S], error) {
	if err := s.begin(ctx, key); err != nil {
		return nil, err
	}
	r, now, err := findRow(ctx, s.db, readEntry, key)
	if err != nil {
		return nil, cmp.Or(s.usable(ctx), err)
	}
	l, corrupt := s.decode(r)
	if corrupt != nil {
		return nil, corrupt
	}
	if r.due.came(now) {
		return s.change(ctx, s.db.transact, key, nil)
	}
	return l, nil
}

// List implements [store.Store]. It finds a machine by its state also when
// that was stored under a former name.
func (s *Store[M, S, E]) List(ctx context.Context, query store.Query[S]) (store.Page[M, S], error) {
	var page store.Page[M, S]
	listing, err := request.Plan(request.Query[S](query), s.engine.Table())
	if err = cmp.Or(err, s.usable(ctx)); err != nil {
		return page, err
	}
	st, byState := listAll, listAllByState
	args := []any{listing.After, int64(engine.Now()), listing.Limit + 1}
	if !query.AllNamespaces {
		st, byState, args = listNamespace, listNamespaceByState, append(args, query.Namespace)
	}
	if len(query.States) > 0 {
		st, args = byState, append(args, jsonText(s.storedNames(listing.States)))
	}
	rows, err := readRows(ctx, s.db, st, args...)
	if err != nil {
		return page, cmp.Or(s.usable(ctx), err)
	}
	if len(rows) > listing.Limit {
		rows = rows[:listing.Limit]
		page.Next = request.Cursor(rows[len(rows)-1].seq)
	}
	for _, r := range rows {
		if l, corrupt := s.decode(r); corrupt != nil {
			page.Corrupt = append(page.Corrupt, corrupt)
		} else {
			page.Entries = append(page.Entries, l.entry())
		}
	}
	return page, nil
}

// storedNames returns every name that states may be stored under.
func (s *Store[M, S, E]) storedNames(states []S) []string {
	var names []string
	for _, state := range states {
		described := s.engine.Table().States[state]
		names = append(append(names, described.Name), described.Was...)
	}
	return names
}

// History implements [store.Store].
func (s *Store[M, S, E]) History(ctx context.Context, key store.Key) (store.History[M, E], error) {
	history, _, err := s.past(ctx, key)
	return history, err
}

// Verify implements [store.Store].
func (s *Store[M, S, E]) Verify(ctx context.Context, key store.Key) error {
	history, stored, err := s.past(ctx, key)
	if err != nil {
		return err
	}
	if err := s.engine.Verify(history.Initial, history.Events(), stored); err != nil {
		return &store.CorruptError{Key: key, Reason: err.Error()}
	}
	return nil
}

// A historyRow is a move or, with no event, the initial value in args.
type historyRow struct {
	version int64
	event   sql.NullString
	args    []byte
	at      moment
}

// past returns an entry's history and the value that it led to. It needs no
// transaction, because the history up to a version changes only by vanishing.
func (s *Store[M, S, E]) past(ctx context.Context, key store.Key) (history store.History[M, E], stored M, err error) {
	l, err := s.load(ctx, key)
	if err != nil {
		return history, stored, err
	}
	var rows []historyRow
	err = s.db.query(ctx, readHistory, func(scan scanner) error {
		var h historyRow
		err := scan(&h.version, &h.event, &h.args, &h.at)
		rows = append(rows, h)
		return err
	}, l.seq, l.version)
	if err == nil && len(rows) == 0 {
		_, err = s.reload(ctx, l)
	}
	if err != nil {
		return history, stored, cmp.Or(s.usable(ctx), err)
	}
	if history, err = s.decodeHistory(rows, l.version); err != nil {
		return store.History[M, E]{}, stored, &store.CorruptError{Key: key, Reason: "its history: " + err.Error()}
	}
	return history, l.machine, nil
}

// reload reads an entry again, and does not take a successor under its key
// for it.
func (s *Store[M, S, E]) reload(ctx context.Context, old *loaded[M, S]) (*loaded[M, S], error) {
	l, err := s.load(ctx, old.key)
	if err == nil && l.seq != old.seq {
		return nil, about(store.ErrNotFound, old.key)
	}
	return l, err
}

func (s *Store[M, S, E]) decodeHistory(rows []historyRow, last int64) (history store.History[M, E], err error) {
	if len(rows) == 0 || rows[0].event.Valid || last-rows[0].version != int64(len(rows)-1) {
		return history, fmt.Errorf("some of the records up to version %d are missing", last)
	}
	history.Created = rows[0].at.time()
	if history.Initial, err = s.engine.Decode(rows[0].args); err != nil {
		return history, fmt.Errorf("the initial value: %w", err)
	}
	for _, h := range rows[1:] {
		event, err := s.engine.ParseEvent(h.event.String, h.args)
		if err != nil {
			return history, fmt.Errorf("version %d: %w", h.version, err)
		}
		history.Records = append(history.Records, store.Record[E]{Version: uint64(h.version), Event: event, At: h.at.time()})
	}
	return history, nil
}
