package tables

import (
	"context"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

const (
	// trimMargin is how much longer than it has to the feed keeps a change. It is the head start of a
	// reader that begins with the oldest.
	trimMargin = time.Minute
	// trimBatch is how many changes one transaction drops.
	trimBatch = 1000
)

// requireFeed returns how long the feed keeps a change, and fails if it is off.
func (t *Tables) requireFeed(ctx context.Context) (time.Duration, error) {
	s, err := t.latestSettings(ctx)
	if err != nil {
		return 0, err
	}
	if s.KeepChanges == 0 {
		return 0, sentinel.Explain(fsm.ErrInvalid, "sqlstore: table "+t.Table+" keeps no changes; open it with Options.KeepChanges")
	}
	return s.KeepChanges, nil
}

// KeepChanges has every process write the feed, and keep a change for at least that long.
func (t *Tables) KeepChanges(ctx context.Context, keep time.Duration) error {
	if t.settings.Load().KeepChanges >= keep {
		return nil
	}
	if err := t.changeKeep(ctx, func(kept time.Duration) time.Duration { return max(kept, keep) }); err != nil {
		return fmt.Errorf("storing Options.KeepChanges, which needs a connection that can write: %w", err)
	}
	return nil
}

// SetKeepChanges replaces how long the feed keeps a change, and drops those that are then too old. Zero turns it off.
func (t *Tables) SetKeepChanges(ctx context.Context, keep time.Duration) error {
	if err := t.changeKeep(ctx, func(time.Duration) time.Duration { return keep }); err != nil {
		return err
	}
	if keep == 0 { // these may still add changes
		if err := t.awaitWriters(ctx); err != nil {
			return err
		}
	}
	return t.TrimChanges(ctx)
}

// changeKeep uses up a number when it turns the feed on or off, and has the feed start after that. So
// no cursor leads across a time when it was off.
func (t *Tables) changeKeep(ctx context.Context, change func(time.Duration) time.Duration) error {
	return t.transact(ctx, backend.Mode{}, func(x *tx) error {
		var wasOn, isOn bool
		err := x.rewriteSettings(func(s *settings) {
			wasOn = s.KeepChanges > 0
			s.KeepChanges = change(s.KeepChanges)
			isOn = s.KeepChanges > 0
		})
		if err != nil || wasOn == isOn {
			return err
		}
		var n int64
		if err := x.query("insertBlankChange", into(&n)); err != nil {
			return err
		}
		return x.query("startFeedAfter", into(&n), n)
	})
}

// TrimChanges implements [backend.Database].
func (t *Tables) TrimChanges(ctx context.Context) error {
	for {
		last, more, err := t.findOldChanges(ctx)
		if err != nil || last == 0 {
			return err
		}
		// These are two transactions, so that the schema's row is not held while a Purge keeps some changes locked.
		for _, name := range []string{"startFeedAfter", "dropChanges"} {
			err := t.transact(ctx, backend.Mode{Endless: true}, func(x *tx) error {
				x.wrote = true
				return x.query(name, into(new(int64)), last)
			})
			if err != nil {
				return t.unlessReadOnly(err)
			}
		}
		if !more {
			return nil
		}
	}
}

// findOldChanges returns the last number in a batch of changes that may go, or zero.
func (t *Tables) findOldChanges(ctx context.Context) (last int64, more bool, err error) {
	var numbers []int64
	var times []backend.Micros
	err = t.outside(ctx)("readOldestChanges", func(scan func(...any) error) error {
		numbers, times = append(numbers, 0), append(times, 0)
		return scan(&numbers[len(numbers)-1], &times[len(times)-1])
	}, trimBatch)
	if err != nil || len(numbers) == 0 {
		return 0, false, err
	}
	// The settings come second, or else a feed that has just been turned on might be taken for one that is off.
	s, err := t.latestSettings(ctx)
	if err != nil {
		return 0, false, err
	}
	keptSince := backend.Now().Add(-s.KeepChanges).Add(-trimMargin)
	for i, at := range times {
		if s.KeepChanges > 0 && at >= keptSince {
			return last, false, nil
		}
		last = numbers[i]
	}
	return last, len(numbers) == trimBatch, nil
}
