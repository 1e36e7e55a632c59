package riverwork

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// AddWorkers adds the workers that run jobs, whose kinds are "fsmkit.work" and
// "fsmkit.notice". Call it once, with the jobs of all the stores, before
// [river.NewClient]. Then call [Jobs.Attach] for each.
func AddWorkers(workers *river.Workers, jobs ...AnyJobs) error {
	followers := byTable{}
	for _, j := range jobs {
		f := j.follower()
		if followers[f.tables.Table] != nil {
			return invalid("there are two Jobs for table %s", f.tables.Table)
		}
		followers[f.tables.Table] = f
	}
	return errors.Join(
		river.AddWorkerSafely(workers, &worker[workArgs]{followers: followers}),
		river.AddWorkerSafely(workers, &worker[noticeArgs]{followers: followers}),
	)
}

type byTable map[string]*follower

// work makes an attempt that River has started.
func (followers byTable) work(ctx context.Context, row *rivertype.JobRow, args *jobArgs) error {
	f := followers[args.Table]
	if f == nil {
		slog.WarnContext(ctx, "riverwork: a job is put off, since this process has no Jobs for its table", "job", row.ID, "table", args.Table)
		return snooze(row)
	}
	a := &attempt{follower: f, row: row, args: args}
	err := a.run(ctx)
	for key, value := range a.leaves {
		_ = river.MetadataSet(ctx, key, value) // it fails only outside a worker
	}
	return err
}

// anyArgs is the arguments of one of the kinds.
type anyArgs interface {
	river.JobArgs
	plain() *jobArgs
}

func (a jobArgs) plain() *jobArgs { return &a }

// A worker is River's for one kind.
type worker[A anyArgs] struct {
	river.WorkerDefaults[A]
	followers byTable
}

func (w *worker[A]) Work(ctx context.Context, job *river.Job[A]) error {
	return w.followers.work(ctx, job.JobRow, job.Args.plain())
}

func (*worker[A]) Timeout(job *river.Job[A]) time.Duration { return job.Args.plain().Timeout }

// NextRetry keeps the failure event from waiting out a backoff, which may be days by then.
func (*worker[A]) NextRetry(job *river.Job[A]) time.Time {
	if job.Kind == workKind && job.Attempt >= job.Args.plain().Attempts {
		return time.Now().Add(time.Second)
	}
	return time.Time{}
}
