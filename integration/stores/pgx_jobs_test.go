//go:build !otherdrivers

package stores

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/pgxstore"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl/ddl"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

type orderJobs = riverwork.Jobs[order.Order, order.OrderState, order.OrderEvent]

// payWhenHeld declares work that pays a held order.
func payWhenHeld(s *orders) *orderJobs {
	jobs := riverwork.New(s)
	jobs.Work(order.OrderStateHeld,
		func(context.Context, riverwork.Visit[order.Order]) (order.OrderEvent, error) {
			return order.OrderEventPay{}, nil
		},
		func(riverwork.Visit[order.Order], error) order.OrderEvent { return order.OrderEventAbandon{} },
		riverwork.Options{})
	return jobs
}

// startJobs has River poll so seldom that only a notification can start a job from elsewhere.
func startJobs(t *testing.T, jobs ...riverwork.AnyJobs) {
	t.Helper()
	config := &river.Config{FetchPollInterval: time.Hour, Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))}
	client, err := riverwork.Start(context.WithoutCancel(t.Context()), config, jobs...)
	ok(t, err)
	t.Cleanup(func() { ok(t, client.Stop(context.Background())) })
}

func awaitPaid(t *testing.T, s *orders, id string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	entry, err := s.Wait(ctx, key(id), order.Order.IsFinal)
	ok(t, err)
	same(t, "the state", entry.Machine.State(), order.OrderStatePaid)
}

func TestPostgresPgxJobs(t *testing.T) {
	t.Parallel()
	d, ctx := newPostgres(t).unsynced(), t.Context()
	pool, db, options := newPool(t, d), d.connect(t), sqlstore.Options{Paused: true, PollInterval: time.Hour}
	s := openOnPool(t, pool, options)
	options.Table = "second"
	second := openOnPool(t, pool, options)
	startJobs(t, payWhenHeld(s), payWhenHeld(second))
	data := order.OrderData{Hold: time.Hour}
	create(t, second, "a", data, order.OrderEventReserve{})
	awaitPaid(t, second, "a")

	create(t, s, "joined", data)
	for committed, end := range []func(*sqlstore.Tx) error{(*sqlstore.Tx).Rollback, (*sqlstore.Tx).Commit} {
		tx := pgxstore.Join(beginPgx(t, pool, pgx.TxOptions{}))
		ok(t, errors.Join(errOf(s.In(tx).Fire(ctx, key("joined"), order.OrderEventReserve{})), end(tx)))
		same(t, "the jobs", count(t, db, `river_job`), 1+committed)
	}
	awaitPaid(t, s, "joined")

	// A process that has declared no jobs leaves them to the one that has, and hears of the result.
	other := openOnPool(t, newPool(t, d), sqlstore.Options{PollInterval: time.Hour})
	create(t, other, "elsewhere", data, order.OrderEventReserve{})
	awaitPaid(t, other, "elsewhere")
}

func TestPostgresManualsGrants(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/postgres.md")
	ok(t, err)
	grants := regexp.MustCompile("(?s)```sql\n(GRANT .*?)```").FindSubmatch(page)[1]
	server := database{sqlstore.PostgreSQL, postgres.Driver, postgres.StartCluster(t).DSN}.unsynced().with("search_path", "shop")
	execute(t, server.connect(t), `CREATE ROLE shop LOGIN`, `CREATE ROLE app LOGIN`, `CREATE ROLE reader LOGIN`, `CREATE SCHEMA AUTHORIZATION shop`)

	// The store's tables come before the grants, and River's after them.
	owner := server.with("user", "shop")
	script, err := ddl.Script("postgres", "order", "", 0)
	ok(t, err)
	execute(t, owner.connect(t), script, string(grants))
	migrator, err := rivermigrate.New(riverpgxv5.New(newPool(t, owner)), nil)
	ok(t, err)
	ok(t, errOf(migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)))

	options := sqlstore.Options{NoMigrate: true, Paused: true, KeepChanges: time.Hour, Policy: store.Policy{Capacity: 10}}
	s := openOnPool(t, newPool(t, server.with("user", "app")), options)
	startJobs(t, payWhenHeld(s))
	create(t, s, "a", order.OrderData{Hold: time.Hour}, order.OrderEventReserve{})
	awaitPaid(t, s, "a")

	readers := newPool(t, server.with("user", "reader"))
	reader := openOnPool(t, readers, options)
	ok(t, errors.Join(errOf(reader.LatestCursor(t.Context())), reader.Verify(t.Context(), key("a"))))
	startReader(t, reader, wholeFeed).gets("a 0 creation", "a 1 move", "a 2 move")
	options.KeepChanges *= 2
	mentions(t, errOf(pgxstore.Open(t.Context(), readers, order.OrderMachine, options)), "KeepChanges", "permission denied")
	ok(t, errors.Join(s.Purge(t.Context(), key("a")), s.SetKeepChanges(t.Context(), 0)))
}

// The manual shows this test.
func TestPostgresWaitOfDays(t *testing.T) {
	t.Parallel()
	dsn := postgres.DSN(t)
	synctest.Test(t, func(t *testing.T) {
		pool, err := pgxpool.New(t.Context(), dsn)
		ok(t, err)
		defer pool.Close()
		orders, err := pgxstore.Open(t.Context(), pool, order.OrderMachine, sqlstore.Options{PollInterval: time.Hour, NoListen: true})
		ok(t, err)
		defer orders.Close()
		var abandonedAt time.Time
		orders.OnEnter(order.OrderStateAbandoned, func(context.Context, store.Key, order.OrderMove) { abandonedAt = time.Now() })
		entry := create(t, orders, "a", order.OrderData{TTL: 50*time.Hour + time.Minute})

		time.Sleep(3 * 24 * time.Hour)
		synctest.Wait()
		same(t, "the wait", abandonedAt.Sub(entry.Created), 50*time.Hour+time.Minute)
	})
}
