package main

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/riverqueue/river"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// Runs and Steps are the stores. Each tenant has a namespace in both.
type (
	Runs  = sqlstore.Store[Run, RunState, RunEvent]
	Steps = sqlstore.Store[Step, StepState, StepEvent]
)

// start makes the steps the children of a run that is running, and starts both stores.
func start(ctx context.Context, runs *Runs, steps *Steps) (*river.Client[*sql.Tx], error) {
	runJobs, stepJobs := riverwork.New(runs), riverwork.New(steps)
	riverwork.Children(runJobs, RunStateRunning, stepJobs, stepsOf,
		func(name string, s Step) RunEvent { return RunEventStepEnded{Step: name, Ok: s.In(StepStateSucceeded)} },
		func(Step) StepEvent { return StepEventCancel{} })
	// The jobs only fire events, so one that takes this long has died with its process.
	return riverwork.Start(ctx, &river.Config{JobTimeout: 3 * time.Second}, runJobs, stepJobs)
}

func stepsOf(r Run) (steps map[string]Step, err error) {
	steps = map[string]Step{}
	for i, command := range r.Data().Steps {
		if steps[strconv.Itoa(i+1)], err = NewStep(StepData{Command: command, Lease: r.Data().Lease}); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

type stepChange = sqlstore.Change[Step, StepEvent]

var errNoSlot = errors.New("the tenant has no free slot")

// limitTenants counts the steps that each tenant has taken, in the transaction of whatever changes that: a
// worker, a lease that lapses, an override or a purge. It refuses a move that would pass the limit.
func limitTenants(ctx context.Context, db *sql.DB, steps *Steps, limit int) error {
	if _, err := db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS slots (tenant TEXT PRIMARY KEY, used INTEGER NOT NULL)`); err != nil {
		return err
	}
	takesOrFrees := func(c stepChange) bool { return c.Before.In(StepStateTaken) != c.After.In(StepStateTaken) }
	return steps.BeforeChange(takesOrFrees, func(ctx context.Context, tx *sql.Tx, c stepChange) error {
		more, used := -1, 0
		if c.After.In(StepStateTaken) {
			more = 1
		}
		err := tx.QueryRowContext(ctx, `INSERT INTO slots VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET used = slots.used + $2 RETURNING used`,
			c.Key.Namespace, more).Scan(&used)
		if err == nil && more > 0 && used > limit && c.Kind == sqlstore.Move {
			return errNoSlot
		}
		return err
	})
}
