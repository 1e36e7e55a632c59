package stores

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
)

func TestPostgresSlowCountsHoldUpNoRead(t *testing.T) {
	t.Parallel()
	s, db := open(t, newPostgres(t).unsynced(), generated.TaskMachine, sqlstore.Options{Paused: true, HoldTimeout: time.Hour})
	// A count by an indexed field needs this table, and Get does not.
	tx, err := db.BeginTx(t.Context(), nil)
	ok(t, err)
	ok(t, errOf(tx.ExecContext(t.Context(), `LOCK TABLE "fsm_task$index"`)))
	var counts sync.WaitGroup
	for range 20 {
		counts.Go(func() {
			query := store.Query[generated.TaskState]{AllNamespaces: true, Where: []fsm.Match{generated.TaskByAction("any")}}
			if _, err := s.Count(t.Context(), query); err != nil {
				t.Error(err)
			}
		})
	}
	defer counts.Wait()
	defer func() { ok(t, tx.Rollback()) }()
	eventually(t, "the counts to wait", func() bool {
		return count(t, db, `pg_locks WHERE relation = '"fsm_task$index"'::regclass AND NOT granted`) >= 4
	})
	ctx, cancel := context.WithTimeout(t.Context(), longWait)
	defer cancel()
	for range 50 {
		is(t, errOf(s.Get(ctx, key("none"))), store.ErrNotFound)
	}
}
