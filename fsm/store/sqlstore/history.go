package sqlstore

import (
	"cmp"
	"context"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// History implements [store.Store].
func (s *Store[M, S, E]) History(ctx context.Context, key store.Key) (h store.History[M, E], err error) {
	past, stored, err := s.wholePast(ctx, key)
	if err != nil {
		return h, err
	}
	var records []store.Record[E]
	h.Initial, h.Created, err = s.engine.History(past, stored.Machine.Version(), func(r engine.Record[E]) { records = append(records, store.Record[E](r)) })
	if h.Records = records; err != nil {
		return store.History[M, E]{}, corruptHistory(key, err)
	}
	return h, nil
}

// Records implements [store.Store].
func (s *Store[M, S, E]) Records(ctx context.Context, key store.Key, query store.RecordQuery) (page store.RecordPage[E], err error) {
	wanted, err := request.NewPage(query.Cursor, query.Limit, query.Newest)
	if err != nil {
		return page, err
	}
	l, err := s.load(ctx, key)
	if err != nil {
		return page, err
	}
	st := readRecords
	if query.Newest {
		st = readNewestRecords
	}
	// One row more shows whether there is a next page, and the first row of all is no record.
	past, err := s.readPast(ctx, st, l.seq, wanted.Low, min(wanted.High, l.version), wanted.Limit+2)
	if err != nil {
		return page, err
	}
	if err := s.engine.Records(past, func(r engine.Record[E]) { page.Records = append(page.Records, store.Record[E](r)) }); err != nil {
		return store.RecordPage[E]{}, corruptHistory(key, err)
	}
	page.Records, page.Next = request.Cut(&wanted, page.Records, func(r store.Record[E]) int64 { return int64(r.Version) })
	return page, nil
}

// Verify implements [store.Store].
func (s *Store[M, S, E]) Verify(ctx context.Context, key store.Key) error {
	past, stored, err := s.wholePast(ctx, key)
	if err != nil {
		return err
	}
	specs, err := s.knownSpecs(ctx, false)
	if err != nil {
		return cmp.Or(s.usable(ctx), err)
	}
	if err := s.engine.Verify(past, stored, len(specs) == 1 && specs[0].spec == s.engine.Spec); err != nil {
		return corruptHistory(key, err)
	}
	return nil
}

func corruptHistory(key store.Key, err error) error {
	return &store.CorruptError{Key: key, Reason: "its history: " + err.Error()}
}

// wholePast returns an entry's history and the entry that it led to. It needs no
// transaction, because the history up to a version changes only by losing its start.
func (s *Store[M, S, E]) wholePast(ctx context.Context, key store.Key) (past []engine.Row, stored engine.Entry[M, S], err error) {
	l, err := s.load(ctx, key)
	for err == nil {
		past, err = s.readPast(ctx, readHistory, l.seq, l.version)
		if err != nil || len(past) > 0 && past[0].Name == "" {
			return past, l.Entry, err
		}
		// The entry may have gone meanwhile, or moved on so far that all this was trimmed.
		version := l.version
		if l, err = s.reload(ctx, l); err == nil && l.version == version {
			return past, l.Entry, nil
		}
	}
	return past, stored, err
}

func (s *Store[M, S, E]) readPast(ctx context.Context, st statement, args ...any) (past []engine.Row, err error) {
	err = s.db.query(ctx, st, func(scan scanner) error {
		var r engine.Row
		err := scan(&r.Version, &r.At, &r.Name, &r.Args, &r.Note, &r.Value)
		past = append(past, r)
		return err
	}, args...)
	if err != nil {
		return past, cmp.Or(s.usable(ctx), err)
	}
	return past, nil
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
