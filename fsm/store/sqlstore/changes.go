package sqlstore

import (
	"context"
	"iter"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// A ChangeQuery selects changes from the feed.
type ChangeQuery struct {
	// Namespace is the one to follow. The empty string is not a wildcard: for that, set AllNamespaces.
	Namespace     string
	AllNamespaces bool
	// After is the Cursor of a [Change], or one from [Store.LatestCursor]. If it is empty, the feed
	// begins with the oldest change that is kept.
	After string
}

// ErrCursorExpired means that the feed may no longer have every change after a cursor: the cursor is older than
// [Options.KeepChanges], the feed has been off since, or the tables have been restored from a backup.
var ErrCursorExpired = backend.ErrCursorExpired

// Changes yields the committed changes that a query selects, and then waits for more. None is skipped or repeated,
// and those of one entry come in order. The feed must be on: see [Options.KeepChanges].
//
// A change that does not decode under today's spec comes with a [store.CorruptError] and without its After,
// and the loop can go on. Any other error ends the loop: the context's, [store.ErrClosed], [ErrCursorExpired], or
// a failure of the first read. Later failures of the database go to [Options.OnError], and
// the read is tried again.
//
// It writes nothing, and holds no connection while it waits or while the loop's body runs.
func (s *Store[M, S, E]) Changes(ctx context.Context, query ChangeQuery) iter.Seq2[Change[M, E], error] {
	return func(yield func(Change[M, E], error) bool) {
		err := readFeed(ctx, s.core, query, func(c *core.FeedChange, err error) bool {
			return yield(Change[M, E]{
				Key: store.Key(c.Key), Kind: ChangeKind(c.Kind), After: fsmimpl.Unbox[M](c.After), Record: s.recordOf(&c.Record), Cursor: c.Cursor,
			}, err)
		})
		if err != nil {
			yield(Change[M, E]{}, err)
		}
	}
}

func readFeed(ctx context.Context, c *core.Store, query ChangeQuery, yield func(*core.FeedChange, error) bool) error {
	scope, err := core.NewScope(query.Namespace, query.AllNamespaces)
	if err != nil {
		return err
	}
	reader, err := tablesOf(c).Changes(scope, query.After)
	if err != nil {
		return err
	}
	return c.ReadFeed(ctx, reader, yield)
}

// LatestCursor returns the cursor for following the feed from now on. It first waits for the transactions that
// are changing entries, so a List that follows it shows every change from before the cursor.
func (s *Store[M, S, E]) LatestCursor(ctx context.Context) (string, error) {
	if err := s.core.Usable(ctx); err != nil {
		return "", err
	}
	return tablesOf(s.core).LatestCursor(ctx)
}

// SetKeepChanges sets how long the feed keeps a change, for every process, and drops those that are then too old.
// Unlike [Options.KeepChanges] it can shorten that time, and zero turns the feed off. A process that
// later opens the store with a longer KeepChanges raises it again.
func (s *Store[M, S, E]) SetKeepChanges(ctx context.Context, keep time.Duration) error {
	if err := checkKeep(keep); err != nil {
		return err
	}
	if err := s.core.Usable(ctx); err != nil {
		return err
	}
	return tablesOf(s.core).SetKeepChanges(ctx, keep)
}

func checkKeep(keep time.Duration) error {
	if keep < 0 {
		return core.Invalid("the time to keep changes is negative (%v)", keep)
	}
	return nil
}

func tablesOf(c *core.Store) *tables.Tables { return c.Backend().(*tables.Tables) }
