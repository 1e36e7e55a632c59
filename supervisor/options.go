package supervisor

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor/internal/lifecycle"
)

// Forever is a retention or a time to live that never ends.
const Forever = store.Forever

// A Store holds tasks. Make one for [generated.TaskMachine].
type Store = store.Store[generated.Task, generated.TaskState, generated.TaskEvent]

type (
	machine = lifecycle.Task
	entry   = lifecycle.Entry
	move    = lifecycle.Move
)

// Options configures a [Supervisor]. A zero field stands for its default. A
// negative one makes every call fail with [ErrInvalid].
type Options struct {
	// Store holds the tasks, by default in memory. Supervisors that share one
	// are replicas. Close it after the supervisor. The capacity and retention
	// below take the place of the store's own. Unless its policy sets MaxHistory,
	// that is 1,000 for a task. [NewFor] takes its store as an argument.
	Store Store

	// Admit, if set, is asked about each task while it is in_send. If it
	// returns an error the task is faulted as denied, and the handler never
	// runs. Its context is the one that the handler would get.
	Admit func(ctx context.Context, task Task) error

	// Capacity is the most tasks, live or finished, in the store: 10,000 by
	// default. The task that finished longest ago makes way for a new one.
	Capacity int
	// NamespaceCapacity is the most in one namespace. By default there is no
	// limit but Capacity and the store's own.
	NamespaceCapacity int
	// NoEvict sets [Request.NoEvict] for every task.
	NoEvict bool

	// MaxPayload is the most bytes in a payload, in the questions of one Ask,
	// in its state string, and in all the answers to it: 1 MiB by default.
	MaxPayload int
	// MaxResult is the most bytes in a result or a fault's detail: 1 MiB by
	// default.
	MaxResult int
	// MaxBytes limits the total size of the payloads, questions, answers, results and
	// details that this supervisor has in the store. Finished tasks are evicted to make
	// room, as for Capacity. If that is not enough, a call fails with [ErrFull], and a
	// result faults its task. The payloads of running tasks, which are not in the store,
	// have a separate limit of the same size.
	//
	// In memory the default is 256 MiB, or four times MaxPayload or MaxResult if
	// that is more. On any other store there is no limit by default.
	MaxBytes int

	// Retention, TTL and PollInterval are the defaults for a [Request]. Their
	// own are five minutes, [Forever] and one second. PollInterval is only
	// passed on to callers: how soon a replica sees another's changes is set
	// by the option of that name in sqlstore.
	Retention, TTL, PollInterval time.Duration

	// Grace is how long a handler has to give way to a cancel before its task
	// ends without it: ten seconds by default.
	Grace time.Duration
	// Lease is how long after its process dies a running task is faulted as
	// lost: 30 seconds by default. It is renewed three times in that span. With
	// no Store there are no leases, since the tasks die with the process.
	Lease time.Duration

	// OnError receives the errors that have no caller: a handler's panic, as an
	// fsm.PanicError, and a failure of the store while a task runs, whose text
	// is kept from the handler and the task. The default logs them with log/slog.
	OnError func(context.Context, error)
}

// storage is where a supervisor's tasks are.
type storage int

const (
	// ownMemory is a store that the supervisor has made, and that nothing else can reach.
	ownMemory storage = iota
	givenMemory
	elsewhere
)

func (o Options) check() error {
	return cmp.Or(
		notNegative("Options.Capacity", o.Capacity),
		notNegative("Options.NamespaceCapacity", o.NamespaceCapacity),
		notNegative("Options.MaxPayload", o.MaxPayload),
		notNegative("Options.MaxResult", o.MaxResult),
		notNegative("Options.MaxBytes", o.MaxBytes),
		notNegative("Options.Retention", o.Retention),
		notNegative("Options.TTL", o.TTL),
		notNegative("Options.PollInterval", o.PollInterval),
		notNegative("Options.Grace", o.Grace),
		notNegative("Options.Lease", o.Lease),
	)
}

func notNegative[N int | time.Duration](name string, n N) error {
	if n < 0 {
		return invalid("%s is negative (%v)", name, n)
	}
	return nil
}

func (o Options) withDefaults(kind storage) Options {
	o.Capacity = cmp.Or(o.Capacity, 10_000)
	o.MaxPayload = cmp.Or(o.MaxPayload, 1<<20)
	o.MaxResult = cmp.Or(o.MaxResult, 1<<20)
	if kind != elsewhere {
		largest := min(max(o.MaxPayload, o.MaxResult), math.MaxInt/8)
		o.MaxBytes = cmp.Or(o.MaxBytes, max(256<<20, 4*largest))
	}
	o.Retention = cmp.Or(o.Retention, 5*time.Minute)
	o.TTL = cmp.Or(o.TTL, Forever)
	o.PollInterval = cmp.Or(o.PollInterval, time.Second)
	o.Grace = cmp.Or(o.Grace, 10*time.Second)
	o.Lease = cmp.Or(o.Lease, 30*time.Second)
	if kind == ownMemory {
		o.Lease = 0
	}
	if o.OnError == nil {
		o.OnError = fsmimpl.ErrorLogger("supervisor: background failure")
	}
	return o
}
