package sqlstore

import (
	"cmp"
	"context"
	"slices"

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
// fired is not started again. It runs no hook, and changes no version, time of update or expiry.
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
	value, gained, err := s.engine.Restate(l.Machine, now)
	if err != nil {
		return false, &store.CorruptError{Key: r.key, Reason: err.Error()}, nil
	}
	if ed.setValue(value); value != r.value {
		ed.storedMachine = *new(M) // its index rows may have former names
	}
	spent := map[*fsmimpl.Clock[S, E]]bool{}
	ed.unfired = slices.DeleteFunc(ed.unfired, func(clock storedClock) bool {
		timeout := s.timeoutOf(l.Machine, clock)
		spent[timeout] = true
		return timeout == nil
	})
	for _, deadline := range gained {
		timeout := s.timeoutOf(l.Machine, s.clockFor(deadline.State, deadline.Name))
		if isRunning(ed.Deadlines, timeout) || spent[timeout] {
			continue
		}
		fired, err := s.firedByFirstRelease(ctx, from, l, timeout)
		if err != nil {
			return false, nil, err
		}
		if !fired {
			ed.Deadlines = s.engine.Standing(l.Machine, append(ed.Deadlines, deadline))
		}
	}
	if s.setClockColumns(ed.loaded, now); ed.deadlines == r.deadlines {
		ed.due = r.due // it may be overdue, which is no reason to write it
	}
	if ed.touched = ed.row != *r; ed.touched {
		ed.save(now)
	}
	return ed.touched, nil, nil
}

// firedByFirstRelease reports whether a clock may have been spent by the first release, which
// did not mark that. It cannot have been if its event leaves its state.
func (s *Store[M, S, E]) firedByFirstRelease(ctx context.Context, from reader, l *loaded[M, S], timeout *fsmimpl.Clock[S, E]) (bool, error) {
	move, err := s.engine.Try(l.Machine, timeout.Event)
	if timeout.Name != "" || err != nil || move.After.IsFinal() || slices.Contains(move.Exited, timeout.State) {
		return false, nil
	}
	if move.Ignored { // which leaves no record, and makes no difference
		return true, nil
	}
	version := int64(-1)
	err = from.query(ctx, findUnnotedEvent, into(&version), l.seq, jsonText(eventNames(s.engine.Table(), timeout.Event.EventName())))
	return version >= 0, err
}
