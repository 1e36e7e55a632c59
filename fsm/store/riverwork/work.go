package riverwork

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
)

// spareAttempts is how many more attempts River allows than the handler gets. River
// discards a job whose process dies in its last attempt, and no failure event would follow.
const spareAttempts = 10

// A Visit is one stay of a machine in a state, as an attempt at its work sees it.
type Visit[M any] struct {
	Key store.Key
	// Machine is the stored value as the attempt begins.
	Machine M
	// Version is the machine's version when the visit began.
	Version uint64
	// IdempotencyKey is the same on every attempt, and no other job has it: the next
	// visit has another.
	IdempotencyKey string
	// Attempt counts from 1.
	Attempt int
}

type work[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	state   S
	do      func(context.Context, Visit[M]) (E, error)
	failed  func(Visit[M], error) E
	options Options
}

// Work declares the work of a state, for each visit to it by a move or a creation. No
// attempt starts once that visit has ended, so a state that a move only passes through
// gets none.
//
// The event that do returns is fired once, in the transaction that completes the job,
// also if the visit has ended meanwhile. If the machine refuses it, the store's OnError
// gets a [RefusedError]. A nil event only completes the job.
//
// do may run more than once. If it fails or panics it is tried again, unless its error
// is a [river.JobCancel]. After the last attempt, also one whose process died, the
// event that failed returns is fired in the same way.
func (j *Jobs[M, S, E]) Work(state S, do func(context.Context, Visit[M]) (E, error), failed func(Visit[M], error) E, options Options) {
	j.checkState(state)
	options = j.declare("the work of "+state.String(), options, do != nil && failed != nil, j.workIn([]S{state}) != nil)
	j.works = append(j.works, work[M, S, E]{state: state, do: do, failed: failed, options: options})
}

// workIn returns the work of one of states, or nil.
func (j *Jobs[M, S, E]) workIn(states []S) *work[M, S, E] {
	if i := slices.IndexFunc(j.works, func(w work[M, S, E]) bool { return slices.Contains(states, w.state) }); i >= 0 {
		return &j.works[i]
	}
	return nil
}

// workOf returns the jobs for the visits that a move begins and does not end.
func (j *Jobs[M, S, E]) workOf(ctx context.Context, key store.Key, move fsm.Move[M, S, E]) (jobs []river.InsertManyParams) {
	change := addon.ChangeOf(ctx)
	for _, w := range j.works {
		switch {
		case !move.After.In(w.state):
		case !slices.Contains(move.Entered, w.state):
			change.KeepHistory = true // unbrokenSince needs it
		default:
			jobs = append(jobs, river.InsertManyParams{
				Args:       workArgs{header: j.newHeader(ctx, key, w.state.String(), w.options), Seq: change.Seq, Version: move.After.Version(), Attempts: w.options.Attempts},
				InsertOpts: &river.InsertOpts{Queue: w.options.Queue, MaxAttempts: w.options.Attempts + spareAttempts},
			})
		}
	}
	return jobs
}

// A workAttempt is an attempt at a state's work.
type workAttempt[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	attempt
	jobs  *Jobs[M, S, E]
	job   *river.Job[workArgs]
	entry addon.Entry
}

func (j *Jobs[M, S, E]) runWork(ctx context.Context, job *river.Job[workArgs]) error {
	a := &workAttempt[M, S, E]{
		attempt: attempt{row: job.JobRow, header: &job.Args.header, kind: "work", link: j.link, onError: j.sql.Report},
		jobs:    j, job: job, entry: addon.Entry{Namespace: job.Args.Namespace, ID: job.Args.ID, Seq: job.Args.Seq},
	}
	return a.run(ctx, a.work)
}

func (a *workAttempt[M, S, E]) work(ctx context.Context) error {
	var earlier workMetadata
	if err := json.Unmarshal(a.job.Metadata, &earlier); err != nil {
		return putOff(err)
	}
	switch result, err := a.jobs.loadEvent(earlier.Result); {
	case err != nil:
		return putOff(err)
	case earlier.Result.Event != "":
		return a.finish(ctx, result)
	}

	args := &a.job.Args
	w, m, err := a.find(ctx)
	if err != nil {
		return err
	}
	visit := Visit[M]{Key: args.key(), Machine: m, Version: args.Version, IdempotencyKey: args.IdempotencyKey, Attempt: min(a.job.Attempt, args.Attempts)}
	if a.isSpare() {
		return a.fail(ctx, w.failed, visit, errUnfinished)
	}
	var result E
	switch gaveUp, err := a.call(ctx, args.Attempts, func() (err error) {
		result, err = w.do(ctx, visit)
		return err
	}); {
	case gaveUp:
		return a.fail(ctx, w.failed, visit, err)
	case err != nil || fsm.Event(result) == nil:
		return err
	default:
		return a.finish(ctx, result)
	}
}

var errUnfinished = errors.New("riverwork: the last attempt did not finish, and what it did is not known")

// isSpare reports whether the handler has had all of its attempts.
func (a *workAttempt[M, S, E]) isSpare() bool { return a.job.Attempt > a.job.Args.Attempts }

// fail fires the failure event. It returns cause for River's ErrorHandler, which does not
// undo the job's completion.
func (a *workAttempt[M, S, E]) fail(ctx context.Context, failed func(Visit[M], error) E, visit Visit[M], cause error) error {
	var event E
	if err := a.reportPanic(ctx, func() error { event = failed(visit, cause); return nil }); err != nil {
		return err // to put the job off would give the handler its last attempt again
	}
	if fsm.Event(event) == nil {
		return river.JobCancel(cause)
	}
	if err := a.finish(ctx, event); err != nil {
		return err
	}
	return cause
}
