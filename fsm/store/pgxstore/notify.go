package pgxstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sweep"
)

const (
	// channel carries the notifications of all stores. Each is the sender, a space, and the name of its table.
	channel = "fsmkit"
	// pace is the least time between the notifications that a store sends, and between those that it acts on.
	pace = 10 * time.Millisecond
	// answerWithin is how long the server may take over a statement of this package's.
	answerWithin = 5 * time.Second
)

// A member is a store as it sends and gets notifications. Those only hurry it, since it also polls.
type member struct {
	store *core.Store
	// id tells its own notifications from those of other stores on the same table.
	id, table string
	// committed is closed once it has something to tell, and news has a value once it has been told something.
	committed <-chan struct{}
	news      chan struct{}
	failures  sweep.FailureLog

	closed chan struct{}
	work   sync.WaitGroup
}

func newMember(c *core.Store, table string) *member {
	m := &member{store: c, id: rand.Text(), table: table, committed: c.Committed(), news: make(chan struct{}, 1), closed: make(chan struct{})}
	// The handler may close the store, which waits for the goroutines that fail.
	m.failures.Report = func(err error) { go c.Report(c.Life, fmt.Errorf("pgxstore: table %s: %w", table, err)) }
	return m
}

// notifyOthers sends one notification for any number of commits, and after them. A NOTIFY inside a
// transaction holds a lock of the whole server while that commits, so commits would go one at a time.
func (m *member) notifyOthers(pool *pgxpool.Pool) {
	for m.awaitCommit() {
		m.committed = m.store.Committed()
		ctx, cancel := context.WithTimeout(context.Background(), answerWithin)
		_, err := pool.Exec(ctx, `SELECT pg_notify($1, $2)`, channel, m.id+" "+m.table)
		cancel()
		if err != nil && m.store.Life.Err() == nil {
			m.failures.Note(fmt.Errorf("notifying other processes, which will find out by polling: %w", err))
		}
		m.rest()
	}
}

// awaitCommit returns false once the store is closed and has nothing left to tell.
func (m *member) awaitCommit() bool {
	select {
	case <-m.committed:
	case <-m.closed:
	}
	select {
	case <-m.committed:
		return true
	default:
		return false
	}
}

// tell never blocks.
func (m *member) tell() {
	select {
	case m.news <- struct{}{}:
	default:
	}
}

func (m *member) nudgeStore() {
	for {
		select {
		case <-m.news:
			m.store.Nudge()
			m.rest()
		case <-m.closed:
			return
		}
	}
}

func (m *member) rest() {
	select {
	case <-time.After(pace):
	case <-m.closed:
	}
}
