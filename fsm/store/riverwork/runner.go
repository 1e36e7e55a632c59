package riverwork

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// A runner makes the first attempt at the jobs that this process adds, as soon as they are committed. It
// keeps their rows as River would, so River makes the later attempts.
type runner struct {
	// config is the client's, with its defaults.
	config *river.Config
	queues map[string]*queue
	// started is the context that Start was given.
	started context.Context
	// idle reaches the goroutines that have made an attempt and wait for another.
	idle chan func()

	mu sync.Mutex
	// work is the context of the client's jobs, and isOpen whether attempts may start.
	work   context.Context
	isOpen bool
	// attempts counts those that have been promised and have not ended. running has them by their jobs' IDs.
	attempts sync.WaitGroup
	running  map[int64]runningAttempt
}

type runningAttempt struct {
	began  time.Time
	cancel context.CancelCauseFunc
}

func newRunner(ctx context.Context, config *river.Config) *runner {
	r := &runner{config: config, queues: map[string]*queue{}, started: ctx, idle: make(chan func()), running: map[int64]runningAttempt{}}
	for name, q := range config.Queues {
		r.queues[name] = &queue{free: q.MaxWorkers, take: r.take}
	}
	return r
}

// promise counts attempts that are going to start, unless the client is stopping. It keeps that from
// ending until each has been run or dropped.
func (r *runner) promise(n int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isOpen {
		r.attempts.Add(n)
	}
	return r.isOpen
}

// spawn runs f on a goroutine that has been used before, if one is idle. To grow the stack of a new one
// takes a fifth of the processor time that a job costs.
func (r *runner) spawn(f func()) {
	select {
	case r.idle <- f:
		return
	default:
	}
	go func() {
		for {
			f()
			select {
			case f = <-r.idle:
			case <-time.After(time.Second):
				return
			case <-r.work.Done():
				return
			}
		}
	}()
}

// drop gives up an attempt that has been promised.
func (r *runner) drop(place *place) {
	place.release()
	r.attempts.Done()
}

// startAtCommit puts in an advance those of a transaction's jobs that there is a place for, and runs them after the
// commit. It returns the rest.
func (r *runner) startAtCommit(w *core.Writing, a *jobtable.Advance, jobs []*newJob) (rest []*newJob) {
	var chosen []*newJob
	var places []*place
	for _, job := range jobs {
		switch place := r.queues[job.queue].reserve(); {
		case place == nil:
			rest = append(rest, job)
		case r.promise(1):
			chosen, places = append(chosen, job), append(places, place)
			a.Started = append(a.Started, jobtable.NewJob{Kind: job.kind, Queue: job.queue, MaxAttempts: job.maxAttempts(), Args: job.encodedArgs()})
		default:
			place.release()
			rest = append(rest, job)
		}
	}
	w.AfterCommit(func(committed bool) {
		for i, job := range chosen {
			job.id = a.IDs[job.args.IdempotencyKey]
			switch {
			case job.id == 0:
				r.drop(places[i])
			case committed:
				r.spawn(func() { r.run(job, places[i]) })
			default: // it may have been committed all the same
				go r.giveBack(job, places[i])
			}
		}
	})
	return rest
}

// giveBack makes a job available again that has been marked as running, in place of the attempt that has been promised.
func (r *runner) giveBack(job *newJob, place *place) {
	defer r.attempts.Done()
	place.release()
	outcome := &jobtable.Outcome{ID: job.id, Key: job.args.IdempotencyKey, Attempt: 1}
	retryAt(outcome, time.Now())
	r.settle(job.follower, outcome)
}

// offer has jobs that have been committed started as workers come free, unless another client is first.
func (r *runner) offer(jobs []*newJob) {
	byQueue := map[*queue][]*newJob{}
	for _, job := range jobs {
		if q := r.queues[job.queue]; q != nil && job.id != 0 {
			job.entry = nil // it will be stale
			byQueue[q] = append(byQueue[q], job)
		}
	}
	for q, jobs := range byQueue {
		q.offer(jobs)
	}
}

// take starts jobs that were offered, and have their workers.
func (r *runner) take(q *queue, jobs []*newJob) bool {
	if !r.promise(len(jobs)) {
		for range jobs {
			q.worker().release()
		}
		return false
	}
	ids := make([]int64, len(jobs))
	for i, job := range jobs {
		ids[i] = job.id
	}
	// After a failure they are left to River, or to a rescue if the statement was committed.
	f := jobs[0].follower
	started, err := f.link.Load().table.Start(f.store.Life, r.config.ID, ids)
	for _, job := range jobs {
		if err == nil && slices.Contains(started, job.id) {
			r.spawn(func() { r.run(job, q.worker()) })
		} else {
			r.drop(q.worker())
		}
	}
	return err == nil && len(started) > 0
}

// run makes an attempt that has been promised.
func (r *runner) run(job *newJob, place *place) {
	now := time.Now()
	if !place.await(r.work, briefWait) {
		r.giveBack(job, place)
		r.offer([]*newJob{job})
		return
	}
	defer r.attempts.Done()
	a := &attempt{follower: job.follower, args: &job.args, release: place.release}
	if time.Since(now) < quickAttempt {
		a.entry = job.entry
	}
	a.row = &rivertype.JobRow{
		ID: job.id, Kind: job.kind, Queue: job.queue, EncodedArgs: job.encodedArgs(), Metadata: []byte("{}"), Priority: river.PriorityDefault,
		State: rivertype.JobStateRunning, Attempt: 1, MaxAttempts: job.maxAttempts(), AttemptedBy: []string{r.config.ID},
		CreatedAt: now, ScheduledAt: now, AttemptedAt: &now,
	}
	ctx, end := r.begin(a)
	err := fsmimpl.ErrGoexit
	defer func() {
		a.release()
		outcome := r.outcomeOf(ctx, a, err)
		end()
		if outcome != nil {
			r.settle(a.follower, outcome)
		}
	}()
	err = a.run(ctx)
}

// begin returns the context of an attempt, and the function that ends it.
func (r *runner) begin(a *attempt) (context.Context, func()) {
	a.leaves = map[string]any{}
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, cancel := context.WithCancelCause(r.work)
	r.running[a.row.ID] = runningAttempt{*a.row.AttemptedAt, cancel}
	stopTimer := func() {}
	if timeout := cmp.Or(a.args.Timeout, r.config.JobTimeout); timeout > 0 {
		ctx, stopTimer = context.WithTimeout(ctx, timeout)
	}
	return ownMetadata{ctx, r.started, a.leaves}, func() {
		stopTimer()
		cancel(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.running, a.row.ID)
	}
}

// ownMetadata is the context of another job, with a map of its own in place of the one that River keeps
// there for [river.MetadataSet].
type ownMetadata struct {
	context.Context
	// users has the values that are not River's.
	users    context.Context
	metadata map[string]any
}

func (c ownMetadata) Value(key any) any {
	value := c.Context.Value(key)
	if _, isMap := value.(map[string]any); isMap && c.users.Value(key) == nil {
		return c.metadata
	}
	return value
}

// outcomeOf returns what River would make of an attempt's error, or nil if the job's row has it all.
func (r *runner) outcomeOf(ctx context.Context, a *attempt, err error) *jobtable.Outcome {
	outcome := &jobtable.Outcome{ID: a.row.ID, Key: a.args.IdempotencyKey, Attempt: 1, Used: 1, State: rivertype.JobStateCompleted}
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, rivertype.ErrJobCancelledRemotely) {
		err = cause
	}
	snoozed, isSnooze := errors.AsType[*river.JobSnoozeError](err)
	if err != nil && !isSnooze {
		outcome.Error = &rivertype.AttemptError{At: *a.row.AttemptedAt, Attempt: 1, Error: err.Error()}
	}
	cancels := is[*river.JobCancelError](err) || outcome.Error != nil && r.handlerCancels(ctx, a, err)
	switch {
	case a.completed && len(a.leaves) == 0:
		return nil
	case a.completed || err == nil:
	case isSnooze:
		a.leave("snoozes", 1)
		outcome.Used = 0
		retryAt(outcome, time.Now().Add(snoozed.Duration))
	case cancels:
		outcome.State = rivertype.JobStateCancelled
	case a.row.MaxAttempts == 1:
		outcome.State = rivertype.JobStateDiscarded
	default:
		retryAt(outcome, a.nextTry(a.row, a.args, r.config.RetryPolicy))
	}
	if len(a.leaves) > 0 {
		outcome.Metadata, _ = json.Marshal(a.leaves) // the outcome matters more than a value that does not encode
	}
	return outcome
}

// handlerCancels shows an error to the client's ErrorHandler.
func (r *runner) handlerCancels(ctx context.Context, a *attempt, err error) (cancels bool) {
	if r.config.ErrorHandler != nil {
		_ = a.reportPanic(ctx, func() error {
			result := r.config.ErrorHandler.HandleError(ctx, a.row, err)
			cancels = result != nil && result.SetCancelled
			return nil
		})
	}
	return cancels
}

// settle records an outcome. It goes on trying until the client is made to stop, and then a rescue finds the job.
func (r *runner) settle(f *follower, outcome *jobtable.Outcome) {
	l := f.link.Load()
	for tries := 1; ; tries++ {
		alone, err := l.outcomes.Do(&batch.Call{Ctx: f.store.Life, Work: outcome})
		if alone {
			err = l.table.Settle(f.store.Life, []*jobtable.Outcome{outcome})
		}
		if err == nil || f.store.Life.Err() != nil {
			return
		}
		if tries == 1 {
			f.store.Report(r.work, fmt.Errorf("riverwork: recording how job %d ended: %w", outcome.ID, err))
		}
		select {
		case <-time.After(fsm.Backoff(100*time.Millisecond, upkeepInterval, tries)):
		case <-r.work.Done():
			return
		}
	}
}

// settleAll is the Run of the batcher of outcomes.
func (l *link) settleAll(ctx context.Context, _ bool, take func() []*batch.Call) error {
	var outcomes []*jobtable.Outcome
	for _, call := range take() {
		if !call.Queued() || call.Claim() {
			outcomes = append(outcomes, call.Work.(*jobtable.Outcome))
		}
	}
	return l.table.Settle(ctx, outcomes)
}
