package tables

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/sentinel"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
)

// A change draws its number while its entry is locked, so those of one entry are in order. On PostgreSQL a
// higher number may commit first, and a rollback leaves numbers unused. So a reader keeps asking for the gaps
// behind it, until every transaction has ended that was changing entries when it saw them. It writes nothing.

const (
	// maxGaps bounds a cursor. A reader with that many goes no further until some have been settled.
	maxGaps = 500
	// settleEvery is how often a reader with fewer asks which transactions are running.
	settleEvery = time.Second
)

// A feedReader implements [backend.FeedReader].
type feedReader struct {
	*Tables
	scope backend.Scope
	place
	// started means that it has found the feed on, and has its place.
	started bool
	// settled is the number up to which no more changes will commit.
	settled int64
	// Once these writers have ended, the numbers up to awaitedUpTo are settled. They were read at askedAt.
	awaited     *writers
	awaitedUpTo int64
	askedAt     time.Time
}

// A place is all that a page of changes alters in a reader.
type place struct {
	position
	// seeking means that the reader began with no cursor, and is passing over the changes from before
	// keptSince. Those are about to be trimmed, and it might not keep ahead of that.
	seeking   bool
	keptSince backend.Micros
}

// A feedRow is a change with its number. It has no kind if it has been blanked.
type feedRow struct {
	n int64
	backend.KeptChange
}

// Changes returns a reader of the changes in a scope after a cursor, or else from the oldest that is kept.
func (t *Tables) Changes(scope backend.Scope, cursor string) (backend.FeedReader, error) {
	r := &feedReader{Tables: t, scope: scope}
	if !t.hasLateCommits() {
		r.settled = math.MaxInt64
	}
	if cursor == "" {
		r.seeking = true
		return r, nil
	}
	var valid bool
	r.position, valid = parseCursor(cursor)
	if !valid {
		return nil, sentinel.Explain(fsm.ErrInvalid, fmt.Sprintf("sqlstore: %.60q is not a whole cursor of the feed", cursor))
	}
	return r, nil
}

func (r *feedReader) Read(ctx context.Context) (changes []backend.KeptChange, more bool, err error) {
	if !r.started {
		if err := r.start(ctx); err != nil {
			return nil, false, err
		}
	}
	rows, err := r.readPage(ctx)
	if err != nil {
		return nil, false, err
	}
	// This comes second, so that it also knows of a trim just before the page.
	known, err := r.checkPosition(ctx)
	if r.seeking && errors.Is(err, backend.ErrCursorExpired) {
		r.started = false
		return nil, true, nil
	}
	if err != nil || !known {
		return nil, false, err
	}
	next, changes, more := r.advance(rows)
	if len(next.gaps) >= maxGaps || len(next.gaps) > 0 && time.Since(r.askedAt) >= settleEvery {
		// If gaps have been settled, the page is read again, so that no cursor has them.
		if progress, err := r.settle(ctx, next.last); err != nil || progress {
			return nil, true, err
		}
	}
	r.place = next
	return changes, more, nil
}

func (r *feedReader) start(ctx context.Context) error {
	keep, err := r.requireFeed(ctx)
	if err == nil && r.seeking {
		r.position, r.keptSince = position{}, backend.Now().Add(-keep)
		err = r.outside(ctx)("readFeedStart", into(&r.last, new(moment), new(bool)), 0)
	}
	r.started = err == nil
	return err
}

// readPage takes the gaps and what follows them in one statement. Between two, an entry's change might commit
// in a gap, and its next one be read first.
func (r *feedReader) readPage(ctx context.Context) (rows []feedRow, err error) {
	var lows, highs []int64
	for _, g := range append(slices.Clip(r.gaps), gap{r.last + 1, math.MaxInt64}) {
		lows, highs = append(lows, g.low), append(highs, g.high)
	}
	r.Dialect.Saw(r.last)
	err = r.outside(ctx)("readChanges", func(scan func(...any) error) error {
		var row feedRow
		var event, args, note, value sql.NullString
		record := &row.Record
		err := scan(&row.n, &row.Key.Namespace, &row.Key.ID, &row.Kind, &record.Version, &record.At, &event, &args, &note, &value)
		record.Name, record.Args, record.Note, row.JSON = event.String, args.String, note.String, value.String
		rows = append(rows, row)
		return err
	}, r.numberList(lows), r.numberList(highs), batch.MaxSize, r.scope.All, r.scope.Namespace)
	return rows, err
}

// checkPosition fails unless the feed has all that the reader has not had. known is false on a standby that has
// yet to get as far as the reader.
func (r *feedReader) checkPosition(ctx context.Context) (known bool, err error) {
	var trimmed int64
	var at moment
	var onStandby bool
	err = r.outside(ctx)("readFeedStart", into(&trimmed, &at, &onStandby), r.last)
	switch {
	case err != nil:
		return false, err
	case r.first() <= trimmed:
		return false, fmt.Errorf("%w: it is older than the changes that table %s keeps, or the feed has been off since", backend.ErrCursorExpired, r.Table)
	case r.last == trimmed || backend.Micros(at) == r.at:
		return true, nil
	case onStandby && backend.Micros(at) == backend.Never:
		return false, nil
	default:
		return false, fmt.Errorf("%w: table %s does not have its change, so it is from other tables, or from before a restore", backend.ErrCursorExpired, r.Table)
	}
}

// advance returns where a page leads, and the changes in it that are for this reader.
func (r *feedReader) advance(rows []feedRow) (next place, changes []backend.KeptChange, more bool) {
	next = r.place
	next.gaps = slices.Clone(next.gaps)
	for _, row := range rows {
		next.giveUp(min(r.settled, row.n-1))
		if row.n > next.last+1 && len(next.gaps) >= maxGaps {
			return next, changes, false
		}
		next.pass(row.n, row.Record.At)
		next.giveUp(min(r.settled, row.n))
		next.seeking = next.seeking && row.Record.At < next.keptSince
		if next.seeking {
			next.gaps = nil
		} else if row.Kind != "" && (r.scope.All || row.Key.Namespace == r.scope.Namespace) {
			row.Cursor = next.cursor()
			changes = append(changes, row.KeptChange)
		}
	}
	if len(rows) == batch.MaxSize {
		return next, changes, true
	}
	next.giveUp(r.settled)
	next.seeking = false
	return next, changes, false
}

// settle reports whether more numbers are now known to be final. All those up to seen have been drawn already.
func (r *feedReader) settle(ctx context.Context, seen int64) (progress bool, err error) {
	now, err := r.readWriters(ctx)
	if err != nil {
		return false, err
	}
	before := r.settled
	r.askedAt = time.Now()
	if r.awaited != nil && r.awaited.endedBy(now) {
		r.settled, r.awaited = max(r.settled, r.awaitedUpTo), nil
	}
	if now.endedBy(now) { // there are none
		r.settled, r.awaited = max(r.settled, seen), nil
	} else if r.awaited == nil {
		r.awaited, r.awaitedUpTo = now, seen
	}
	return r.settled > before, nil
}

// LatestCursor returns a cursor such that every change before it has committed.
func (t *Tables) LatestCursor(ctx context.Context) (string, error) {
	if _, err := t.requireFeed(ctx); err != nil {
		return "", err
	}
	var p position
	if err := t.outside(ctx)("readLatestChange", into(&p.last, &p.at)); err != nil {
		return "", err
	}
	if err := t.awaitWriters(ctx); err != nil {
		return "", err
	}
	return p.cursor(), nil
}
