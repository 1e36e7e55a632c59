package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
)

// supervise sees a task through to its end, which does not wait for a handler
// that never answers.
func (r *Run) supervise(handler Handler) {
	defer r.core.runs.Leave()
	r.superviseAttempt()
	if r.final.Machine.In(generated.TaskStateRunnable) {
		r.runAgain(handler)
	}
}

func (r *Run) superviseAttempt() {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	if r.lease.term > 0 {
		helpers.Go(r.keepLease)
	}
	helpers.Add(1)
	stop := context.AfterFunc(r.core.draining, func() {
		defer helpers.Done()
		r.shutDown()
	})
	r.watch()
	<-r.life.Done()
	if stop() {
		helpers.Done()
	}
}

// watch follows what others do to the task: callers on any replica, and clocks.
func (r *Run) watch() {
	isOver := func(t machine) bool { return t.IsFinal() || !r.owns(t) }
	_, err := r.await(r.life, func(t machine) bool { return t.In(generated.TaskStateCancelling) || isOver(t) })
	if err == nil && r.life.Err() == nil {
		_, err = r.await(r.life, isOver)
	}
	if err != nil {
		r.abandonIfRunning(err)
	}
}

// shutDown ends the task within the grace period, or gives it up.
func (r *Run) shutDown() {
	grace, cancel := context.WithTimeout(r.life, r.core.options.Grace)
	defer cancel()
	err := r.stop(grace)
	if err == nil {
		<-grace.Done()
		// The store may be closed before its own clock gets to this.
		last, cancel := context.WithTimeout(r.life, r.core.options.Grace)
		defer cancel()
		_, err = r.insistIf(last, generated.TaskEventAcknowledge{}, nil)
	}
	if err != nil {
		r.abandon(err)
	}
}

// stop tries to fire stopEvent until ctx ends. The handler need not wait for a
// store that fails: it is interrupted meanwhile.
func (r *Run) stop(ctx context.Context) error {
	event := r.stopEvent()
	why := cancelledFault()
	if fail, ok := event.(generated.TaskEventFail); ok {
		why = faultOf(fail.Fault)
	}
	return persist(ctx, func() error {
		_, err := r.fire(ctx, event, nil)
		if mayPass(err) {
			r.stopping.Store(true)
			r.interrupt(&stopError{why, context.Canceled})
		}
		return err
	})
}

// stopEvent is a cancel, if the task takes one. Only a shutdown stops any other.
func (r *Run) stopEvent() generated.TaskEvent {
	if r.sent.Machine.Data().Cancellable {
		return generated.TaskEventCancel{}
	}
	return r.core.failure(generated.FaultKindLost, errors.New("its supervisor shut down"))
}

// fire moves the task, and acts on the state that it is found in.
func (r *Run) fire(ctx context.Context, event generated.TaskEvent, check func(move) error) (entry, error) {
	after, err := r.core.store.FireIf(ctx, r.sent.Key, event, func(m move) error {
		switch {
		case !r.owns(m.Before):
			return errSuperseded
		case check != nil:
			return check(m)
		default:
			return nil
		}
	})
	r.learn(after, err)
	return after, err
}

// await waits for cond, through any failure of the store that may pass.
func (r *Run) await(ctx context.Context, cond func(machine) bool) (found entry, err error) {
	err = persist(ctx, func() error {
		found, err = r.core.store.Wait(ctx, r.sent.Key, cond)
		return err
	})
	r.learn(found, err)
	return found, err
}

// persist repeats attempt until its error is one that will not pass, or ctx ends.
func persist(ctx context.Context, attempt func() error) error {
	for tries := 1; ; tries++ {
		err := attempt()
		if !mayPass(err) || ctx.Err() != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(fsm.Backoff(10*time.Millisecond, time.Second, tries)):
		}
	}
}

// learn acts on a reply of the store's: it interrupts the handler of a task that
// is cancelling, finished, gone or in another attempt.
func (r *Run) learn(e entry, err error) {
	if errors.Is(err, store.ErrNotFound) {
		r.abandonIfRunning(err)
	}
	switch state := e.Machine.State(); {
	case state == 0:
	case state == generated.TaskStateFaulted:
		r.end(faultOf(e.Machine.Data().Fault), e, nil)
	case state == generated.TaskStateCompleted:
		r.end(ErrFinished, e, nil)
	case !r.owns(e.Machine):
		r.end(errSuperseded, e, nil)
	case state == generated.TaskStateCancelling:
		r.interrupt(&stopError{cancelledFault(), context.Canceled})
	}
}

// abandon gives up a task that the store will not let this process finish. Its
// lease then runs out, so any replica faults it as lost.
func (r *Run) abandon(cause error) {
	err := r.core.explain(context.Background(), cause)
	lost := &Fault{Kind: generated.FaultKindLost, Message: "its supervisor can no longer reach it in the store"}
	// A task that is gone has finished, so there is nothing to mend.
	if r.end(lost, entry{}, err) && !errors.Is(err, ErrNotFound) {
		r.report(fmt.Errorf("giving up: %w", err))
	}
}

// abandonIfRunning leaves it to a handler that has returned, whose result may
// have been taken and evicted already. If not, its delivery meets the same error.
func (r *Run) abandonIfRunning(cause error) {
	if !r.returned.Load() {
		r.abandon(cause)
	}
}

// end records an outcome and stops everything else, if it is the first.
func (r *Run) end(why error, final entry, abandoned error) (first bool) {
	r.ending.Do(func() {
		first, r.final, r.abandoned = true, final, abandoned
		r.ended.Store(true)
		r.interrupt(&stopError{why, context.Canceled})
		r.endLife()
	})
	return first
}

func (r *Run) report(err error) {
	r.core.options.OnError(context.WithoutCancel(r.life), fmt.Errorf("task %v: %w", r.sent.Key, err))
}

// A stopError reads as why a handler should stop, and also matches a
// context's error, so that returning it acknowledges a cancel.
type stopError struct{ why, also error }

func (e *stopError) Error() string   { return e.why.Error() }
func (e *stopError) Unwrap() []error { return []error{e.why, e.also} }
