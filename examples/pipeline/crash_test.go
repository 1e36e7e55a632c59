package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

var tenants = []string{"acme", "globex"}

// Two services share a database, and one or the other is killed while runs come in. Workers die too.
func TestCrashes(t *testing.T) {
	asked := os.Getenv("FSMKIT_CRASHES")
	kills, err := strconv.Atoi(cmp.Or(asked, "3"))
	if err != nil || kills < 1 {
		t.Fatalf("FSMKIT_CRASHES is %q; want a positive number", asked)
	}
	if asked == "" && os.Getenv("FSMKIT_LONG") != "1" {
		t.Skip("this may wait for the jobs of the dead; set FSMKIT_LONG=1")
	}
	onBoth(t, func(t *testing.T, d database) {
		f, r := &fleet{t: t, database: d}, rand.New(rand.NewPCG(1, 2))
		f.start()
		f.start()
		o := newOperator(t, d)
		readers := map[string][2]*reader{}
		for _, name := range tenants {
			tenant := f.tenant(name)
			readers[name] = [2]*reader{newReader(t, tenant, "/events/runs"), newReader(t, tenant, "/events/steps")}
			for range testSlots + 2 {
				background(t, 10*time.Second, func(ctx context.Context) { worker{tenant, silent}.work(ctx) })
			}
		}
		var customers sync.WaitGroup
		for kill := range kills {
			for i := range 4 {
				tenant, seed := f.tenant(tenants[i%len(tenants)]), r.Uint64()
				customers.Go(func() { submit(t.Context(), tenant, fmt.Sprint(kill, "-", i), rand.New(rand.NewPCG(seed, 3))) })
			}
			time.Sleep(time.Duration(r.IntN(300)) * time.Millisecond)
			o.meddle(r)
			time.Sleep(time.Duration(r.IntN(300)) * time.Millisecond)
			f.killOldest()
			o.checkSlots()
			f.start()
		}
		customers.Wait()

		await(t, o.unfinished)
		o.checkSlots()
		tally := o.audit()
		for name, pair := range readers {
			await(t, func() string {
				return cmp.Or(pair[0].differsFrom(stored(o.runs, name)), pair[1].differsFrom(stored(o.steps, name)))
			})
		}
		t.Logf("%d kills: %v", kills, tally)
		for _, what := range []string{"succeeded", "failed", "cancelled", "expired", "overrides", "purges", "jobs that lost an attempt"} {
			if kills >= 50 && tally[what] == 0 {
				t.Errorf("the run was too easy, with no %s", what)
			}
		}
	})
}

// submit starts a run. A step of an hour ends only if it is told to, so a run has one only if it is sure to be stopped.
func submit(ctx context.Context, tenant func() string, id string, r *rand.Rand) {
	steps, fate := slices.Repeat([]string{"5ms"}, 1+r.IntN(6)), r.IntN(10)
	approveBy := time.Now().Add(time.Hour)
	switch fate {
	case 0:
		approveBy = time.Now().Add(time.Second)
	case 1, 2:
		steps = append(steps, "make")
	case 3, 4:
		steps = append(steps, "1h", "1h")
	}
	body := must(json.Marshal(map[string]any{"steps": steps, "approve_by": approveBy}))
	send(ctx, tenant, http.MethodPut, "/runs/"+id, string(body), nil)
	if fate != 0 {
		send(ctx, tenant, http.MethodPost, "/runs/"+id+"/approve", "", nil)
	}
	if fate == 3 || fate == 4 {
		time.Sleep(time.Duration(r.IntN(500)) * time.Millisecond)
		send(ctx, tenant, http.MethodPost, "/runs/"+id+"/cancel", "", nil)
	}
}

// An operator has the stores in a process without their jobs.
type operator struct {
	t     *testing.T
	db    database
	runs  *Runs
	steps *Steps
	tally map[string]int
	// overridden has the runs that have been ended by hand.
	overridden map[store.Key]bool
}

func newOperator(t *testing.T, d database) *operator {
	o := &operator{t: t, db: d, tally: map[string]int{}, overridden: map[store.Key]bool{}}
	o.runs = must(sqlstore.Open(t.Context(), d.DB, d.dialect, RunMachine, sqlstore.Options{Paused: true}))
	o.steps = must(sqlstore.Open(t.Context(), d.DB, d.dialect, StepMachine, sqlstore.Options{Paused: true}))
	t.Cleanup(func() { check(errors.Join(o.runs.Close(), o.steps.Close())) })
	check(limitTenants(t.Context(), d.DB, o.steps, testSlots))
	return o
}

func all[M fsm.Machine[S], S fsm.State, E fsm.Event](s *sqlstore.Store[M, S, E], states ...S) (entries []store.Entry[M, S]) {
	for query := (store.Query[S]{AllNamespaces: true, States: states, Limit: 1000}); ; {
		page := must(s.List(context.Background(), query))
		entries, query.Cursor = append(entries, page.Entries...), page.Next
		if page.Next == "" {
			return entries
		}
	}
}

// stored returns the JSON of a tenant's machines by id.
func stored[M fsm.Machine[S], S fsm.State, E fsm.Event](s *sqlstore.Store[M, S, E], tenant string) map[string]string {
	machines := map[string]string{}
	for _, entry := range all(s) {
		if entry.Key.Namespace == tenant {
			machines[entry.Key.ID] = string(must(json.Marshal(entry.Machine)))
		}
	}
	return machines
}

// meddle overrides or purges a live run or step.
func (o *operator) meddle(r *rand.Rand) {
	runs, steps := all(o.runs, RunStateRunning, RunStateFailing, RunStateCancelling), all(o.steps, StepStateTaken)
	steps = append(steps, all(o.steps, StepStateQueued)...)
	if len(runs) == 0 || len(steps) == 0 {
		return
	}
	ctx, run, step := o.t.Context(), runs[r.IntN(len(runs))], steps[r.IntN(min(len(steps), 4))]
	options := store.FireOptions{Actor: "ops", Reason: "stuck"}
	var err error
	switch r.IntN(4) {
	case 0:
		o.overridden[run.Key] = true
		_, err = o.runs.Override(ctx, run.Key, must(RestoreRun(RunStateCancelled, 0, run.Machine.Data())), options)
		o.tally["overrides"]++
	case 1:
		_, err = o.steps.Override(ctx, step.Key, must(RestoreStep(StepStateSucceeded, 0, step.Machine.Data())), options)
		o.tally["overrides"]++
	case 2:
		err = o.runs.Purge(ctx, run.Key)
		o.tally["purges"]++
	case 3:
		err = o.steps.Purge(ctx, step.Key)
		o.tally["purges"]++
	}
	check(err)
}

// checkSlots compares the counts with the steps, in one snapshot.
func (o *operator) checkSlots() {
	rows := must(o.db.Query(`SELECT tenant, used, (SELECT count(*) FROM fsm_step WHERE namespace = tenant AND state IN ('running', 'stopping')) FROM slots`))
	defer rows.Close()
	for rows.Next() {
		var tenant string
		var used, taken int
		check(rows.Scan(&tenant, &used, &taken))
		if used != taken || taken > testSlots {
			o.t.Errorf("%s uses %d slots for %d steps", tenant, used, taken)
		}
	}
	check(rows.Err())
}

// unfinished names something that has not ended.
func (o *operator) unfinished() string {
	for _, run := range all(o.runs) {
		if !run.Machine.IsFinal() {
			return fmt.Sprint(run.Key, " is ", run.Machine)
		}
	}
	for _, step := range all(o.steps) {
		if !step.Machine.IsFinal() {
			return fmt.Sprint(step.Key, " has outlived its run, and is ", step.Machine)
		}
	}
	var jobs int
	check(o.db.QueryRow(`SELECT count(*) FROM river_job WHERE finalized_at IS NULL AND kind <> 'fsmkit.escort'`).Scan(&jobs))
	if jobs > 0 {
		return fmt.Sprint(jobs, " jobs have not ended")
	}
	return ""
}

// audit requires that each run has counted each of its steps once.
func (o *operator) audit() map[string]int {
	ctx := o.t.Context()
	for _, run := range all(o.runs) {
		o.tally[run.Machine.State().String()]++
		check(o.runs.Verify(ctx, run.Key))
		counted := map[string]int{}
		for _, record := range must(o.runs.History(ctx, run.Key)).Records {
			if ended, ok := record.Event.(RunEventStepEnded); ok {
				counted[ended.Step]++
			}
		}
		for i := range run.Machine.Data().Steps {
			mustCount := !o.overridden[run.Key] && !run.Machine.In(RunStateExpired)
			if n := counted[strconv.Itoa(i+1)]; n > 1 || n == 0 && mustCount {
				o.t.Errorf("%v has counted step %d %d times", run.Key, i+1, n)
			}
		}
	}
	for _, step := range all(o.steps) {
		o.tally["steps"]++
		cancels := slices.DeleteFunc(must(o.steps.History(ctx, step.Key)).Records, func(r store.Record[StepEvent]) bool { return r.EventName != "cancel" })
		if len(cancels) > 1 {
			o.t.Errorf("%v has been cancelled %d times", step.Key, len(cancels))
		}
	}
	var lost int
	check(o.db.QueryRow(`SELECT count(*) FROM river_job WHERE attempt > 1`).Scan(&lost))
	o.tally["jobs that lost an attempt"] = lost
	return o.tally
}
