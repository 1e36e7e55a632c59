package tables

import (
	"context"
	"slices"
	"strings"
	"time"
)

// writers are the transactions that, at one moment, may have been changing entries on PostgreSQL.
type writers struct {
	// names are those of the ones that had a lock for it.
	names []string
	// A standby does not see such locks. There, it is all with IDs from oldest until before next.
	onStandby    bool
	oldest, next int64
}

// hasLateCommits reports whether changes may commit in another order than that of their numbers.
func (t *Tables) hasLateCommits() bool { return t.Dialect.Statement("readWriters") != "" }

func (t *Tables) readWriters(ctx context.Context) (*writers, error) {
	var w writers
	var names string
	err := t.outside(ctx)("readWriters", into(&names, &w.onStandby, &w.oldest, &w.next))
	w.names = strings.Fields(names)
	return &w, err
}

// endedBy reports whether all of w had ended when later was read.
func (w *writers) endedBy(later *writers) bool {
	if w.onStandby || later.onStandby {
		return later.oldest >= w.next
	}
	return !slices.ContainsFunc(w.names, func(name string) bool { return slices.Contains(later.names, name) })
}

// awaitWriters returns once the transactions that are changing entries now have ended.
func (t *Tables) awaitWriters(ctx context.Context) error {
	if !t.hasLateCommits() {
		return nil
	}
	first, err := t.readWriters(ctx)
	latest := first
	for pause := time.Millisecond; err == nil && !first.endedBy(latest); pause = min(2*pause, 100*time.Millisecond) {
		time.Sleep(pause)
		latest, err = t.readWriters(ctx)
	}
	return err
}
