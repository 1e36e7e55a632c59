package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"testing"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Users have databases like those in testdata/v3, so the files never change. The program had the jobs
// of declareVersion3, and none of them has run.
//
//	waiting    It is charging.
//	parent     It is on hold. Its child "a" has been cancelled, and "b" is live.
//	cancelled  It was on hold, and its children have yet to be told that it has left.
//	owed       A process without the jobs has put it on hold, so its notice and its children are owed.
//	purged     It was on hold, and has been purged before its notice ran.

func TestSQLiteJobsOfVersion3(t *testing.T)   { testJobsOfVersion3(t, newSQLite(t), "sqlite.sql") }
func TestPostgresJobsOfVersion3(t *testing.T) { testJobsOfVersion3(t, newPostgres(t), "postgres.sql") }

func declareVersion3(s *orders, calls *log) riverwork.AnyJobs {
	jobs := riverwork.New(s)
	jobs.Work(OrderStateCharging, func(_ context.Context, v visit) (OrderEvent, error) {
		calls.add(fmt.Sprint("charging ", v.Key.ID, "@", v.Version))
		return OrderEventCharged{Receipt: "r"}, nil
	}, decline, riverwork.Options{})
	jobs.OnEnter(OrderStateOnHold, "held", func(_ context.Context, n notice) error {
		calls.add(fmt.Sprint("held ", n.Key.ID, " after ", n.Before.State()))
		return nil
	}, riverwork.Options{})
	riverwork.Children(jobs, OrderStateOnHold, jobs,
		func(parent Order) (map[string]Order, error) {
			email := parent.Data().Email
			return map[string]Order{"a": must(NewOrder(OrderData{Email: email + " a"})), "b": must(NewOrder(OrderData{Email: email + " b"}))}, nil
		},
		func(name string, child Order) OrderEvent {
			if child.Data().Email == "parent "+name {
				return OrderEventNote{Text: name}
			}
			return nil
		},
		func(Order) OrderEvent { return OrderEventCancel{} })
	return jobs
}

func (d database) riverDriver() riverdriver.Driver[*sql.Tx] {
	if d.dialect == sqlstore.PostgreSQL {
		return riverdatabasesql.New(d.DB)
	}
	return riversqlite.New(d.DB)
}

func testJobsOfVersion3(t *testing.T, d database, file string) {
	t.Parallel()
	must(must(rivermigrate.New(d.riverDriver(), &rivermigrate.Config{Logger: quiet})).Migrate(t.Context(), rivermigrate.DirectionUp, nil))
	must(d.Exec(string(must(os.ReadFile("testdata/v3/" + file)))))
	// The jobs are due, whatever this machine's clock says.
	must(d.Exec(`UPDATE river_job SET scheduled_at = '2001-01-01 00:00:00.000'`))
	must(d.Exec(`UPDATE "fsm_order$waiting" SET at = 1`))
	s, calls := d.open(t, sqlstore.Options{}), new(log)
	start(t, river.Config{}, declareVersion3(s, calls))
	children := func(id string) []store.Entry[Order, OrderState] {
		return must(s.List(t.Context(), store.Query[OrderState]{Parent: store.Key{ID: id}})).Entries
	}
	eventually(t, "the owed children are created", func() bool { return len(children("owed")) == 2 })
	// The visits have had their work and their children, so this adds none.
	must(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))
	must(s.Fire(t.Context(), children("parent")[1].Key, OrderEventCancel{}))
	d.awaitJobs(t)

	want(t, "calls", calls.take(),
		"charging waiting@1", "held cancelled after charging", "held owed after charging", "held parent after charging", "held purged after charging")
	var states []string
	for _, entry := range must(s.List(t.Context(), store.Query[OrderState]{})).Entries {
		data := entry.Machine.Data()
		states = append(states, fmt.Sprintf("%s: %v, %d notes, parent %q", data.Email, entry.Machine.State(), data.Notes, entry.Parent.ID))
		check(s.Verify(t.Context(), entry.Key))
	}
	want(t, "states", states,
		`waiting: paid, 0 notes, parent ""`,
		`parent: on_hold, 2 notes, parent ""`, `parent a: cancelled, 0 notes, parent "parent"`, `parent b: cancelled, 0 notes, parent "parent"`,
		`cancelled: cancelled, 0 notes, parent ""`, `cancelled a: cancelled, 0 notes, parent "cancelled"`, `cancelled b: cancelled, 0 notes, parent "cancelled"`,
		`purged a: cancelled, 0 notes, parent "purged"`, `purged b: cancelled, 0 notes, parent "purged"`,
		`owed: on_hold, 0 notes, parent ""`, `owed a: cart, 0 notes, parent "owed"`, `owed b: cart, 0 notes, parent "owed"`)
	eventually(t, "the purged order's jobs are deleted", func() bool {
		var n int
		check(d.QueryRow(`SELECT count(*) FROM river_job WHERE args ->> 'id' = 'purged'`).Scan(&n))
		return n == 0
	})
}
