package riverwork_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

func (p *process[M, S, E]) start(config *river.Config, more ...riverwork.AnyJobs) {
	p.client = must(riverwork.Start(context.Background(), config, append(more, p.Jobs)...))
	p.t.Cleanup(p.stop)
}

// Three processes start on an empty database, and share orders that are held and
// released while they are charged by a provider that fails now and then.
func TestProcessesStartAndWorkTogether(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		const orders = 60
		if d.dialect() == sqlstore.SQLite {
			d = sqliteAt(filepath.Join(t.TempDir(), "empty.db"))
		}
		ctx, shops := t.Context(), []*shop{newShop(t, d), newShop(t, d), newShop(t, d)}
		receipts := new(list[notice])
		var all sync.WaitGroup
		for _, s := range shops {
			s.Work(charging, func(_ context.Context, v visit) (event, error) {
				if v.Attempt == 1 && strings.HasSuffix(v.Key.ID, "3") {
					return nil, errDown
				}
				return charged, nil
			}, decline, riverwork.Options{})
			s.OnEnter(order.OrderStatePaid, "receipt", collect(receipts), riverwork.Options{Queue: "mail"})
			all.Go(func() { s.start(&river.Config{RetryPolicy: retrySoon{}, Logger: quiet}) })
		}
		all.Wait()
		for i := range orders {
			all.Go(func() {
				s, k := shops[i%len(shops)].store, store.Key{ID: fmt.Sprint(i)}
				must(s.Create(ctx, k, inCart()))
				for _, e := range []event{checkout, hold, release} {
					if _, err := s.Fire(ctx, k, e); err != nil && !errors.Is(err, fsm.ErrIllegal) {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		eventually(t, "every order has its receipt", func() bool { return len(receipts.all()) >= orders })
		paid := map[store.Key]bool{}
		for _, n := range receipts.all() {
			paid[n.Key] = true
			check(shops[0].store.Verify(ctx, n.Key))
		}
		equal(t, "receipts", len(receipts.all()), orders)
		equal(t, "paid orders", len(paid), orders)
		for _, s := range shops {
			equal(t, "errors", errors.Join(s.reported.all()...), nil)
		}
	})
}

func TestOneClientServesSeveralStores(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		s.db.SetMaxOpenConns(1)
		charges(s)
		other := must(sqlstore.Open(t.Context(), s.db, d.dialect(), order.OrderMachine, sqlstore.Options{Paused: true, Table: "other"}))
		defer other.Close()
		jobs := riverwork.New(other)
		jobs.Work(charging, func(context.Context, visit) (event, error) { return cancel, nil }, decline, riverwork.Options{})
		s.start(quickConfig(), jobs)
		s.create(inCart(), checkout)
		// Only a store that has been started fires this by itself.
		must(other.Create(t.Context(), key, must(order.NewOrder(order.OrderData{Delay: time.Millisecond}))))
		eventually(t, "both have a job", func() bool { return len(s.jobs()) == 2 })
		s.wantJobs("completed completed")
		s.wantHistory("checkout charged")
		equal(t, "the other", must(other.Get(t.Context(), key)).Machine.State(), order.OrderStateCancelled)
	})
}

func TestAJobOfAnotherStoreIsLeftForIt(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := newShop(t, d)
		charges(s)
		s.attach()
		s.create(inCart(), checkout)
		config := quickConfig()
		check(riverwork.AddWorkers(config.Workers))
		stranger := must(river.NewClient(d.riverDriver(s.db), config))
		snoozed, stopListening := stranger.Subscribe(river.EventKindJobSnoozed)
		defer stopListening()
		check(stranger.Start(t.Context()))
		job := (<-snoozed).Job
		check(stranger.Stop(t.Context()))
		equal(t, "attempts used", job.Attempt, 0)
		equal(t, "state", job.State, rivertype.JobStateAvailable)
	})
}

func TestAClientOnPgxWorksTheJobs(t *testing.T) {
	t.Parallel()
	t.Run("Postgres", func(t *testing.T) {
		d := newPostgres(t)
		newShop(t, d).attach() // for River's tables
		s, ctx, config := newShop(t, d), t.Context(), quickConfig()
		charges(s)
		pool := must(pgxpool.New(ctx, d.DSN))
		defer pool.Close()
		check(riverwork.AddWorkers(config.Workers, s.Jobs))
		client := must(river.NewClient(riverpgxv5.New(pool), config))
		s.client = must(river.NewClient(riverdatabasesql.New(s.db), &river.Config{}))
		check(s.Attach(s.client))
		check(client.Start(ctx))
		defer func() { check(client.Stop(ctx)) }()
		s.create(inCart(), checkout)
		s.wantJobs("completed")
		s.wantHistory("checkout charged")
		equal(t, "errors", len(s.reported.all()), 0)
	})
}

func TestStartRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	d := newSQLite(t)
	a, b := newShop(t, d), newShop(t, d)
	impatient := newShop(t, database{"sqlite", filepath.Join(t.TempDir(), "shop.db")})
	for want, jobs := range map[string][]riverwork.AnyJobs{
		"no Jobs":                      nil,
		"not on the same *sql.DB":      {a.Jobs, b.Jobs},
		"two Jobs for table fsm_order": {a.Jobs, riverwork.New(a.store)},
		"busy_timeout":                 {impatient.Jobs},
	} {
		if _, err := riverwork.Start(t.Context(), nil, jobs...); !errors.Is(err, fsm.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
