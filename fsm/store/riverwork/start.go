package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	defaultWorkers      = 20
	defaultPollInterval = 250 * time.Millisecond
	defaultSoftStop     = 10 * time.Second
)

// Start is for a program that has no River client of its own. It creates or migrates
// River's tables, attaches jobs to a new client, and starts their stores and the client.
// The stores must share one *sql.DB. On SQLite, that needs a busy timeout.
//
// The client works until ctx ends or it is stopped. Stop it before closing the stores.
//
// config may be nil. Each queue of the jobs that it does not have gets 20 workers. The
// defaults are River's, but for a FetchPollInterval of 250 milliseconds, a
// SoftStopTimeout of 10 seconds, and a RescueStuckJobsAfter of twice the JobTimeout, so
// that the job of a process that has died waits for minutes and not for an hour.
func Start(ctx context.Context, config *river.Config, jobs ...AnyJobs) (*river.Client[*sql.Tx], error) {
	if len(jobs) == 0 {
		return nil, invalid("there are no Jobs to start")
	}
	config, first := withDefaults(config, jobs), jobs[0].follower()
	for _, j := range jobs {
		if f := j.follower(); f.tables.Pool != first.tables.Pool {
			return nil, invalid("tables %s and %s are not on the same *sql.DB", first.tables.Table, f.tables.Table)
		}
	}
	if err := AddWorkers(config.Workers, jobs...); err != nil {
		return nil, err
	}
	driver, err := driverFor(ctx, first)
	if err != nil {
		return nil, err
	}
	client, err := river.NewClient(driver, config)
	if err != nil {
		return nil, fmt.Errorf("riverwork: %w", err)
	}
	for _, j := range jobs {
		if err := j.Attach(client); err != nil {
			return nil, err
		}
	}
	if err := migrate(ctx, driver, config); err != nil {
		return nil, fmt.Errorf("riverwork: migrating River's tables: %w", err)
	}
	if err := client.Start(ctx); err != nil {
		return nil, fmt.Errorf("riverwork: starting River: %w", err)
	}
	for _, j := range jobs {
		j.follower().store.Start()
	}
	return client, nil
}

func withDefaults(given *river.Config, jobs []AnyJobs) *river.Config {
	config := *cmp.Or(given, &river.Config{})
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: defaultWorkers}}
	for _, j := range jobs {
		for _, queue := range j.follower().queues {
			queues[queue] = river.QueueConfig{MaxWorkers: defaultWorkers}
		}
	}
	maps.Copy(queues, config.Queues)
	config.Queues = queues
	config.Workers = cmp.Or(config.Workers, river.NewWorkers())
	config.FetchPollInterval = cmp.Or(config.FetchPollInterval, max(defaultPollInterval, config.FetchCooldown))
	config.SoftStopTimeout = cmp.Or(config.SoftStopTimeout, defaultSoftStop)
	if timeout := cmp.Or(config.JobTimeout, river.JobTimeoutDefault); timeout > 0 {
		config.RescueStuckJobsAfter = cmp.Or(config.RescueStuckJobsAfter, 2*timeout)
	}
	return &config
}

func driverFor(ctx context.Context, f *follower) (riverdriver.Driver[*sql.Tx], error) {
	db := f.tables.Pool
	if !f.onSQLite() {
		return riverdatabasesql.New(db), nil
	}
	var busyTimeout int
	if err := db.QueryRowContext(ctx, `PRAGMA busy_timeout`).Scan(&busyTimeout); err != nil {
		return nil, fmt.Errorf("riverwork: %w", err)
	}
	if busyTimeout == 0 && db.Stats().MaxOpenConnections != 1 {
		return nil, invalid("River does not wait for SQLite's lock by itself; open the file with a busy timeout, " +
			"such as ?_txlock=immediate&_pragma=busy_timeout(5000) for modernc.org/sqlite")
	}
	return riversqlite.New(db), nil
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
