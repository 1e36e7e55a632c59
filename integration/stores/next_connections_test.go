package stores

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// With BeforeCommit no batch is shared, and a pool without a limit would open a connection for each worker.
func TestPostgresFireNextAloneUsesFewConnections(t *testing.T) {
	t.Parallel()
	const workers, limit = 40, 16
	s, _ := open(t, newPostgres(t).unsynced(), order.OrderMachine, sqlstore.Options{Paused: true})
	var mu sync.Mutex
	var inside, most int
	add := func(n int) {
		mu.Lock()
		defer mu.Unlock()
		inside += n
		most = max(most, inside)
	}
	ok(t, s.BeforeCommit(func(ctx context.Context, tx *sql.Tx, _ store.Key, _ order.OrderMove) error {
		add(1)
		defer add(-1)
		return errOf(tx.ExecContext(ctx, `SELECT pg_sleep(0.3)`))
	}))
	for i := range workers {
		create(t, s, fmt.Sprint(i), order.OrderData{})
	}
	ok(t, together(workers, func(int) error {
		return errOf(s.FireNext(t.Context(), store.Query[order.OrderState]{AllNamespaces: true}, order.OrderEventAdd{}, store.FireOptions{}))
	}))
	if most > limit {
		t.Errorf("%d transactions were open at once, want at most %d", most, limit)
	}
}
