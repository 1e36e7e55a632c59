package sqlstore

import (
	"cmp"
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

const (
	defaultPollInterval = 250 * time.Millisecond
	defaultHoldTimeout  = 30 * time.Second
)

// Options configures a [Store]. The zero value is valid.
type Options struct {
	// Policy is the default for the entries that this process creates.
	Policy store.Policy
	// Table names the main table, and begins the names of the others: up to 40
	// lower-case letters, digits and underscores. The default is "fsm_" and
	// the machine's name.
	Table string
	// PollInterval is how often the store looks for what other processes have
	// done: commits that a Wait is waiting for, and deadlines that they set.
	// The default is 250 milliseconds.
	PollInterval time.Duration
	// HoldTimeout bounds the silence between the store and PostgreSQL, in both directions. The default
	// is 30 seconds, and the most is 24 days. It does not apply to a joined transaction, or to SQLite.
	//
	// If one of the store's transactions holds a lock and sends nothing for this long, the server rolls it
	// back, so that a frozen process does not stall the others. That also bounds the functions
	// of FireIf and BeforeChange. If the server does not answer a statement within half of this time, and
	// at least a second, the store gives up the connection. That needs pgx, since lib/pq waits for an
	// answer whatever the context says.
	HoldTimeout time.Duration
	// Paused keeps timeouts and retention from running in the background until
	// [Store.Start], so that hooks, BeforeChange functions and jobs can be added before an overdue timeout fires.
	Paused bool
	// KeepChanges turns on the feed that [Store.Changes] reads, and has it keep a change for at least that
	// long. It is stored, so from then on every process writes the feed, whatever its own options, and the
	// longest time that any has asked for holds. [Store.SetKeepChanges] shortens it, or turns the feed off.
	KeepChanges time.Duration
	// NoMigrate keeps Open from running any DDL. If the tables are missing or behind, it fails
	// and says what to run.
	NoMigrate bool
	// NoListen is for a store that package pgxstore opens. That store then only polls for other processes'
	// commits, and does not LISTEN. Set it behind a pooler in transaction mode, and on fake time.
	NoListen bool
	// AllowLostCommits accepts SQLite connections with synchronous=NORMAL, on which a power
	// failure can lose the latest moves, although they were acknowledged.
	AllowLostCommits bool
	// OnError receives the errors that have no caller: a hook's panic, a
	// timeout that cannot fire, and a failure of the background work, which is
	// tried again. The default logs them with log/slog.
	OnError func(context.Context, error)
}

// complete checks the options, and fills in their defaults.
func (o *Options) complete(machine string) error {
	table, err := tables.MainName(machine, o.Table)
	o.Table = table
	o.PollInterval = cmp.Or(o.PollInterval, defaultPollInterval)
	o.HoldTimeout = cmp.Or(o.HoldTimeout, defaultHoldTimeout)
	switch {
	case err != nil:
		return core.Invalid("%v", err)
	case o.PollInterval < 0:
		return core.Invalid("the poll interval is negative (%v)", o.PollInterval)
	case o.HoldTimeout < 0:
		return core.Invalid("the hold timeout is negative (%v)", o.HoldTimeout)
	}
	_, err = core.Policy(o.Policy).Over(core.Policy{})
	return cmp.Or(checkKeep(o.KeepChanges), err)
}
