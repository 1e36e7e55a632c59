package riverwork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
)

// AddWorkers adds the workers that run jobs, whose kinds begin with "fsmkit.". Call it once,
// with the jobs of all the stores, before [river.NewClient]. Then call [Jobs.Attach] for each.
func AddWorkers(workers *river.Workers, jobs ...AnyJobs) error {
	followers := byTable{}
	for _, f := range followersOf(jobs) {
		if followers[f.tables.Table] != nil {
			return invalid("there are two Jobs for table %s", f.tables.Table)
		}
		followers[f.tables.Table] = f
	}
	return errors.Join(
		river.AddWorkerSafely(workers, &worker[workArgs]{followers: followers}),
		river.AddWorkerSafely(workers, &worker[noticeArgs]{followers: followers}),
		river.AddWorkerSafely(workers, &worker[parentArgs]{followers: followers}),
		river.AddWorkerSafely(workers, &worker[childrenArgs]{followers: followers}),
		river.AddWorkerSafely(workers, &worker[eraseArgs]{followers: followers}),
	)
}

func followersOf(jobs []AnyJobs) (followers []*follower) {
	for _, j := range jobs {
		followers = append(followers, j.follower())
	}
	return followers
}

type byTable map[string]*follower

// work makes an attempt that River has started.
func (followers byTable) work(ctx context.Context, row *rivertype.JobRow, args *jobArgs) error {
	f := followers[args.Table]
	if f == nil {
		slog.WarnContext(ctx, "riverwork: a job is put off, since this process has no Jobs for its table", "job", row.ID, "table", args.Table)
		return snooze(row)
	}
	a := &attempt{follower: f, row: row, args: args, release: func() {}}
	if q := f.sharedQueue(row.Queue); q != nil {
		q.forgetUpTo(row.ID)
		// It gives up before it has used much of the attempt's time.
		place, limit := &place{queue: q}, time.Second
		if deadline, ok := ctx.Deadline(); ok {
			limit = min(limit, time.Until(deadline)/20)
		}
		if !place.await(ctx, limit) {
			return river.JobSnooze(0)
		}
		a.release = place.release
		defer place.release()
	}
	err := a.run(ctx)
	for key, value := range a.leaves {
		_ = river.MetadataSet(ctx, key, value) // it fails only outside a worker
	}
	return err
}

// sharedQueue returns nil unless a runner uses the workers of that queue too.
func (f *follower) sharedQueue(name string) *queue {
	if l := f.link.Load(); l != nil && l.runner != nil {
		return l.runner.queues[name]
	}
	return nil
}

// nextTry returns when a job is tried again after its latest attempt has failed. It is zero if that is
// left to a policy which is nil.
func (f *follower) nextTry(row *rivertype.JobRow, args *jobArgs, policy river.ClientRetryPolicy) (next time.Time) {
	attempts := args.Attempts
	if row.Kind == noticeKind {
		attempts = cmp.Or(attempts, row.MaxAttempts)
	}
	attempt, backoff := row.Attempt-wastedAttempts(row), cmp.Or(f.optionsOf(row.Kind, args.Name), new(Options)).Backoff
	err := func() (err error) {
		defer fsmimpl.Rescue(&err)
		switch {
		case attempt >= attempts: // no handler is going to run, so nothing is gained by a long wait
			next = time.Now().Add(fsm.Backoff(10*time.Millisecond, time.Minute, attempt-attempts+1))
		case backoff != nil:
			next = time.Now().Add(max(backoff(attempt), 0))
		case policy != nil:
			next = policy.NextRetry(row)
		}
		return nil
	}()
	if err != nil {
		f.store.Report(f.store.Life, fmt.Errorf("riverwork: the backoff of job %d: %w", row.ID, err))
	}
	if next.IsZero() && policy != nil {
		return new(river.DefaultClientRetryPolicy).NextRetry(row)
	}
	return next
}

// optionsOf returns those of a job's handler, or nil.
func (f *follower) optionsOf(kind, name string) *Options {
	if n := f.noticeNamed(name); kind == noticeKind && n != nil {
		return &n.options
	}
	if state, err := f.def.ParseState(name); kind == workKind && err == nil && f.works[state] != nil {
		return &f.works[state].options
	}
	return nil
}

// A worker is River's for one kind.
type worker[A anyArgs] struct {
	river.WorkerDefaults[A]
	followers byTable
}

func (w *worker[A]) Work(ctx context.Context, job *river.Job[A]) error {
	return w.followers.work(ctx, job.JobRow, job.Args.plain())
}

func (*worker[A]) Timeout(job *river.Job[A]) time.Duration { return job.Args.plain().Timeout }

func (w *worker[A]) NextRetry(job *river.Job[A]) time.Time {
	args := job.Args.plain()
	if f := w.followers[args.Table]; f != nil {
		return f.nextTry(job.JobRow, args, nil)
	}
	return time.Time{}
}
