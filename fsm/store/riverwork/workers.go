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
	tables := byTable{}
	for _, j := range jobs {
		s := j.setup()
		if _, taken := tables[s.table]; taken {
			return invalid("there are two Jobs for table %s", s.table)
		}
		tables[s.table] = s
	}
	return errors.Join(river.AddWorkerSafely(workers, &workWorker{tables: tables}), river.AddWorkerSafely(workers, &noticeWorker{tables: tables}))
}

type byTable map[string]setup

// notOurs leaves a job to a process that has its store.
func notOurs(ctx context.Context, row *rivertype.JobRow, table string) error {
	slog.WarnContext(ctx, "riverwork: a job is put off, since this process has no Jobs for its table", "job", row.ID, "table", table)
	return snooze(row)
}

type workWorker struct {
	river.WorkerDefaults[workArgs]
	tables byTable
}

func (w *workWorker) Work(ctx context.Context, job *river.Job[workArgs]) error {
	if s, ok := w.tables[job.Args.Table]; ok {
		return s.work(ctx, job)
	}
	return notOurs(ctx, job.JobRow, job.Args.Table)
}

func (*workWorker) Timeout(job *river.Job[workArgs]) time.Duration { return job.Args.Timeout }

// NextRetry keeps the failure event from waiting out a backoff, which may be days by then.
func (*workWorker) NextRetry(job *river.Job[workArgs]) time.Time {
	if job.Attempt >= job.Args.Attempts {
		return time.Now().Add(time.Second)
	}
	return time.Time{}
}

type noticeWorker struct {
	river.WorkerDefaults[noticeArgs]
	tables byTable
}

func (w *noticeWorker) Work(ctx context.Context, job *river.Job[noticeArgs]) error {
	if s, ok := w.tables[job.Args.Table]; ok {
		return s.notice(ctx, job)
	}
	return notOurs(ctx, job.JobRow, job.Args.Table)
}

func (*noticeWorker) Timeout(job *river.Job[noticeArgs]) time.Duration { return job.Args.Timeout }
