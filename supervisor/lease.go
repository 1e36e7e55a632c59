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

// newLease is for a task that is entering in_send now.
func newLease(sent generated.Task) *lease {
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
	if err := r.lease.keep(r.life, r.fire); err != nil {
		r.abandonIfRunning(fmt.Errorf("renewing the lease: %w", err))
	}
}

// A firer is the store's FireIf for one task.
type firer func(context.Context, generated.TaskEvent, func(move) error) (entry, error)

// keep renews the lease until ctx ends, or else returns why it could not.
func (l *lease) keep(ctx context.Context, fire firer) error {
	for ctx.Err() == nil {
		since, _ := l.current()
		if due := time.Until(since.Add(l.term / 3)); due > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(due):
			}
			continue // a report may have renewed it meanwhile
		}
		err := l.renew(ctx, since.Add(l.term), fire)
		if latest, _ := l.current(); err != nil && ctx.Err() == nil && (latest.Equal(since) || !mayPass(err)) {
			return err
		}
	}
	return nil
}

var (
	errMessageChanged = errors.New("the message has changed")
	errNoReply        = errors.New("the store has not replied to a heartbeat")
)

// renew tries until the deadline to make one heartbeat.
func (l *lease) renew(ctx context.Context, deadline time.Time, fire firer) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return persist(ctx, func() error {
		// The store runs a move's hooks before it replies, and they may take
		// any time. While they run it replies to the next move at once, so a
		// heartbeat that was accepted but is not answered is followed by another.
		accepted, replied := make(chan struct{}), make(chan error, 1)
		go func() { replied <- l.beat(ctx, fire, sync.OnceFunc(func() { close(accepted) })) }()
		select {
		case err := <-replied:
			return err
		case <-ctx.Done():
			return errNoReply
		case <-accepted:
		}
		select {
		case err := <-replied:
			return err
		case <-ctx.Done():
		case <-time.After(time.Until(deadline) / 2):
		}
		return errNoReply
	})
}

// beat makes one heartbeat, and calls accepted just before its commit.
func (l *lease) beat(ctx context.Context, fire firer, accepted func()) error {
	began := time.Now()
	_, message := l.current()
	after, err := fire(ctx, generated.TaskEventHeartbeat{Message: message}, func(m move) error {
		if m.Before.Data().Message != message {
			return errMessageChanged
		}
		accepted()
		return nil
	})
	if err != nil {
		began = time.Time{} // so only its message is noted
	}
	l.renewed(after.Machine, began)
	return err
}
