package riverwork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// River's leader rescues, schedules and cleans the jobs of every program in its tables, and discards those
// whose workers it lacks. So the client of Start does not lead, and each store looks after its own jobs.

const (
	// upkeepInterval is that of River's own scheduler. River makes a job available at once if it is to
	// be tried again sooner than this.
	upkeepInterval = 5 * time.Second
	cleanInterval  = time.Minute
	// abandonedAfter is how long moves may wait for a process that has one of their jobs.
	abandonedAfter = 30 * 24 * time.Hour
)

// errLost is recorded for an attempt that has never ended.
var errLost = errors.New("riverwork: the attempt did not finish, so its process is taken for dead")

// keepUp runs until the store is closed.
func (f *follower) keepUp(l *link) {
	ctx := f.store.Life
	failures := sweep.FailureLog{Report: func(err error) { f.store.Report(ctx, fmt.Errorf("riverwork: looking after the jobs: %w", err)) }}
	interval, wait := upkeepInterval, time.Second // the program may migrate River's tables after Attach
	if l.config != nil {
		interval, wait = min(interval, max(l.config.RescueStuckJobsAfter/4, 10*time.Millisecond)), 0
	}
	for cleaned := (time.Time{}); ; wait = interval {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := f.rescue(ctx, l)
		if l.config != nil && err == nil {
			err = l.table.Schedule(ctx, time.Now().Add(upkeepInterval+time.Second))
		}
		if time.Since(cleaned) >= cleanInterval && err == nil {
			cleaned = time.Now()
			err = errors.Join(f.moveStranded(ctx, l), f.clean(ctx, l))
		}
		if ctx.Err() == nil {
			failures.Note(err)
		}
	}
}

// rescue brings back the jobs that a leader has discarded and, unless the client is the program's own, those
// whose process has died.
func (f *follower) rescue(ctx context.Context, l *link) error {
	var before time.Time
	if l.config != nil {
		before = time.Now().Add(-l.config.RescueStuckJobsAfter)
	}
	var outcomes []*jobtable.Outcome
	for row, err := range l.table.Lost(ctx, before) {
		if err != nil {
			return err
		}
		args, err := argsOf(row)
		if err != nil || !l.isLost(row, args) {
			continue
		}
		outcome := &jobtable.Outcome{ID: row.ID, Key: args.IdempotencyKey, Attempt: row.Attempt, Used: row.Attempt}
		if row.State == rivertype.JobStateRunning {
			outcome.Error = &rivertype.AttemptError{At: time.Now(), Attempt: row.Attempt, Error: errLost.Error()}
		}
		retryAt(outcome, f.nextTry(row, args, l.retryPolicy()))
		outcomes = append(outcomes, outcome)
	}
	if len(outcomes) == 0 {
		return nil
	}
	return l.table.Settle(ctx, outcomes)
}

// isLost reports whether a job that is running or discarded has had time to finish its attempt.
func (l *link) isLost(row *rivertype.JobRow, args *jobArgs) bool {
	limit := args.Timeout
	if l.config != nil {
		timeout := cmp.Or(args.Timeout, l.config.JobTimeout)
		hasHandler := row.Kind == workKind || row.Kind == noticeKind
		if timeout < 0 && hasHandler && row.State == rivertype.JobStateRunning {
			return false // as in River, nothing tells a dead process from a handler that has no time limit
		}
		limit = max(l.config.RescueStuckJobsAfter, timeout+l.config.RescueStuckJobsAfter/2)
	}
	return row.AttemptedAt != nil && time.Since(*row.AttemptedAt) >= limit
}

// retryAt has an outcome try its job again at a moment.
func retryAt(outcome *jobtable.Outcome, next time.Time) {
	outcome.State, outcome.Next = rivertype.JobStateAvailable, next
	if time.Until(next) > upkeepInterval {
		outcome.State = rivertype.JobStateRetryable
	}
}

func (l *link) retryPolicy() river.ClientRetryPolicy {
	if l.config == nil {
		return &river.DefaultClientRetryPolicy{}
	}
	return l.config.RetryPolicy
}

// moveStranded moves the jobs that nobody takes from the queue that their handler once had, to the one that it has.
func (f *follower) moveStranded(ctx context.Context, l *link) error {
	if l.config == nil {
		return nil
	}
	for row, err := range l.table.Stranded(ctx, time.Now().Add(-cleanInterval), slices.Collect(maps.Keys(l.config.Queues))) {
		if err != nil {
			return err
		}
		args, _ := argsOf(row) // without them, it has no handler
		options := f.optionsOf(row.Kind, args.Name)
		if row.Kind == eraseKind && len(f.queues) > 0 {
			options = &Options{Queue: f.queues[0]}
		}
		if options == nil {
			continue
		}
		if err := l.table.Move(ctx, row.ID, options.Queue); err != nil {
			return err
		}
	}
	return nil
}

// clean deletes what is no longer needed.
func (f *follower) clean(ctx context.Context, l *link) error {
	abandoned, err := f.tables.ForgetAbandonedJobs(ctx, abandonedAfter)
	if len(abandoned) > 0 && err == nil {
		f.store.Report(ctx, fmt.Errorf("riverwork: no process has had the jobs %q of table %s for 30 days, so they are no longer added", abandoned, f.tables.Table))
	}
	if l.config == nil || err != nil {
		return err
	}
	for state, keep := range map[rivertype.JobState]time.Duration{
		rivertype.JobStateCompleted: l.config.CompletedJobRetentionPeriod,
		rivertype.JobStateCancelled: l.config.CancelledJobRetentionPeriod,
		rivertype.JobStateDiscarded: l.config.DiscardedJobRetentionPeriod,
	} {
		if keep < 0 {
			continue
		}
		if err := l.table.Clean(ctx, state, time.Now().Add(-keep)); err != nil {
			return err
		}
	}
	return l.table.Tidy(ctx)
}
