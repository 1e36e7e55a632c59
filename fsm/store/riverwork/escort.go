package riverwork

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// An escort ties a runner to the life of a River client, which knows nothing of its attempts. It is one job, in
// a queue that only this client works, and it runs for as long as any of them does. So the client's Stop waits
// for those attempts, and its StopAndCancel ends their contexts.
type escort struct {
	river.WorkerDefaults[escortArgs]
	runner *runner
	table  func() *jobtable.Table
	queue  string
	// stopping ends when the client begins to stop, and arrived is closed once the escort is running.
	stopping context.Context
	arrived  chan struct{}
	// start is the context to start the client with. release follows the client's end.
	start   context.Context
	release context.CancelFunc
}

type escortArgs struct{}

func (escortArgs) Kind() string { return "fsmkit.escort" }

const (
	// cancelPoll is how often the runner looks for attempts that someone has asked River to cancel.
	cancelPoll = time.Second
	// escortWait is how long Start waits for its escort. Until that runs, River makes every attempt.
	escortWait = 5 * time.Second
)

// newEscort adds an escort's worker and queue to config.
func newEscort(ctx context.Context, config *river.Config, r *runner, table func() *jobtable.Table) *escort {
	e := &escort{runner: r, table: table, queue: "fsmkit-escort-" + strings.ToLower(rand.Text()), arrived: make(chan struct{})}
	river.AddWorker(config.Workers, e) // AddWorkers has refused a bundle that has been used before
	ctx, e.release = context.WithCancel(ctx)
	stopping, stop := context.WithCancel(ctx)
	e.stopping, e.start = stopping, startContext{ctx, stop}
	config.Queues[e.queue] = river.QueueConfig{MaxWorkers: 1}
	return e
}

// startClient starts a client with the escort in it.
func (e *escort) startClient(client *river.Client[*sql.Tx]) error {
	if _, err := client.Insert(e.stopping, escortArgs{}, &river.InsertOpts{Queue: e.queue, MaxAttempts: 1}); err != nil {
		return err
	}
	if err := client.Start(e.start); err != nil {
		return err
	}
	select {
	case <-e.arrived:
	case <-e.stopping.Done():
	case <-time.After(escortWait):
	}
	return nil
}

// A startContext hears that a client begins to stop, which River tells nobody. River derives a context from
// it that it cancels then, and package context calls the function that AfterFunc has returned.
type startContext struct {
	context.Context
	stop context.CancelFunc
}

// Value hides the value by which package context would pass over AfterFunc.
func (c startContext) Value(key any) any { return context.WithoutCancel(c.Context).Value(key) }

// AfterFunc is as in package context.
func (c startContext) AfterFunc(f func()) func() bool {
	release := context.AfterFunc(c.Context, f)
	return func() bool {
		defer c.stop()
		return release()
	}
}

func (*escort) Timeout(*river.Job[escortArgs]) time.Duration { return -1 }

// Work lets the runner start attempts until the client begins to stop, and then waits for them.
func (e *escort) Work(ctx context.Context, job *river.Job[escortArgs]) error {
	r := e.runner
	_ = e.table().Delete(ctx, job.ID) // nobody need see it, and what is left is tidied up later
	r.mu.Lock()
	again := r.work != nil
	if !again {
		r.work, r.isOpen = ctx, true
	}
	r.mu.Unlock()
	if again {
		return nil
	}
	close(e.arrived)
	defer e.watchForCancels(ctx)()
	select {
	case <-e.stopping.Done():
	case <-ctx.Done():
	}
	r.mu.Lock()
	r.isOpen = false
	r.mu.Unlock()
	r.attempts.Wait()
	return nil
}

// watchForCancels ends the contexts of the attempts whose jobs are cancelled, until stop is called.
func (e *escort) watchForCancels(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-time.After(cancelPoll):
				e.passOnCancels(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}

// passOnCancels reports no failure, since the result of a cancelled job is refused in any case.
func (e *escort) passOnCancels(ctx context.Context) {
	var ids []int64
	cancels := map[int64]context.CancelCauseFunc{}
	e.runner.mu.Lock()
	for id, attempt := range e.runner.running {
		if time.Since(attempt.began) >= cancelPoll/10 {
			ids, cancels[id] = append(ids, id), attempt.cancel
		}
	}
	e.runner.mu.Unlock()
	for row, err := range e.table().Jobs(ctx, ids...) {
		var metadata struct {
			CancelledAt string `json:"cancel_attempted_at"`
		}
		if err == nil && json.Unmarshal(row.Metadata, &metadata) == nil && metadata.CancelledAt != "" {
			cancels[row.ID](rivertype.ErrJobCancelledRemotely)
		}
	}
}
