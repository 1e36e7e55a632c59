package jobtable

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Rows yields jobs, oldest first, and stops after an error.
type Rows = iter.Seq2[*rivertype.JobRow, error]

// Jobs yields those of the numbered jobs that exist.
func (t *Table) Jobs(ctx context.Context, ids ...int64) Rows {
	return func(yield func(*rivertype.JobRow, error) bool) {
		for page := range slices.Chunk(slices.Sorted(slices.Values(ids)), 256) {
			ctx, cancel := context.WithTimeout(ctx, t.Deadline)
			list, err := t.client.JobList(ctx, river.NewJobListParams().IDs(page...).First(len(page)))
			cancel()
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range list.Jobs {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// find yields the jobs whose IDs a statement returns. They may have changed since.
func (t *Table) find(ctx context.Context, name string, args ...any) Rows {
	var ids []int64
	if err := t.read(ctx, name, t.collect(&ids), append([]any{t.Store}, args...)...); err != nil {
		return func(yield func(*rivertype.JobRow, error) bool) { yield(nil, err) }
	}
	return t.Jobs(ctx, ids...)
}

// WorkOf yields the work of an entry.
func (t *Table) WorkOf(ctx context.Context, id string, seq int64) Rows {
	return t.find(ctx, "findWork", id, seq)
}

// Lost yields the jobs that have been running since before a moment, and those that River has
// discarded although they had not given up.
func (t *Table) Lost(ctx context.Context, before time.Time) Rows {
	return t.find(ctx, "findLost", t.moment(before))
}

// Stranded yields the jobs that have been available since before a moment, in any but some queues.
func (t *Table) Stranded(ctx context.Context, before time.Time, queues []string) Rows {
	return t.find(ctx, "findStranded", t.moment(before), jsonList(queues))
}

// Uncompleted yields the jobs that will run, or that an operator may retry.
func (t *Table) Uncompleted(ctx context.Context) Rows { return t.find(ctx, "findUncompleted") }

// HasAny reports whether there is any job.
func (t *Table) HasAny(ctx context.Context) (bool, error) {
	var ids []int64
	err := t.read(ctx, "findAny", t.collect(&ids), t.Store)
	return len(ids) > 0, err
}

// Created returns when River's tables were made, rounded down to a second.
func (t *Table) Created(ctx context.Context) (time.Time, error) {
	var seconds int64
	err := t.read(ctx, "readCreated", func(rows *sql.Rows) error { return rows.Scan(&seconds) })
	return time.Unix(seconds, 0), err
}
