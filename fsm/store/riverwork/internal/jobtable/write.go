package jobtable

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A Completion is the end of a job whose result is being committed.
type Completion struct {
	ID int64 `json:"id"`
	// Metadata is merged into the job's, if it has had more than one attempt.
	Metadata any `json:"metadata"`
}

// A NewJob is a job to add.
type NewJob struct {
	Kind        string          `json:"kind"`
	Queue       string          `json:"queue"`
	MaxAttempts int             `json:"max_attempts"`
	Args        json.RawMessage `json:"args"`
}

// ErrEnded means that a job cannot be completed.
var ErrEnded = errors.New("riverwork: the job had been cancelled, deleted or completed")

// An Advance completes some jobs, and adds others as running in a client unless their queue is paused.
type Advance struct {
	Ended   []Completion
	Started []NewJob
	Client  string
	// IDs has those of the jobs that have been added as running, by their idempotency keys.
	IDs map[string]int64

	completed int
}

// Statement returns an advance as a statement for PostgreSQL.
func (t *Table) Statement(a *Advance) *backend.Statement {
	args := []any{jsonList(a.Ended), t.moment(time.Now()), jsonList(a.Started), a.Client}
	return &backend.Statement{Text: t.text("advance"), Args: args, Each: t.noting(a), Done: a.check}
}

// Advance makes one on SQLite, in a transaction from the table's own pool.
func (t *Table) Advance(ctx context.Context, tx *sql.Tx, a *Advance) error {
	now, note := t.moment(time.Now()), func(rows *sql.Rows) error { return t.noting(a)(rows.Scan) }
	if len(a.Ended) > 0 {
		if err := t.write(ctx, tx, "complete", note, jsonList(a.Ended), now); err != nil {
			return err
		}
	}
	if len(a.Started) > 0 {
		if err := t.write(ctx, tx, "insertStarted", note, jsonList(a.Started), now, a.Client); err != nil {
			return err
		}
	}
	return a.check()
}

// noting returns the function that takes the rows of an advance. That of a completion has an empty key.
func (t *Table) noting(a *Advance) func(scan func(...any) error) error {
	return func(scan func(...any) error) error {
		var id int64
		var key sql.NullString
		err := scan(&id, &key)
		if key.String != "" {
			a.IDs[key.String] = id
		} else if key.Valid {
			a.completed++
		}
		t.saw(id)
		return err
	}
}

func (a *Advance) check() error {
	if a.completed < len(a.Ended) {
		return ErrEnded
	}
	return nil
}

func jsonList[T any](rows []T) string {
	if len(rows) == 0 {
		return "[]"
	}
	return jsonText(rows)
}

// Start marks jobs as running in a client, and returns their IDs. It leaves out those that have been tried
// already, and those of a queue that is paused.
func (t *Table) Start(ctx context.Context, client string, ids []int64) (started []int64, err error) {
	t.saw(ids[0])
	err = t.write(ctx, nil, "start", t.collect(&started), jsonText(ids), t.moment(time.Now()), client)
	return started, err
}

// An Outcome is how an attempt has ended.
type Outcome struct {
	ID int64 `json:"id"`
	// Key is the job's idempotency key. SQLite gives the ID of a job that was rolled back to another.
	Key string `json:"key"`
	// Attempt is its number, and Used how many count as made afterwards.
	Attempt int                `json:"attempt"`
	Used    int                `json:"used"`
	State   rivertype.JobState `json:"state"`
	// Next is when to try again, or zero if the job has ended.
	Next  time.Time               `json:"-"`
	Error *rivertype.AttemptError `json:"error,omitzero"`
	// Metadata is merged into the job's.
	Metadata json.RawMessage `json:"metadata,omitzero"`
}

// Settle records outcomes. It passes over that of an attempt which is no longer its job's latest.
func (t *Table) Settle(ctx context.Context, outcomes []*Outcome) error {
	type row struct {
		*Outcome
		Next string `json:"next,omitzero"`
	}
	rows := make([]row, len(outcomes))
	for i, outcome := range outcomes {
		rows[i].Outcome = outcome
		if !outcome.Next.IsZero() {
			rows[i].Next = t.moment(outcome.Next)
		}
		t.saw(outcome.ID)
	}
	return t.write(ctx, nil, "settle", nil, jsonText(rows), t.moment(time.Now()))
}

// Rewrite replaces a job's arguments, and merges metadata into its own if that still has a result.
func (t *Table) Rewrite(ctx context.Context, id int64, args, metadata any) error {
	return t.write(ctx, nil, "rewrite", nil, id, jsonText(args), jsonText(metadata))
}

// Delete deletes a job, even if it is running.
func (t *Table) Delete(ctx context.Context, id int64) error {
	return t.write(ctx, nil, "delete", nil, id)
}

// Move puts a job in another queue, if it is still available.
func (t *Table) Move(ctx context.Context, id int64, queue string) error {
	return t.write(ctx, nil, "move", nil, id, queue)
}

// Retry makes a job available now.
func (t *Table) Retry(ctx context.Context, id int64) error {
	ctx, cancel := context.WithTimeout(ctx, t.Deadline)
	defer cancel()
	_, err := t.client.JobRetry(ctx, id)
	return err
}

// Erase deletes the jobs of an entry, and of earlier ones under its key, that have nothing left to do. It
// returns the queue of one that is left, or nothing. tx may be nil.
func (t *Table) Erase(ctx context.Context, tx *sql.Tx, namespace, id string, seq int64) (queue string, err error) {
	if t.SQLite && tx == nil { // its second statement counts on no job having ended since the first
		err = t.Transact(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
			queue, err = t.Erase(ctx, tx, namespace, id, seq)
			return err
		})
		return queue, err
	}
	if err := t.write(ctx, tx, "erase", nil, t.Store, namespace, id, seq); err != nil {
		return "", err
	}
	err = t.write(ctx, tx, "findUnerased", func(rows *sql.Rows) error { return rows.Scan(&queue) }, t.Store, namespace, id, seq)
	return queue, err
}

// pageSize is the LIMIT of the statements that are repeated.
const pageSize = 1000

func (t *Table) repeat(ctx context.Context, name string, args ...any) error {
	for {
		var ids []int64
		if err := t.write(ctx, nil, name, t.collect(&ids), args...); err != nil || len(ids) < pageSize {
			return err
		}
	}
}

// Schedule makes the jobs available that are to be tried again by a moment. River does not fetch them early.
func (t *Table) Schedule(ctx context.Context, by time.Time) error {
	return t.repeat(ctx, "schedule", t.Store, t.moment(by))
}

// Clean deletes the jobs that came to a state before a moment.
func (t *Table) Clean(ctx context.Context, state rivertype.JobState, before time.Time) error {
	return t.repeat(ctx, "clean", t.Store, t.moment(before), string(state))
}

// Tidy deletes what clients have left behind: escorts that never ran, their queues, and on SQLite River's
// notifications. River renews the row of a queue that is in use every ten minutes.
func (t *Table) Tidy(ctx context.Context) error {
	for name, age := range map[string]time.Duration{"dropEscorts": time.Minute, "dropEscortQueues": time.Hour, "dropNotifications": 5 * time.Minute} {
		if t.statements[name] == "" {
			continue
		}
		if err := t.write(ctx, nil, name, nil, t.moment(time.Now().Add(-age))); err != nil {
			return err
		}
	}
	return nil
}
