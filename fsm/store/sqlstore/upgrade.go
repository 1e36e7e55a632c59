package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/engine"
)

// maxNamed is how many corrupt entries an UpgradeReport names.
const maxNamed = 1000

// UpgradeOptions configures [Store.Upgrade]. The zero value is valid.
type UpgradeOptions struct {
	// DryRun changes nothing, and reports what would be.
	DryRun bool
	// Progress, if set, is given the report so far after each batch.
	Progress func(UpgradeReport)
}

// An UpgradeReport says what [Store.Upgrade] has done.
type UpgradeReport struct {
	// Read counts the entries that it has been through, and Changed those it has rewritten.
	Read, Changed int
	// Unreadable counts those that do not load under today's spec and are left as they
	// are. Corrupt names the first 1,000 of them.
	Unreadable int
	Corrupt    []*store.CorruptError
}

// Upgrade brings every entry to today's spec: its names and backfills, its indexes, and the
// clocks that the spec has gained or lost. A gained clock counts from now, and one that has
// fired is not started again. A deadline with "at" is set to its field. It runs no hook, and
// changes no version, time of update or expiry.
//
// It works in short transactions beside live traffic. If it is stopped, what it has done
// stands, and it can be run again. Processes on an older spec may not be able to read what it
// writes, and what they write afterwards needs another Upgrade.
func (s *Store[M, S, E]) Upgrade(ctx context.Context, options UpgradeOptions) (report UpgradeReport, err error) {
	for last := int64(0); ; {
		if err := s.usable(ctx); err != nil {
			return report, err
		}
		rows, err := s.db.readRows(ctx, readEntriesAfter, last, maxBatch)
		if err == nil && len(rows) > 0 {
			last, err = rows[len(rows)-1].seq, s.upgradeBatch(ctx, rows, options.DryRun, &report)
		}
		if err == nil && len(rows) < maxBatch && !options.DryRun {
			err = s.writeSpec(ctx, markUpgraded, s.engine.Spec)
		}
		if err != nil {
			return report, cmp.Or(s.usable(ctx), err)
		}
		if options.Progress != nil {
			options.Progress(report)
		}
		if len(rows) < maxBatch {
			return report, nil
		}
	}
}

// upgradeBatch takes rows that were read without a lock, and locks those that need a change.
func (s *Store[M, S, E]) upgradeBatch(ctx context.Context, rows []*row, dryRun bool, report *UpgradeReport) error {
	var behind []int64
	now := engine.Now()
	for _, r := range rows {
		if r.expires.came(now) {
			continue
		}
		if report.Read++; r.spec != s.engine.Spec && !dryRun {
			behind = append(behind, r.seq)
			continue
		}
		// This session is never run, so what is written to it is dropped.
		changed, corrupt, err := s.upgradeRow(ctx, s.db, &session{db: s.db}, r, now)
		switch {
		case err != nil:
			return err
		case changed && !dryRun:
			behind = append(behind, r.seq)
		default:
			report.add(changed, corrupt)
		}
	}
	locked, err := s.upgradeLocked(ctx, tryLockNumbered, behind, report)
	// The rest are waited for one at a time, with no other lock held.
	for _, seq := range behind {
		if err == nil && !locked[seq] {
			_, err = s.upgradeLocked(ctx, lockNumbered, []int64{seq}, report)
		}
	}
	return err
}

func (r *UpgradeReport) add(changed bool, corrupt *store.CorruptError) {
	if changed {
		r.Changed++
	}
	if corrupt == nil {
		return
	}
	if r.Unreadable++; len(r.Corrupt) < maxNamed {
		r.Corrupt = append(r.Corrupt, corrupt)
	}
}

func (s *Store[M, S, E]) upgradeLocked(ctx context.Context, lock statement, seqs []int64, report *UpgradeReport) (locked map[int64]bool, err error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	locked, after := map[int64]bool{}, *report
	err = s.db.transactInBulk(ctx, alone, func(ctx context.Context, c *session) error {
		var rows []*row
		if err := c.query(ctx, lock, collect(&rows), jsonText(seqs)); err != nil {
			return err
		}
		now := engine.Now()
		for _, r := range rows {
			changed, corrupt, err := s.upgradeRow(ctx, c, c, r, now)
			if err != nil {
				return err
			}
			// Queries have to go on naming it, and to find it if it is mended.
			if corrupt != nil && r.spec == 0 {
				c.write(fileUnderNoSpec, r.seq)
			}
			locked[r.seq] = true
			after.add(changed, corrupt)
		}
		return nil
	})
	if err == nil {
		*report = after
	}
	return locked, err
}

// upgradeRow writes r, as today's spec has it, to c.
func (s *Store[M, S, E]) upgradeRow(ctx context.Context, from reader, c *session, r *row, now engine.Micros) (changed bool, _ *store.CorruptError, _ error) {
	l, corrupt := s.decode(r)
	if corrupt != nil {
		return false, corrupt, nil
	}
	ed := s.newEdit(c, l)
	value, afresh, err := s.engine.Restate(l.Machine, now)
	if err != nil {
		return false, &store.CorruptError{Key: r.key, Reason: err.Error()}, nil
	}
	if ed.setValue(value); value != r.value {
		ed.storedMachine = *new(M) // its index rows may have former names
		ed.historySpec = restated
	}
	if err := s.upgradeClocks(ctx, from, l, afresh); err != nil {
		return false, nil, err
	}
	if s.setClockColumns(ed.loaded, now); ed.deadlines == r.deadlines {
		ed.due = r.due // it may be overdue, which is no reason to write it
	}
	if ed.touched = ed.row != *r; ed.touched {
		ed.save(now)
	}
	return ed.touched, nil, nil
}

// upgradeClocks gives l the clocks of today's spec. afresh is what a new entry would have.
func (s *Store[M, S, E]) upgradeClocks(ctx context.Context, from reader, l *loaded[M, S], afresh []fsm.Deadline[S]) error {
	timeoutOf := func(d fsm.Deadline[S]) *fsmimpl.TypedClock[S, E] {
		return s.timeoutOf(l.Machine, s.clockFor(d.State, d.Name))
	}
	// A process whose spec lacks a timeout with "at" may have changed its instant.
	outdated := func(timeout *fsmimpl.TypedClock[S, E], at engine.Micros) bool {
		return timeout.At && at != s.engine.Instant(l.Machine, timeout)
	}
	// restarted has a key for each clock that the entry has had.
	restarted := map[*fsmimpl.TypedClock[S, E]]bool{}
	l.Deadlines = slices.DeleteFunc(l.Deadlines, func(d fsm.Deadline[S]) bool {
		timeout := timeoutOf(d)
		restarted[timeout] = outdated(timeout, engine.Ceil(d.At))
		return restarted[timeout]
	})
	l.unfired = slices.DeleteFunc(l.unfired, func(clock storedClock) bool {
		timeout := s.timeoutOf(l.Machine, clock)
		// One that was spent while it had a duration has no instant, and stays spent.
		restarted[timeout] = timeout != nil && clock.At != 0 && outdated(timeout, clock.At)
		return timeout == nil || restarted[timeout]
	})
	for _, deadline := range afresh {
		timeout := timeoutOf(deadline)
		start, had := restarted[timeout]
		if !had {
			fired, err := s.firedByFirstRelease(ctx, from, l, timeout)
			if start = !fired; err != nil {
				return err
			}
		}
		if start {
			l.Deadlines = s.engine.Standing(l.Machine, append(l.Deadlines, deadline))
		}
	}
	return nil
}

// firedByFirstRelease reports whether a clock may have been spent by the first release, which
// did not mark that. It cannot have been if its event leaves its state.
func (s *Store[M, S, E]) firedByFirstRelease(ctx context.Context, from reader, l *loaded[M, S], timeout *fsmimpl.TypedClock[S, E]) (bool, error) {
	move, err := s.engine.Try(l.Machine, timeout.Event)
	if timeout.Name != "" || err != nil || move.After.IsFinal() || slices.Contains(move.Exited, timeout.State) {
		return false, nil
	}
	version := int64(-1)
	if move.Ignored { // that leaves no record, so it is enough that the first release had the entry
		err = from.query(ctx, findUnnotedRecord, into(&version), l.seq)
	} else {
		err = from.query(ctx, findUnnotedEvent, into(&version), l.seq, jsonText(eventNames(s.engine.Def.Table(), timeout.Event.EventName())))
	}
	return version >= 0, err
}
