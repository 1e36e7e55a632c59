package sqlstore

import (
	"context"
	"errors"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// maxNamed is how many corrupt entries an UpgradeReport names.
const maxNamed = 1000

// UpgradeOptions configures [Store.Upgrade]. The zero value is valid.
type UpgradeOptions struct {
	// DryRun changes nothing, and reports what would be changed.
	DryRun bool
	// Progress, if set, is given the report so far after each batch.
	Progress func(UpgradeReport)
}

// An UpgradeReport says what [Store.Upgrade] has done.
type UpgradeReport struct {
	// Read counts the entries that it has looked at, and Changed those that it has rewritten.
	Read, Changed int
	// Unreadable counts those that do not load under today's spec and are left as they
	// are. Corrupt names the first 1,000 of them.
	Unreadable int
	Corrupt    []*store.CorruptError
}

// Upgrade rewrites every entry under today's spec: its names, backfills, indexes, clocks and work. A
// timeout that the spec has gained starts its clock now, and a clock that has fired is not started
// again. A timeout with "at" is set to its date.
//
// If an automatic row now holds, Upgrade takes it, as a move whose record has Automatic set. Other entries
// keep their versions and their times of update and expiry. No hook runs.
//
// It works in short transactions beside live traffic. If it is stopped, what it has done
// stands, and it can be run again. Processes on an older spec may not be able to read what it
// writes, and what they write afterwards needs another Upgrade.
func (s *Store[M, S, E]) Upgrade(ctx context.Context, options UpgradeOptions) (UpgradeReport, error) {
	return upgrade(ctx, s.core, options)
}

func upgrade(ctx context.Context, c *core.Store, options UpgradeOptions) (report UpgradeReport, err error) {
	err = c.Upgrade(ctx, options.DryRun, func(batch core.Upgraded) {
		report.Read += batch.Read
		report.Changed += batch.Changed
		report.Unreadable += len(batch.Corrupt)
		for _, err := range batch.Corrupt {
			if corrupt, ok := errors.AsType[*store.CorruptError](err); ok && len(report.Corrupt) < maxNamed {
				report.Corrupt = append(report.Corrupt, corrupt)
			}
		}
		if options.Progress != nil {
			options.Progress(report)
		}
	})
	return report, err
}
