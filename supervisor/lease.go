package supervisor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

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

// renewed notes a move, begun at the given time, that restarted the clock.
func (l *lease) renewed(after generated.Task, began time.Time) {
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
	for {
		since, _ := r.lease.current()
		due := time.Until(since.Add(r.lease.term / 3))
		if due > 0 {
			select {
			case <-r.life.Done():
				return
			case <-time.After(due):
				continue // a report may have renewed it meanwhile
			}
		}
		err := r.renew(since.Add(r.lease.term))
		if latest, _ := r.lease.current(); err != nil && (latest.Equal(since) || !mayPass(err)) {
			r.abandonIfRunning(fmt.Errorf("renewing the lease: %w", err))
			return
		}
	}
}

var errMessageChanged = errors.New("the message has changed")

// renew tries until the deadline to make one heartbeat.
func (r *Run) renew(deadline time.Time) error {
	ctx, cancel := context.WithDeadline(r.life, deadline)
	defer cancel()
	return persist(ctx, func() error {
		began := time.Now()
		_, message := r.lease.current()
		after, err := r.fire(ctx, generated.TaskEventHeartbeat{Message: message}, func(m move) error {
			if m.Before.Data().Message != message {
				return errMessageChanged
			}
			return nil
		})
		if err == nil {
			r.lease.renewed(after.Machine, began)
		} else {
			r.lease.renewed(after.Machine, time.Time{}) // only its message
		}
		return err
	})
}
