package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl/operation"
	"github.com/fsmkit/fsmkit/generated"
)

// A lease is the executor's own account of the clock that the store keeps.
type lease struct {
	// term is zero for a task that holds no lease.
	term time.Duration

	mu    sync.Mutex
	since time.Time
	// A heartbeat carries a message, so a renewal must repeat the latest.
	message string
	version uint64
}

// newLease is for a task that is entering in_send now.
func newLease(sent machine) *lease {
	l := &lease{term: sent.Data().Lease}
	l.renewed(sent, time.Now())
	return l
}

// bound returns ctx, made to end one term from now.
func (l *lease) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.term == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, l.term)
}

// renewed notes a move, begun at the given time, that restarted the clock.
func (l *lease) renewed(after machine, began time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if after.Version() > l.version {
		l.version, l.message = after.Version(), after.Data().Message
	}
	if began.After(l.since) {
		l.since = began
	}
}

func (l *lease) current() (since time.Time, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.since, l.message
}

// keepLease renews the lease until the task ends. If the lease runs out even so,
// other replicas take the task for lost, so its handler must not go on.
func (r *Run) keepLease() {
	for l := r.lease; r.life.Err() == nil; {
		since, _ := l.current()
		if due := time.Until(since.Add(l.term / 3)); due > 0 {
			select {
			case <-r.life.Done():
			case <-time.After(due):
			}
			continue // a report may have renewed it meanwhile
		}
		err := r.renewLease(since.Add(l.term))
		if latest, _ := l.current(); err != nil && r.life.Err() == nil && (latest.Equal(since) || !mayPass(err)) {
			r.abandonIfRunning(fmt.Errorf("renewing the lease: %w", err))
			return
		}
	}
}

var errMessageChanged = errors.New("the message has changed")

// renewLease tries until the deadline to make one heartbeat. It does not wait for the
// move's hooks, which may take any time.
func (r *Run) renewLease(deadline time.Time) error {
	ctx, cancel := context.WithDeadline(r.life, deadline)
	defer cancel()
	ctx, hooks := operation.PostponeHooks(ctx)
	return persist(ctx, func() error {
		began := time.Now()
		_, message := r.lease.current()
		after, err := r.fire(ctx, generated.TaskEventHeartbeat{Message: message}, func(m move) error {
			if m.Before.Data().Message != message {
				return errMessageChanged
			}
			return nil
		})
		if hooks.Pending() {
			go hooks.Run()
		}
		if err != nil {
			began = time.Time{} // so only its message is noted
		}
		r.lease.renewed(after.Machine, began)
		return err
	})
}
