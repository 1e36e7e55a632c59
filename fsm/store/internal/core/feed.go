package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
)

// feedPause is the least time between the reads of a reader that has caught up. Under load it
// then gets pages, and does not ask at every commit.
const feedPause = 10 * time.Millisecond

// A FeedChange is sqlstore.Change as the feed gives it.
type FeedChange struct {
	Key    Key
	Kind   backend.Kind
	After  fsmimpl.AnyMachine
	Record Record
	Cursor string
}

// ReadFeed gives yield the changes of a reader as they come, each with the error of decoding it. It returns nil once
// yield has returned false. Like a waiter, a reader that has begun outlasts a failure of the database.
func (s *Store) ReadFeed(ctx context.Context, reader backend.FeedReader, yield func(*FeedChange, error) bool) error {
	failures := sweep.FailureLog{Report: func(err error) { s.Report(ctx, fmt.Errorf("reading the feed of changes: %w", err)) }}
	for begun := false; ; begun = true {
		if err := s.usable(ctx); err != nil {
			return err
		}
		committed, nudged, readAt := s.Committed(), s.Nudged(), time.Now()
		changes, more, err := reader.Read(ctx)
		if err != nil && (!begun || s.usable(ctx) != nil || errors.Is(err, backend.ErrCursorExpired) || errors.Is(err, fsm.ErrInvalid)) {
			return cmp.Or(s.usable(ctx), err)
		}
		failures.Note(err)
		for i := range changes {
			if err := s.usable(ctx); err != nil {
				return err
			}
			if !yield(s.decodeChange(&changes[i])) {
				return nil
			}
		}
		if more && err == nil {
			continue
		}
		s.sleep(ctx, s.options.Poll, committed, nudged)
		s.sleep(ctx, feedPause-time.Since(readAt), nil, nil)
	}
}

// sleep ends early with ctx, with the store, or with either of two signals.
func (s *Store) sleep(ctx context.Context, d time.Duration, committed, nudged <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-committed:
	case <-nudged:
	case <-ctx.Done():
	case <-s.Life.Done():
	}
}

func (s *Store) decodeChange(kept *backend.KeptChange) (*FeedChange, error) {
	c := &FeedChange{Key: kept.Key, Kind: kept.Kind, Cursor: kept.Cursor}
	var err error
	c.Record, err = s.DecodeRecord(&kept.Record)
	if err == nil && kept.Kind != backend.Removal {
		c.After, err = s.Def.Decode(kept.JSON)
	}
	if err != nil {
		c.After = nil
		return c, s.corrupt(c.Key, fmt.Sprintf("its change to version %d: %v", kept.Record.Version, err))
	}
	return c, nil
}

// Usable returns why no operation can be made under ctx, if none can.
func (s *Store) Usable(ctx context.Context) error { return s.usable(ctx) }
