package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/deadlines"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

const (
	defaultWorkers = 20
	// The jobs of [ChildrenQueue] only fire events, and the more of them run, the more share a transaction.
	childrenWorkers      = 100
	defaultPollInterval  = 250 * time.Millisecond
	defaultFetchCooldown = 5 * time.Millisecond
	defaultSoftStop      = 10 * time.Second
)

// Start is for a program that has no River client of its own. It creates or migrates
// River's tables, attaches jobs to a new client, and starts their stores and the client.
// The stores must share one *sql.DB. On SQLite, that needs a busy timeout.
//
// The client works until ctx ends or it is stopped. Stop it before closing the stores.
//
// A job that this process adds starts at the commit, if its queue has a free worker. The client's
// subscribers do not hear of that attempt. If config has hooks, middleware, plugins or a JobStuckHandler,
// River makes every attempt, so that those see them all.
//
// The client takes only the kinds of job that it has workers for. Unless config has Workers, it never
// becomes River's leader.
//
// config may be nil. A queue that the jobs use and that config lacks gets 20 workers. The
// defaults are River's, except for these:
//
//   - FetchPollInterval is 250 milliseconds, and on PostgreSQL FetchCooldown is 5 milliseconds.
//   - SoftStopTimeout is 10 seconds.
//   - RescueStuckJobsAfter is twice the JobTimeout for the stores' jobs, so that the job of a
//     process that has died waits for minutes and not for an hour.
func Start(ctx context.Context, config *river.Config, jobs ...AnyJobs) (*river.Client[*sql.Tx], error) {
	followers := followersOf(jobs)
	if err := checkTogether(ctx, followers); err != nil {
		return nil, err
	}
	first := followers[0]
	config, own := withDefaults(config, followers)
	if err := AddWorkers(config.Workers, jobs...); err != nil {
		return nil, err
	}
	var r *runner
	driver, closeDriver := driverFor(first)
	start, release := func(client *river.Client[*sql.Tx]) error { return client.Start(ctx) }, func() {}
	if !watchesAttempts(config) {
		r = newRunner(ctx, own)
		e := newEscort(ctx, config, r, func() *jobtable.Table { return first.link.Load().table })
		start, release = e.startClient, e.release
	}
	client, err := newClient(ctx, driver, config, followers)
	for _, f := range followers {
		if err == nil {
			err = f.attach(ctx, client, own, r)
		}
	}
	if err == nil {
		if err = start(client); err != nil {
			err = fmt.Errorf("riverwork: starting River: %w", err)
		}
	}
	if err != nil {
		release()
		closeDriver()
		return nil, err
	}
	for _, f := range followers {
		f.store.Start()
	}
	go func(stopped <-chan struct{}) {
		<-stopped
		release()
		for _, f := range followers {
			<-f.store.Life.Done()
		}
		closeDriver()
	}(client.Stopped())
	return client, nil
}

// checkTogether returns why the jobs cannot be started together, if they cannot.
func checkTogether(ctx context.Context, followers []*follower) error {
	if len(followers) == 0 {
		return invalid("there are no Jobs to start")
	}
	first := followers[0].tables
	for _, f := range followers {
		if f.tables.Pool != first.Pool {
			return invalid("tables %s and %s are not on the same *sql.DB", first.Table, f.tables.Table)
		}
		for _, fam := range slices.Concat(f.families, f.parents) {
			if !slices.Contains(followers, fam.parent) || !slices.Contains(followers, fam.child) {
				return invalid("table %s has children in table %s, so Start needs the Jobs of both", fam.parent.tables.Table, fam.child.tables.Table)
			}
		}
	}
	if !followers[0].onSQLite() {
		return nil
	}
	var busyTimeout int
	if err := first.Pool.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&busyTimeout); err != nil {
		return fmt.Errorf("riverwork: %w", err)
	}
	if busyTimeout == 0 && first.Pool.Stats().MaxOpenConnections != 1 {
		return invalid("River does not wait for SQLite's lock by itself; open the file with a busy timeout, " +
			"such as ?_txlock=immediate&_pragma=busy_timeout(5000) for modernc.org/sqlite")
	}
	return nil
}

// withDefaults returns the client's config, and the one that holds for the followers' own jobs.
func withDefaults(given *river.Config, followers []*follower) (config, own *river.Config) {
	given = cmp.Or(given, &river.Config{})
	config = given.WithDefaults()
	config.Queues = map[string]river.QueueConfig{}
	for _, f := range followers {
		for _, queue := range f.queues {
			config.Queues[queue] = river.QueueConfig{MaxWorkers: defaultWorkers}
		}
	}
	if _, used := config.Queues[ChildrenQueue]; used {
		config.Queues[ChildrenQueue] = river.QueueConfig{MaxWorkers: childrenWorkers}
	}
	hasOtherJobs := given.Workers != nil || len(given.PeriodicJobs) > 0
	if hasOtherJobs || len(config.Queues) == 0 {
		config.Queues[river.QueueDefault] = river.QueueConfig{MaxWorkers: defaultWorkers}
	}
	maps.Copy(config.Queues, given.Queues)
	config.Workers = cmp.Or(given.Workers, river.NewWorkers())
	config.FetchOnlyKnownKinds = true
	config.LeaderElectionDisabled = given.LeaderElectionDisabled || !hasOtherJobs
	config.FetchPollInterval = cmp.Or(given.FetchPollInterval, max(defaultPollInterval, given.FetchCooldown))
	cooldown := defaultFetchCooldown
	if followers[0].onSQLite() {
		cooldown = river.FetchCooldownDefault // River's own attempts cost it most there, and take the lock from moves
	}
	config.FetchCooldown = cmp.Or(given.FetchCooldown, min(cooldown, config.FetchPollInterval))
	config.SoftStopTimeout = cmp.Or(given.SoftStopTimeout, defaultSoftStop)

	own = new(*config)
	own.Queues = maps.Clone(config.Queues)
	own.RescueStuckJobsAfter = cmp.Or(given.RescueStuckJobsAfter, 2*max(config.JobTimeout, 0), 2*river.JobTimeoutDefault)
	return config, own
}

// watchesAttempts reports whether config has code that expects to see every attempt.
func watchesAttempts(config *river.Config) bool {
	//nolint:staticcheck // programs may still set the two that are deprecated
	middleware := len(config.Middleware) + len(config.WorkerMiddleware) + len(config.JobInsertMiddleware)
	return middleware+len(config.Hooks)+len(config.Plugins) > 0 || config.JobStuckHandler != nil
}

// driverFor returns River's driver for a store's pool, and the function that closes what that has opened.
func driverFor(f *follower) (riverdriver.Driver[*sql.Tx], func()) {
	if f.onSQLite() {
		return jobtable.Driver(f.tables.Pool, true), func() {}
	}
	pool := deadlines.Wrap(f.tables.Pool, f.deadline())
	closePool := func() { _ = pool.Close() } // it holds no connection
	// The pool of pgxstore can listen, so the jobs of other processes need no poll.
	if native, ok := pool.Driver().(interface{ PgxPool() *pgxpool.Pool }); ok {
		return riverdatabasesql.NewWithPgxListener(pool, native.PgxPool()), closePool
	}
	return riverdatabasesql.New(pool), closePool
}

// newClient returns a client that has its tables, and that the followers can be attached to.
func newClient(ctx context.Context, driver riverdriver.Driver[*sql.Tx], config *river.Config, followers []*follower) (*river.Client[*sql.Tx], error) {
	client, err := river.NewClient(driver, config)
	if err != nil {
		return nil, invalid("%v", err)
	}
	for _, f := range followers {
		err = errors.Join(err, f.checkAttach(client))
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(followers, func(f *follower) bool { return f.tables.NoMigrate }) {
		if err := migrate(ctx, jobtable.Driver(followers[0].tables.Pool, followers[0].onSQLite()), config); err != nil {
			return nil, fmt.Errorf("riverwork: migrating River's tables: %w", err)
		}
	}
	return client, nil
}

// migrate tries again after a failure, because River takes no lock: of processes that
// start together, all but one can fail at each step, and that step is then undone.
func migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx], config *river.Config) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: config.Logger, Schema: config.Schema})
	if err != nil {
		return err
	}
	for tries := 2 * len(migrator.AllVersions()); ; tries-- {
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err == nil || tries == 0 || ctx.Err() != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
