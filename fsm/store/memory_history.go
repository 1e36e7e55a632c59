package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
	"github.com/fsmkit/fsmkit/fsm/store/internal/request"
)

// A journal is a history in its encoded form, which shares nothing with a caller.
// It is nil in a store that keeps none.
type journal struct {
	// rows is only ever appended to or replaced, so a copy can be read without a lock.
	rows []engine.Row
	// requests holds those that the entry has accepted, by their IDs.
	requests map[string]engine.Input
}

func (j *journal) add(row engine.Row, trimTo uint64) {
	if j == nil {
		return
	}
	if j.rows = append(j.rows, row); trimTo > 0 {
		j.rows = engine.Trim(j.rows, trimTo)
	}
}

func (j *journal) remember(id string, in engine.Input) {
	if id == "" {
		return
	}
	if j.requests == nil {
		j.requests = map[string]engine.Input{}
	}
	j.requests[id] = in
}

// repeated reports whether the entry has accepted r before.
func (s *Memory[M, S, E]) repeated(e *slot[M, S], r *engine.Request[E]) (bool, error) {
	if r.ID == "" {
		return false, nil
	}
	if e.history == nil {
		return false, fmt.Errorf("%w, and a request's ID needs it; set MemoryOptions.History", ErrNoHistory)
	}
	if earlier, used := e.history.requests[r.ID]; used {
		return true, s.engine.Repeats(r, earlier)
	}
	return false, nil
}

// past returns an entry's history and the value that it led to.
func (s *Memory[M, S, E]) past(ctx context.Context, key Key) (past []engine.Row, stored M, err error) {
	if !s.engine.Encoded {
		return past, stored, ErrNoHistory
	}
	err = s.read(ctx, key, func(e *slot[M, S]) { past, stored = e.history.rows, e.Machine })
	return past, stored, err
}

// History implements [Store], if [MemoryOptions.History] is set.
func (s *Memory[M, S, E]) History(ctx context.Context, key Key) (h History[M, E], err error) {
	past, stored, err := s.past(ctx, key)
	if err != nil {
		return h, err
	}
	var records []Record[E]
	h.Initial, h.Created, err = s.engine.History(past, stored.Version(), func(r engine.Record[E]) { records = append(records, Record[E](r)) })
	if h.Records = records; err != nil {
		return History[M, E]{}, corrupt(key, err)
	}
	return h, nil
}

// Records implements [Store], if [MemoryOptions.History] is set.
func (s *Memory[M, S, E]) Records(ctx context.Context, key Key, query RecordQuery) (page RecordPage[E], err error) {
	wanted, badQuery := request.NewPage(query.Cursor, query.Limit, query.Newest)
	past, _, err := s.past(ctx, key)
	if err = cmp.Or(badQuery, err); err != nil {
		return page, err
	}
	// Versions have no gaps. One row more shows whether there is a next page, and
	// the first row of all is no record.
	first, size, take := int64(past[0].Version), int64(len(past)), int64(wanted.Limit+2)
	low, high := min(max(wanted.Low-first, 0), size), min(max(wanted.High-first, -1), size-1)+1
	if query.Newest {
		past = slices.Clone(past[max(high-take, 0):high])
		slices.Reverse(past)
	} else {
		past = past[low:min(low+take, size)]
	}
	if err := s.engine.Records(past, func(r engine.Record[E]) { page.Records = append(page.Records, Record[E](r)) }); err != nil {
		return RecordPage[E]{}, corrupt(key, err)
	}
	page.Records, page.Next = request.Cut(&wanted, page.Records, func(r Record[E]) int64 { return int64(r.Version) })
	return page, nil
}

// Verify implements [Store], if [MemoryOptions.History] is set.
func (s *Memory[M, S, E]) Verify(ctx context.Context, key Key) error {
	past, stored, err := s.past(ctx, key)
	if err != nil {
		return err
	}
	if err := s.engine.Verify(past, engine.Entry[M, S]{Machine: stored}, true); err != nil {
		return corrupt(key, err)
	}
	return nil
}

func corrupt(key Key, err error) error { return &CorruptError{key, "its history: " + err.Error()} }
