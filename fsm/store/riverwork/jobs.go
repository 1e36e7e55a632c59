package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/addon"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// maxAttempts is well within River's column of 16 bits.
const maxAttempts = 10_000

// Options configures the jobs of one handler. The zero value is valid. A job keeps
// the options that it was added with.
type Options struct {
	// Attempts is how often the handler is tried, up to 10,000. The default is River's
	// 25, which its backoff spreads over about three weeks.
	Attempts int
	// Timeout ends the context of an attempt. The default is the client's JobTimeout.
	Timeout time.Duration
	// Queue is the River queue. The default is [river.QueueDefault].
	Queue string
}

// Jobs holds the notices and the work of one store. Declare them all from one
// goroutine, before [Start] or [Jobs.Attach], which return any mistake in them.
// Every process that moves the store's machines must declare the same ones.
type Jobs[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	store *sqlstore.Store[M, S, E]
	link  *addon.Link
	sql   addon.SQL[M, S, E]
	// names holds each state's name and former names.
	names map[S][]string

	works    []work[M, S, E]
	notices  []notice[M, S, E]
	queues   []string
	mistakes []error

	// client is set by Attach.
	client atomic.Pointer[river.Client[*sql.Tx]]
}

// AnyJobs is the [*Jobs] of any machine.
type AnyJobs interface {
	// Attach is [Jobs.Attach].
	Attach(client *river.Client[*sql.Tx]) error

	setup() setup
}

// A setup is a [Jobs] without its types.
type setup struct {
	db     *sql.DB
	sqlite bool
	table  string
	queues []string
	start  func()
	work   func(context.Context, *river.Job[workArgs]) error
	notice func(context.Context, *river.Job[noticeArgs]) error
}

// New returns the jobs of s, which must have been opened with
// [sqlstore.Options.Paused] and not yet used.
func New[M fsm.Machine[S], S fsm.State, E fsm.Event](s *sqlstore.Store[M, S, E]) *Jobs[M, S, E] {
	j := &Jobs[M, S, E]{store: s, link: addon.LinkOf(s)}
	j.sql = j.link.SQL.(addon.SQL[M, S, E])
	j.names = addon.States(j.sql.Definition)
	return j
}

func (j *Jobs[M, S, E]) setup() setup {
	return setup{
		db: j.sql.DB, sqlite: j.sql.SQLite, table: j.sql.Table, queues: j.queues,
		start: j.store.Start, work: j.runWork, notice: j.runNotice,
	}
}

// declare checks what every handler has, and fills in the defaults of its options.
func (j *Jobs[M, S, E]) declare(what string, options Options, hasFunctions, isRepeated bool) Options {
	if j.client.Load() != nil {
		panic("riverwork: " + what + " is declared after Start or Attach")
	}
	switch {
	case !hasFunctions:
		j.mistake("%s has a nil function", what)
	case isRepeated:
		j.mistake("%s is declared twice", what)
	case options.Attempts < 0 || options.Attempts > maxAttempts:
		j.mistake("%s has %d attempts, and the range is 1 to %d", what, options.Attempts, maxAttempts)
	case options.Timeout < 0:
		j.mistake("%s has a negative timeout (%v)", what, options.Timeout)
	}
	options.Attempts, options.Queue = cmp.Or(options.Attempts, river.MaxAttemptsDefault), cmp.Or(options.Queue, river.QueueDefault)
	j.queues = append(j.queues, options.Queue)
	return options
}

func (j *Jobs[M, S, E]) checkState(state S) {
	if j.names[state] == nil {
		j.mistake("%v is not a state of the %s", state, j.sql.Definition.Name())
	}
}

func (j *Jobs[M, S, E]) mistake(format string, args ...any) {
	j.mistakes = append(j.mistakes, invalid(format, args...))
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("riverwork: %s (%w)", fmt.Sprintf(format, args...), fsm.ErrInvalid)
}

// Attach makes the store add its jobs through client, which must be on the same
// database. It fails if the store has been started or used. Start the store afterwards.
//
// client need not work any queue: the jobs run wherever [AddWorkers] has been
// called, also on a client with another driver, such as riverpgxv5.
func (j *Jobs[M, S, E]) Attach(client *river.Client[*sql.Tx]) error {
	switch {
	case len(j.mistakes) > 0:
		return errors.Join(j.mistakes...)
	case client == nil:
		return invalid("the client is nil")
	case j.client.Load() != nil:
		return invalid("the jobs of table %s are attached already", j.sql.Table)
	}
	j.client.Store(client)
	err := j.store.BeforeCommit(func(ctx context.Context, tx *sql.Tx, key store.Key, move fsm.Move[M, S, E]) error {
		return j.insert(ctx, tx, key, move, false)
	})
	if err == nil {
		err = j.store.BeforeCreate(func(ctx context.Context, tx *sql.Tx, key store.Key, m M) error {
			return j.insert(ctx, tx, key, j.creation(m), true)
		})
	}
	return err
}

// creation returns a creation as a move without an event, into every state that m is in.
func (j *Jobs[M, S, E]) creation(m M) fsm.Move[M, S, E] {
	move := fsm.Move[M, S, E]{After: m}
	for state := range j.names {
		if m.In(state) {
			move.Entered = append(move.Entered, state)
		}
	}
	return move
}

// insert adds the jobs of one move or creation.
func (j *Jobs[M, S, E]) insert(ctx context.Context, tx *sql.Tx, key store.Key, move fsm.Move[M, S, E], created bool) error {
	jobs, err := j.noticesOf(ctx, key, move, created)
	if jobs = append(jobs, j.workOf(ctx, key, move)...); err == nil && len(jobs) > 0 {
		if j.sql.SQLite {
			// To interrupt SQLite would roll back the whole transaction, which may be the user's.
			ctx = context.WithoutCancel(ctx)
		}
		_, err = j.client.Load().InsertManyTx(ctx, tx, jobs)
	}
	if err != nil {
		return fmt.Errorf("riverwork: adding the jobs of %v: %w", key, err)
	}
	return nil
}
