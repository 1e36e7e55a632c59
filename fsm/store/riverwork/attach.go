package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
	"github.com/fsmkit/fsmkit/fsm/store/internal/postgres"
	"github.com/fsmkit/fsmkit/fsm/store/internal/sqlite"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// A link is how a follower reaches River.
type link struct {
	// client adds the jobs that wait.
	client *river.Client[*sql.Tx]
	table  *jobtable.Table
	// config is nil if the client is the program's own. runner is nil if River makes every attempt.
	config *river.Config
	runner *runner
	// outcomes lets the runner's attempts that end together share a statement.
	outcomes batch.Batcher
}

// checkAttach returns why client cannot be attached, if it cannot. It changes nothing.
func (f *follower) checkAttach(client *river.Client[*sql.Tx]) error {
	switch {
	case len(f.mistakes) > 0:
		return errors.Join(f.mistakes...)
	case client == nil:
		return invalid("the client is nil")
	case f.link.Load() != nil:
		return invalid("the jobs of table %s are attached already", f.tables.Table)
	case !f.store.Unused():
		return invalid("the store of table %s has been started or used; open it with Options.Paused, and attach its jobs first", f.tables.Table)
	}
	// River checks all the jobs of a call before it adds any, and the last of these stops it there.
	var trial []river.InsertManyParams
	for _, queue := range f.queues {
		trial = append(trial, river.InsertManyParams{Args: workArgs{}, InsertOpts: &river.InsertOpts{Queue: queue}})
	}
	_, err := client.InsertManyTx(context.Background(), nil, append(trial, river.InsertManyParams{Args: trialArgs{}}))
	switch {
	case errors.Is(err, errTrial):
		return nil
	case is[*river.UnknownJobKindError](err):
		return invalid("the client has Workers and would refuse these jobs; give those to AddWorkers first, or set SkipUnknownJobCheck")
	default:
		return invalid("the client would refuse these jobs: %v", err)
	}
}

// trialArgs are those of a job that cannot be added.
type trialArgs struct{ workArgs }

var errTrial = errors.New("riverwork: this is only a trial")

// MarshalJSON always fails.
func (trialArgs) MarshalJSON() ([]byte, error) { return nil, errTrial }

// attach follows checkAttach.
func (f *follower) attach(ctx context.Context, client *river.Client[*sql.Tx], config *river.Config, r *runner) error {
	table, err := jobtable.New(jobtable.Options{
		Pool: f.tables.Pool, SQLite: f.onSQLite(), Schema: client.Schema(), Store: f.tables.Table, Deadline: f.deadline(), Transact: f.transact,
	})
	if err == nil && r != nil {
		err = table.Prepare(ctx, f.store.Life)
	}
	if err != nil {
		return fmt.Errorf("riverwork: %w", err)
	}
	err = f.tables.DeclareJobs(ctx, f.sharedJobs(), func(migrated backend.Micros) backend.Micros { return inheritedSince(ctx, table, migrated) })
	if err != nil {
		return fmt.Errorf("riverwork: declaring the jobs: %w", err)
	}
	for state, w := range f.works {
		w.shared = f.tables.SharedJob(workPrefix + f.def.StateName(state))
	}
	l := &link{client: client, table: table, config: config, runner: r}
	l.outcomes.Life, l.outcomes.Run = f.store.Life, l.settleAll
	f.link.Store(l)
	if err := f.store.SetFollower(f); err != nil {
		return err
	}
	go f.keepUp(l)
	return nil
}

// firstDeploy is how long after a migration the deploy that made it is sure to have attached its jobs.
const firstDeploy = 72 * time.Hour

// inheritedSince returns when the program that wrote the tables before their migration may have begun to add
// work. Those tables do not say whether a visit has had its work, and River forgets a job a day after it completes.
// In doubt, the work counts as done, since an operator can add a job and cannot take back a charge.
func inheritedSince(ctx context.Context, table *jobtable.Table, migrated backend.Micros) backend.Micros {
	hasJobs, err := table.HasAny(ctx)
	switch {
	case hasJobs || err != nil:
		return backend.Always
	case time.Since(migrated.Time()) > firstDeploy:
		return 0
	}
	created, err := table.Created(ctx)
	if err != nil {
		return backend.Always
	}
	return backend.Ceil(created)
}

// deadline returns how long a statement may take.
func (f *follower) deadline() time.Duration {
	if dialect, ok := f.tables.Dialect.(*postgres.Dialect); ok {
		return dialect.Deadline()
	}
	return sqlite.MaxLockWait
}

// transact commits what work does, in a transaction of the store's that locks no entry.
func (f *follower) transact(ctx context.Context, work func(context.Context, *sql.Tx) error) (err error) {
	tx, err := f.tables.Begin(ctx, backend.Mode{Endless: true})
	if err != nil {
		return err
	}
	defer func() { err = tx.End(err) }()
	if err := cmp.Or(tx.Call(false, work)); err != nil {
		return err
	}
	return tx.Commit(noNews{})
}

type noNews struct{}

func (noNews) BeforeCommit() {}
