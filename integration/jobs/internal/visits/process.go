package visits

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

const (
	poll     = time.Second
	attempts = 2
)

// A Machine is the generated code of one version of a spec, without its types.
type Machine struct {
	def *fsmimpl.Definition
	// open returns a process on the game's database, or in memory if it has none.
	open func(g *game, withJobs bool) *process
}

// A process is a store. One without jobs is never started.
type process struct {
	storeimpl.Store
	upgrade func() (sqlstore.UpgradeReport, error)
	client  *river.Client[*sql.Tx]
}

// Bind returns a definition without its types.
func Bind[M fsm.Machine[S], S fsm.State, E fsm.Event](def *fsm.Definition[M, S, E]) Machine {
	return Machine{def.Plain(), func(g *game, withJobs bool) *process {
		if g.db == nil {
			return &process{Store: storeimpl.Erase(def, store.NewMemory(def, store.MemoryOptions{History: true, OnError: g.onError}))}
		}
		s, err := sqlstore.Open(g.ctx, g.db, g.dialect, def, sqlstore.Options{Paused: true, PollInterval: poll, OnError: g.onError})
		g.check(err)
		g.check(s.BeforeChange(func(c sqlstore.Change[M, E]) bool { return g.fails(c.Record.Timeout, c.Record.Actor) },
			func(context.Context, *sql.Tx, sqlstore.Change[M, E]) error { return errOutage }))
		p := &process{Store: storeimpl.Erase(def, s), upgrade: func() (sqlstore.UpgradeReport, error) { return s.Upgrade(g.ctx, sqlstore.UpgradeOptions{}) }}
		if !withJobs {
			return p
		}
		jobs, options := riverwork.New(s), riverwork.Options{Attempts: attempts, Backoff: func(int) time.Duration { return 0 }}
		for state := range g.spec.work {
			number, err := def.Plain().ParseState(g.spec.name(state))
			g.check(err)
			jobs.Work(S(number), func(ctx context.Context, v riverwork.Visit[M]) (E, error) {
				event, err := g.attempt(ctx, visitID{v.Key, state, v.Version}, v.IdempotencyKey)
				typed, _ := event.(E)
				return typed, err
			}, func(v riverwork.Visit[M], _ error) E { return g.event("failed_"+state, "job", v.IdempotencyKey).(E) }, options)
		}
		jobs.OnMove(func(fsm.Move[M, S, E]) bool { return true }, "moved", func(_ context.Context, n riverwork.Notice[M, E]) error {
			g.noticed(n.Key, n.After.Version())
			return nil
		}, options)
		p.client, err = riverwork.Start(g.ctx, &river.Config{
			Logger: slog.New(slog.DiscardHandler), FetchPollInterval: poll, PollOnly: true, JobTimeout: time.Hour, Test: river.TestConfig{Time: fakeTime{}},
			Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1000}},
		}, jobs)
		g.check(err)
		return p
	}}
}

// fakeTime has River go by the bubble's clock, in place of the database's.
type fakeTime struct{}

func (fakeTime) Now() time.Time       { return time.Now() }
func (fakeTime) NowOrNil() *time.Time { return new(time.Now()) }

func (p *process) stop(g *game) {
	if p.client != nil {
		g.check(p.client.StopAndCancel(g.ctx))
	}
	g.check(p.Close())
}
