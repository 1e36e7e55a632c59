package main

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivertype"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Two shops share a database, and one or the other is killed while orders come in.
func TestCrashes(t *testing.T) {
	t.Parallel()
	asked := os.Getenv("FSMKIT_CRASHES")
	kills, err := strconv.Atoi(cmp.Or(asked, "3"))
	if err != nil || kills < 1 {
		t.Fatalf("FSMKIT_CRASHES is %q; want a positive number", asked)
	}
	onBoth(t, func(t *testing.T, d database) {
		c, r := newCrowd(newFleet(t, d)), rand.New(rand.NewPCG(1, 2))
		shops := []*process{c.start(today), c.start(today)}
		get[json.RawMessage](c.fleet, "/customers/nobody/orders") // An answer shows that River has its tables.
		a := newAudit(c)
		for range kills {
			c.addRandom(8)
			time.Sleep(time.Duration(100+r.IntN(700)) * time.Millisecond)
			i := r.IntN(len(shops))
			c.kill(shops[i])
			a.checkRunningJobs()
			shops[i] = c.start(today)
		}
		if asked == "" {
			// The jobs of the dead are rescued only after 20 seconds. The long run waits for that.
			c.killAll()
			must(a.db.Exec(`UPDATE river_job SET state = 'available' WHERE state = 'running'`))
			c.start(today)
		}

		ends := c.awaitEnds()
		c.await("the jobs to end", func() bool { return len(a.jobs(unfinished...)) == 0 })
		c.killAll()
		outside, jobs, tally := c.outside(), map[string][]job{}, map[string]int{}
		for _, j := range a.jobs() {
			jobs[j.Order] = append(jobs[j.Order], j)
			tally["jobs"]++
			tally["attempts lost to a kill"] += len(slices.DeleteFunc(j.Errors, func(e rivertype.AttemptError) bool {
				return !strings.Contains(e.Error, "taken for dead")
			}))
		}
		for _, o := range c.orders {
			o.checkEnd(ends[o.id].Machine, outside[o.id])
			a.checkHistory(o, jobs[o.id])
			tally[ends[o.id].Machine.State]++
			delete(jobs, o.id)
		}
		if len(jobs) > 0 {
			t.Errorf("there are jobs for orders that do not exist: %v", slices.Collect(maps.Keys(jobs)))
		}
		for _, failure := range c.failures {
			tally[fmt.Sprint("requests with status ", failure.status)]++
		}
		t.Logf("%d kills: %v", kills, tally)
		if tally["closed"] == 0 || tally["lapsed"] == 0 || kills >= 20 && tally["attempts lost to a kill"] == 0 {
			t.Error("the run was too easy to show anything")
		}
	})
}

var unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStateRunning, rivertype.JobStateRetryable, rivertype.JobStateScheduled,
}

// An audit compares River's jobs with the orders' histories.
type audit struct {
	t      *testing.T
	db     *sql.DB
	orders *Orders
	river  *river.Client[*sql.Tx]
}

func newAudit(c *crowd) audit {
	t, db := c.t, c.database.open(c.t)
	var driver riverdriver.Driver[*sql.Tx] = riverdatabasesql.New(db)
	if c.database.dialect == sqlstore.SQLite {
		driver = riversqlite.New(db)
	}
	a := audit{t, db, must(sqlstore.Open(t.Context(), db, c.database.dialect, OrderMachine, sqlstore.Options{Paused: true})), must(river.NewClient(driver, &river.Config{}))}
	t.Cleanup(func() { _ = a.orders.Close() })
	// Reading a history fires the timeouts that are due, and their jobs have to follow.
	check(jobsOf(a.orders).Attach(a.river))
	return a
}

type job struct {
	*rivertype.JobRow `json:"-"`

	Order   string `json:"id"`
	Name    string
	Version uint64
}

// reason is that of the move which the job's result makes.
func (j job) reason() string { return fmt.Sprintf("the work of %s, job %d", j.Name, j.ID) }

func (a audit) jobs(states ...rivertype.JobState) (jobs []job) {
	params := river.NewJobListParams().Kinds("fsmkit.work", "fsmkit.notice").First(1000)
	if len(states) > 0 {
		params = params.States(states...)
	}
	for {
		page := must(a.river.JobList(a.t.Context(), params))
		if len(page.Jobs) == 0 {
			return jobs
		}
		for _, row := range page.Jobs {
			j := job{JobRow: row}
			check(json.Unmarshal(row.EncodedArgs, &j))
			jobs = append(jobs, j)
		}
		params = params.After(page.LastCursor)
	}
}

func (a audit) history(id string) store.History[Order, OrderEvent] {
	return must(a.orders.History(a.t.Context(), store.Key{ID: id}))
}

// checkRunningJobs requires that no kill has come between firing a result and completing its job.
func (a audit) checkRunningJobs() {
	for _, j := range a.jobs(rivertype.JobStateRunning) {
		fired := slices.ContainsFunc(a.history(j.Order).Records, func(r store.Record[OrderEvent]) bool { return r.Reason == j.reason() })
		if fired && must(a.river.JobGet(a.t.Context(), j.ID)).State != rivertype.JobStateCompleted {
			a.t.Errorf("job %d has fired its result at %s, and may run again", j.ID, j.Order)
		}
	}
}

// checkHistory requires one move for each accepted request and at most one for each job,
// and exactly the jobs that the moves call for.
func (a audit) checkHistory(o *order, jobs []job) {
	if err := a.orders.Verify(a.t.Context(), store.Key{ID: o.id}); err != nil {
		a.t.Error(err)
	}
	var haveJobs, wantJobs, requests []string
	mayFire := map[string]bool{}
	for _, j := range jobs {
		haveJobs, mayFire[j.reason()] = append(haveJobs, fmt.Sprint(j.Name, " ", j.Version)), j.State == rivertype.JobStateCompleted
	}
	history := a.history(o.id)
	m := history.Initial
	for _, record := range history.Records {
		move := must(OrderMachine.Apply(m, record.Event))
		if m = move.After; m.In(OrderStateCharging) && slices.Contains(move.Entered, OrderStateCharging) {
			wantJobs = append(wantJobs, fmt.Sprint("charging ", m.Version()))
		}
		switch {
		case m.In(OrderStateLapsed) && record.Timeout:
			wantJobs = append(wantJobs, "lapse 0")
		case record.Actor != "riverwork":
			requests = append(requests, record.ID)
		case !mayFire[record.Reason]:
			a.t.Errorf("version %d of %s is a second result of its job, or that of none", record.Version, o.id)
		}
		delete(mayFire, record.Reason)
	}
	slices.Sort(haveJobs)
	if slices.Sort(wantJobs); !slices.Equal(haveJobs, wantJobs) {
		a.t.Errorf("%s has the jobs %q, and its moves call for %q", o.id, haveJobs, wantJobs)
	}
	if slices.Sort(requests); !slices.Equal(requests, slices.Sorted(maps.Keys(o.accepted))) {
		a.t.Errorf("%s has moved for %q, and accepted %v", o.id, requests, o.accepted)
	}
}
