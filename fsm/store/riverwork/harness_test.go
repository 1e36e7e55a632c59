package riverwork_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"flag"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

type (
	visit  = riverwork.Visit[order.Order]
	notice = riverwork.Notice[order.Order, order.OrderEvent]
	event  = order.OrderEvent
)

const (
	charging = order.OrderStateCharging
	patience = time.Minute
)

var (
	key   = store.Key{Namespace: "shop", ID: "A-1"}
	quiet = slog.New(slog.DiscardHandler)

	checkout = order.OrderEventCheckout{}
	hold     = order.OrderEventHold{}
	release  = order.OrderEventRelease{}
	cancel   = order.OrderEventCancel{}
	note     = order.OrderEventNote{}
	charged  = order.OrderEventCharged{Receipt: "r1"}
)

// TestMain runs more tests at once than there are processors, since they spend their time waiting for River.
func TestMain(m *testing.M) {
	check(flag.Set("test.parallel", "8"))
	m.Run()
}

// A database is one without entries or jobs, which another process can open too.
type database struct{ Driver, DSN string }

// onBoth runs test on SQLite and, if FSMKIT_POSTGRES_DSN is set, on PostgreSQL.
func onBoth(t *testing.T, test func(*testing.T, database)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t, newSQLite(t))
	})
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newPostgres(t))
	})
}

func newSQLite(t *testing.T) database {
	path := filepath.Join(t.TempDir(), "shop.db")
	check(os.WriteFile(path, migratedSQLite(), 0o600))
	return sqliteAt(path)
}

func sqliteAt(path string) database {
	return database{"sqlite", path + "?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(off)"}
}

// migratedSQLite is a file with River's tables, which are slow to make under the race detector.
var migratedSQLite = sync.OnceValue(func() []byte {
	path := filepath.Join(must(os.MkdirTemp("", "riverwork")), "shop.db")
	defer os.RemoveAll(filepath.Dir(path))
	db := must(sql.Open("sqlite", sqliteAt(path).DSN))
	migrate(riversqlite.New(db))
	check(db.Close())
	return must(os.ReadFile(path))
})

func migrate(driver riverdriver.Driver[*sql.Tx]) {
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(context.Background(), rivermigrate.DirectionUp, nil))
}

func newPostgres(t *testing.T) database {
	server := database{"pgx", os.Getenv("FSMKIT_POSTGRES_DSN")}
	if server.DSN == "" {
		t.Skip("FSMKIT_POSTGRES_DSN is not set; run make test-postgres")
	}
	db, schema := server.open(t), "fsmkit_test_"+strings.ToLower(rand.Text())
	must(db.Exec("CREATE SCHEMA " + schema))
	t.Cleanup(func() { must(db.Exec("DROP SCHEMA " + schema + " CASCADE")) })
	address, err := url.Parse(server.DSN)
	if err != nil || address.Scheme == "" {
		return database{"pgx", server.DSN + " search_path=" + schema}
	}
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&search_path="+schema, "&")
	return database{"pgx", address.String()}
}

func (d database) open(t *testing.T) *sql.DB {
	db := must(sql.Open(d.Driver, d.DSN))
	db.SetMaxOpenConns(6)
	db.SetMaxIdleConns(6)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (d database) dialect() sqlstore.Dialect {
	if d.Driver == "sqlite" {
		return sqlstore.SQLite
	}
	return sqlstore.PostgreSQL
}

func (d database) riverDriver(db *sql.DB) riverdriver.Driver[*sql.Tx] {
	if d.Driver == "sqlite" {
		return riversqlite.New(db)
	}
	return riverdatabasesql.New(db)
}

// A process is a store and a River client of the test's own, which works no job until
// it is told to.
type process[M fsm.Machine[S], S fsm.State, E fsm.Event] struct {
	*riverwork.Jobs[M, S, E]
	t        *testing.T
	database database
	db       *sql.DB
	store    *sqlstore.Store[M, S, E]
	config   *river.Config
	client   *river.Client[*sql.Tx]
	reported list[error]
}

type shop = process[order.Order, order.OrderState, event]

func newShop(t *testing.T, d database) *shop { return newProcess(t, d, order.OrderMachine) }

func newProcess[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, d database, def *fsm.Definition[M, S, E]) *process[M, S, E] {
	return openProcess(t, d, d.open(t), def, sqlstore.Options{})
}

func openProcess[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, d database, db *sql.DB, def *fsm.Definition[M, S, E], options sqlstore.Options) *process[M, S, E] {
	p := &process[M, S, E]{t: t, database: d, db: db, config: quickConfig()}
	options.Paused, options.PollInterval = true, 20*time.Millisecond
	options.OnError = func(_ context.Context, err error) { p.reported.add(err) }
	p.store = must(sqlstore.Open(t.Context(), p.db, d.dialect(), def, options))
	t.Cleanup(func() { _ = p.store.Close() })
	p.Jobs = riverwork.New(p.store)
	return p
}

func quickConfig() *river.Config {
	return &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}}, Workers: river.NewWorkers(),
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond,
		RetryPolicy: retrySoon{}, Logger: quiet, LeaderElectionDisabled: true, TestOnly: true,
	}
}

type retrySoon struct{}

func (retrySoon) NextRetry(*rivertype.JobRow) time.Time { return time.Now().Add(5 * time.Millisecond) }

func (p *process[M, S, E]) attach() {
	p.attachPaused()
	p.store.Start()
}

func (p *process[M, S, E]) attachPaused() {
	driver := p.database.riverDriver(p.db)
	migrate(driver)
	check(riverwork.AddWorkers(p.config.Workers, p.Jobs))
	p.client = must(river.NewClient(driver, p.config))
	check(p.Attach(p.client))
}

func (p *process[M, S, E]) work() {
	check(p.client.Start(context.Background()))
	p.t.Cleanup(p.stop)
}

func (p *process[M, S, E]) stop() { check(p.client.StopAndCancel(context.Background())) }

func (p *process[M, S, E]) create(m M, events ...E) {
	must(p.store.Create(p.t.Context(), key, m))
	p.fire(events...)
}

func (p *process[M, S, E]) fire(events ...E) {
	for _, e := range events {
		must(p.store.Fire(p.t.Context(), key, e))
	}
}

func (p *process[M, S, E]) machine() M { return must(p.store.Get(p.t.Context(), key)).Machine }

// jobs returns all of them, oldest first.
func (p *process[M, S, E]) jobs() []*rivertype.JobRow {
	return must(p.client.JobList(p.t.Context(), river.NewJobListParams().First(10_000))).Jobs
}

// wantJobs waits until every job has ended, and compares their states.
func (p *process[M, S, E]) wantJobs(want string) {
	p.t.Helper()
	var states []string
	eventually(p.t, "the jobs end", func() bool {
		states = nil
		jobs := p.jobs()
		for _, job := range jobs {
			states = append(states, string(job.State))
		}
		return !slices.ContainsFunc(jobs, func(job *rivertype.JobRow) bool {
			// One that River has discarded before it gave up is brought back.
			return job.FinalizedAt == nil || job.State == rivertype.JobStateDiscarded && !strings.Contains(string(job.Metadata), "fsmkit_ended")
		})
	})
	equal(p.t, "jobs", strings.Join(states, " "), want)
}

func (p *process[M, S, E]) awaitState(state S) {
	p.t.Helper()
	eventually(p.t, "the machine is "+state.String(), func() bool { return p.machine().In(state) })
}

func (p *process[M, S, E]) upgrade() {
	report := must(p.store.Upgrade(p.t.Context(), sqlstore.UpgradeOptions{}))
	equal(p.t, "unreadable entries", report.Unreadable, 0)
}

// count returns the number of rows in a table.
func (p *process[M, S, E]) count(table string) (n int) {
	check(p.db.QueryRow(`SELECT count(*) FROM "` + table + `"`).Scan(&n))
	return n
}

func (p *process[M, S, E]) wantNoErrors() {
	p.t.Helper()
	equal(p.t, "errors", errors.Join(p.reported.all()...), nil)
}

func (p *process[M, S, E]) wantHistory(want string) {
	p.t.Helper()
	var names []string
	for _, record := range must(p.store.History(p.t.Context(), key)).Records {
		names = append(names, record.EventName)
	}
	equal(p.t, "history", strings.Join(names, " "), want)
}

func inCart() order.Order { return must(order.NewOrder(order.OrderData{Email: "ann@example.com"})) }

func inState(state order.OrderState) order.Order {
	return must(order.RestoreOrder(state, 0, order.OrderData{}))
}

func decline(_ visit, err error) event { return order.OrderEventDecline{Reason: err.Error()} }

// charges declares work that succeeds, and returns what it is called with.
func charges(s *shop) *list[visit] {
	visits := new(list[visit])
	s.Work(charging, func(_ context.Context, v visit) (event, error) {
		visits.add(v)
		return charged, nil
	}, decline, riverwork.Options{})
	return visits
}

// A gate keeps a handler running until the test opens it.
type gate struct{ reached, opened chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 100), make(chan struct{})} }

func (g gate) pass(ctx context.Context) {
	g.reached <- struct{}{}
	select {
	case <-g.opened:
	case <-ctx.Done():
	}
}

type list[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *list[T]) add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

func (l *list[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.items)
}

func (l *list[T]) only(t *testing.T) T {
	t.Helper()
	items := l.all()
	if len(items) != 1 {
		t.Fatalf("got %v, want one item", items)
	}
	return items[0]
}

// eventually polls, since River and a database server keep real time.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
