package riverwork

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// erase deletes the jobs of an entry that is being purged. If some have yet to end, it adds the job
// that deletes those afterwards. That goes in one of their queues, which is sure to have workers.
func (f *follower) erase(ctx context.Context, w *core.Writing, tx *sql.Tx, purged core.Target) error {
	queue, err := f.link.Load().table.Erase(ctx, tx, purged.Key.Namespace, purged.Key.ID, purged.Seq)
	if err != nil {
		return fmt.Errorf("riverwork: deleting the jobs of %v: %w", purged.Key, err)
	}
	if queue == "" {
		return nil
	}
	job := f.newJob(ctx, eraseKind, purged.Key, "purge", &Options{Queue: queue})
	job.args.Seq = purged.Seq
	return f.insertWaiting(ctx, w, tx, []*newJob{job})
}

// eraseRest is an attempt at such a job. In the end it deletes itself, since it holds the entry's key.
func (a *attempt) eraseRest(ctx context.Context) error {
	table := a.link.Load().table
	queue, err := table.Erase(ctx, nil, a.args.Namespace, a.args.ID, a.args.Seq)
	if err == nil && queue != "" {
		return snooze(a.row)
	}
	if err == nil {
		err = table.Delete(ctx, a.row.ID)
	}
	if err != nil {
		return putOff(err)
	}
	return nil
}
