package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// recentSpan is how far back each round looks for deadlines that were committed late.
const recentSpan = engine.Micros(5 * time.Second / time.Microsecond)

// dueAtOnce is how many entries are tried at once. They are cut into batches in the order
// of the table, so that a batch rewrites few pages.
const dueAtOnce = maxBatch * maxBatches

// A dueEntry is a place in the order in which deadlines come.
type dueEntry struct {
	at  engine.Micros
	seq int64
}

func (a dueEntry) compare(b dueEntry) int {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.seq, b.seq))
}

// An attempt is what came of trying to fire the timeouts of some entries.
type attempt struct {
	// done holds those that were dealt with. The rest were locked, had no room for their
	// hooks, failed, or are corrupt.
	done    map[int64]bool
	corrupt map[int64]*store.CorruptError
	err     error
}

// overdue finds the entries whose deadlines have come. Those that do not decode stay overdue
// for ever, so it goes through them in two parts: the recent ones in every round, and the
// older ones a batch in each round and, while any is corrupt, only once a minute.
type overdue struct {
	db     *database
	clocks string
	try    func(seqs []int64) attempt
	report func(error)

	// recent is the earliest deadline that counts as recent, and recentCorrupt holds the
	// corrupt entries from there on.
	recent        engine.Micros
	recentCorrupt map[dueEntry]bool

	// The pass over the older ones is at passAt if passing, and else waits for nextPass.
	passing  bool
	passAt   dueEntry
	nextPass engine.Micros
	// corrupt counts what it has found, of which first is one.
	corrupt int
	first   *store.CorruptError
}

func newOverdue(db *database, clocks string, try func([]int64) attempt, report func(error)) *overdue {
	return &overdue{db: db, clocks: clocks, try: try, report: report, recent: engine.Now() - recentSpan, recentCorrupt: map[dueEntry]bool{}}
}

// fire does one round, in which the first deadline of all is earliest. It reports whether
// the next should follow at once.
func (o *overdue) fire(ctx context.Context, earliest, now engine.Micros) (more bool, err error) {
	err = o.fireRecent(ctx, now)
	if !o.passing && earliest < o.recent && now >= o.nextPass {
		o.passing, o.passAt = true, dueEntry{at: math.MinInt64}
	}
	if !o.passing {
		return false, err
	}
	more, older := o.fireOlder(ctx, now)
	return more, cmp.Or(err, older)
}

func (o *overdue) fireRecent(ctx context.Context, now engine.Micros) (failure error) {
	// An entry that is left for the next round stays recent.
	recent := now - recentSpan
	for after, more := (dueEntry{at: o.recent}), true; more; {
		entries, err := o.read(ctx, after, now)
		if err != nil {
			return err
		}
		if more = len(entries) == dueAtOnce; more {
			after = entries[len(entries)-1]
		}
		entries = slices.DeleteFunc(entries, func(e dueEntry) bool { return o.recentCorrupt[e] })
		tried := o.try(seqsOf(entries))
		for _, e := range entries {
			if tried.corrupt[e.seq] != nil {
				o.recentCorrupt[e] = true
			} else if !tried.done[e.seq] {
				recent = min(recent, e.at)
			}
		}
		failure = cmp.Or(tried.err, failure)
	}
	o.recent = max(o.recent, recent)
	maps.DeleteFunc(o.recentCorrupt, func(e dueEntry, _ bool) bool { return e.at < o.recent })
	return failure
}

func (o *overdue) fireOlder(ctx context.Context, now engine.Micros) (more bool, err error) {
	entries, err := o.read(ctx, o.passAt, o.recent-1)
	if err != nil {
		return false, err
	}
	tried := o.try(seqsOf(entries))
	for _, corrupt := range tried.corrupt {
		o.corrupt++
		o.first = cmp.Or(o.first, corrupt)
	}
	if o.passing = len(entries) == dueAtOnce; o.passing {
		o.passAt = entries[len(entries)-1]
		return true, tried.err
	}
	if o.corrupt > 0 {
		o.report(fmt.Errorf("entries whose timeouts cannot fire: %d, such as: %w", o.corrupt, o.first))
		o.corrupt, o.first, o.nextPass = 0, nil, engine.Ceil(now.Time().Add(engine.RetryDelay))
	}
	return false, tried.err
}

// read returns the next entries after a place that are due by a moment.
func (o *overdue) read(ctx context.Context, after dueEntry, by engine.Micros) (entries []dueEntry, err error) {
	add := func(scan scanner) error {
		var e dueEntry
		err := scan(&e.at, &e.seq)
		entries = append(entries, e)
		return err
	}
	args := []any{int64(by), int64(after.at), after.seq, dueAtOnce}
	if err = o.db.query(ctx, readDue, add, args...); err == nil {
		err = o.db.query(ctx, readDueAside, add, append(args, o.clocks)...)
	}
	slices.SortFunc(entries, dueEntry.compare)
	return entries[:min(len(entries), dueAtOnce)], err
}

// seqsOf returns each entry's seq once, in the order of the table.
func seqsOf(entries []dueEntry) []int64 {
	seqs := make([]int64, len(entries))
	for i, e := range entries {
		seqs[i] = e.seq
	}
	slices.Sort(seqs)
	return slices.Compact(seqs)
}
