package pgxstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// pingAfter is how long the listener hears nothing before it checks its connection.
	pingAfter = 15 * time.Second
	// The pause before it connects again doubles from the first of these to the second.
	minRetry, maxRetry = 100 * time.Millisecond, 10 * time.Second
)

// A listener passes notifications on to the stores of a pool. It starts with the first of them.
type listener struct {
	pool *pgxpool.Pool
	work sync.WaitGroup

	mu      sync.Mutex
	members []*member
	cancel  context.CancelFunc
}

func (l *listener) add(m *member) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.members = append(l.members, m)
	if l.cancel == nil {
		ctx, cancel := context.WithCancel(context.Background())
		l.cancel = cancel
		l.work.Go(func() { l.run(ctx) })
	}
}

func (l *listener) remove(m *member) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.members = slices.DeleteFunc(l.members, func(other *member) bool { return other == m })
}

func (l *listener) forEach(f func(*member)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range l.members {
		f(m)
	}
}

// stop comes after the last add.
func (l *listener) stop() {
	if l.cancel != nil {
		l.cancel()
		l.work.Wait()
	}
}

func (l *listener) run(ctx context.Context) {
	for pause := minRetry; ctx.Err() == nil; pause = min(2*pause, maxRetry) {
		conn, err := l.listen(ctx)
		if err == nil {
			pause = minRetry
			l.forEach((*member).tell) // they may have missed something
			l.receive(ctx, conn)
		} else if ctx.Err() == nil && !isStandby(err) {
			l.forEach(func(m *member) { m.failures.Note(fmt.Errorf("listening, so it only polls for now: %w", err)) })
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// isStandby reports whether the error of a LISTEN is read_only_sql_transaction.
func isStandby(err error) bool {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return refused && refusal.Code == "25006"
}

// listen returns a connection that the pool has made, and no longer has.
func (l *listener) listen(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	pooled, err := l.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := pooled.Exec(ctx, "LISTEN "+channel); err != nil {
		pooled.Release()
		return nil, err
	}
	return pooled.Hijack(), nil
}

// receive closes conn once that has failed, or ctx has ended.
func (l *listener) receive(ctx context.Context, conn *pgx.Conn) {
	var err error
	for err == nil {
		err = within(ctx, pingAfter, func(ctx context.Context) error {
			notification, err := conn.WaitForNotification(ctx)
			if notification != nil { // there is none if the pool has a handler of its own for them
				l.pass(notification.Payload)
			}
			return err
		})
		if pgconn.Timeout(err) {
			err = within(ctx, answerWithin, conn.Ping)
		}
	}
	_ = within(context.Background(), time.Second, conn.Close) // it is closed whatever the error
}

func (l *listener) pass(payload string) {
	sender, table, _ := strings.Cut(payload, " ")
	l.forEach(func(m *member) {
		if m.table == table && m.id != sender {
			m.tell()
		}
	})
}

func within(ctx context.Context, limit time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return f(ctx)
}
