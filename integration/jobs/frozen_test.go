package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Users have databases like those in testdata/v2, so the files never change. The program had work for
// open and for charging, and a notice for on_hold. River had deleted the jobs that were complete.
//
//	retrying  Its charge has failed once.
//	died      Its charge was running when the process died.
//	kept      Its charge has a result that could not be committed.
//	declined  Its charge has been declined.
//	webhook   Its charge has returned no event.
//	waiting   None of its jobs has run.
//	released  The same, after a hold and a release.

func TestSQLiteJobsOfVersion2(t *testing.T)   { testJobsOfVersion2(t, newSQLite) }
func TestPostgresJobsOfVersion2(t *testing.T) { testJobsOfVersion2(t, newPostgres) }

func testJobsOfVersion2(t *testing.T, newDatabase func(testing.TB) database) {
	t.Parallel()
	t.Run("they run once, and later work reaches their visits", func(t *testing.T) {
		t.Parallel()
		d, calls := newDatabase(t), new(log)
		restore(d, true)
		deploy(t, d, calls, OrderStateOpen, OrderStateCharging)
		want(t, "calls", calls.take(),
			"charging died@1 attempt 2", "charging released@3 attempt 1", "charging retrying@1 attempt 2", "charging waiting@1 attempt 1",
			"held released", "open released@3 attempt 1", "open waiting@1 attempt 1")

		s := deploy(t, d, calls, OrderStateOpen, OrderStateCharging, OrderStateDeclined)
		want(t, "calls after a later deploy", calls.take(), "declined declined@2 attempt 1")
		var states []string
		for _, entry := range must(s.List(t.Context(), store.Query[OrderState]{})).Entries {
			states = append(states, fmt.Sprint(entry.Key.ID, " ", entry.Machine.State(), entry.Machine.Data().Receipt))
			check(s.Verify(t.Context(), entry.Key))
		}
		want(t, "states", states,
			"retrying charging", "died charging", "kept paidkept", "declined declined", "webhook charging", "waiting charging", "released charging")
	})
	t.Run("a program that had no jobs gets its first", func(t *testing.T) {
		t.Parallel()
		d, calls := newDatabase(t), new(log)
		restore(d, false)
		// The dump is from before River's tables are made, whatever this machine's clock says.
		must(d.Exec(`UPDATE fsm_order_history SET at = 1`))
		deploy(t, d, calls, OrderStateDeclined)
		want(t, "calls", calls.take(), "declined declined@2 attempt 1")
	})
}

func restore(d database, withJobs bool) {
	file, driver := "sqlite.sql", riverdriver.Driver[*sql.Tx](riversqlite.New(d.DB))
	if d.dialect == sqlstore.PostgreSQL {
		file, driver = "postgres.sql", riverdatabasesql.New(d.DB)
	}
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(context.Background(), rivermigrate.DirectionUp, nil))
	must(d.Exec(string(must(os.ReadFile("testdata/v2/" + file)))))
	// The jobs are due, whatever this machine's clock says.
	must(d.Exec(`UPDATE river_job SET scheduled_at = '2001-01-01 00:00:00.000'`))
	must(d.Exec(`UPDATE river_job SET attempted_at = scheduled_at WHERE attempt > 0`))
	if !withJobs {
		must(d.Exec(`DELETE FROM river_job`))
	}
}

// deploy runs a program with work for some states. It upgrades the store and moves each live order, neither
// of which may add work again.
func deploy(t *testing.T, d database, calls *log, states ...OrderState) *orders {
	s := d.open(t, sqlstore.Options{})
	jobs := riverwork.New(s)
	for _, state := range states {
		jobs.Work(state, func(_ context.Context, v visit) (OrderEvent, error) {
			calls.add(fmt.Sprint(state, " ", v.Key.ID, "@", v.Version, " attempt ", v.Attempt))
			return nil, nil
		}, decline, riverwork.Options{Backoff: func(int) time.Duration { return 0 }})
	}
	jobs.OnEnter(OrderStateOnHold, "held", func(_ context.Context, n notice) error {
		calls.add("held " + strings.TrimSuffix(n.After.Data().Email, "@example.com"))
		return nil
	}, riverwork.Options{})
	stop := start(t, river.Config{}, jobs)
	must(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))
	d.awaitJobs(t)
	for _, entry := range must(s.List(t.Context(), store.Query[OrderState]{States: []OrderState{OrderStateOpen}})).Entries {
		must(s.Fire(t.Context(), entry.Key, OrderEventNote{}))
	}
	d.awaitJobs(t)
	stop()
	return s
}
