package stores

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// crashes returns how many writers to kill. The server crashes a fifth as often.
func crashes(t *testing.T) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("FSMKIT_CRASHES"), "10"))
	if err != nil || n < 1 {
		t.Fatalf("FSMKIT_CRASHES is %q; want a positive number", os.Getenv("FSMKIT_CRASHES"))
	}
	return n
}

func TestSQLiteProcessesRace(t *testing.T) {
	t.Parallel()
	testProcessesRace(t, newSQLite(t))
}

func TestPostgresProcessesRace(t *testing.T) {
	t.Parallel()
	testProcessesRace(t, newPostgres(t))
}

// The workers also race to create the tables.
func testProcessesRace(t *testing.T, d database) {
	c := &crew{t: t, job: job{Database: d}}
	workers := []*worker{c.start(), c.start(), c.start(), c.start()}
	for _, w := range workers {
		w.progress(150)
	}
	c.dismiss(workers...)
	unhooked, unacknowledged := c.audit()
	same(t, "moves without a hook", unhooked, 0)
	same(t, "writes without an acknowledgement", unacknowledged, 0)
}

func TestSQLiteCrashOfWriters(t *testing.T) {
	t.Parallel()
	testCrashOfWriters(t, newSQLite(t))
}

func TestPostgresCrashOfWriters(t *testing.T) {
	t.Parallel()
	testCrashOfWriters(t, newPostgres(t))
}

// testCrashOfWriters kills the first writers with nobody else on the database,
// so that the next has to recover it, and the rest beside two that live on.
func testCrashOfWriters(t *testing.T, d database) {
	c := &crew{t: t, job: job{Database: d}}
	random := rand.New(rand.NewPCG(1, 1))
	var survivors []*worker
	for round, rounds := 0, crashes(t); round < rounds; round++ {
		if round == rounds/2 {
			survivors = []*worker{c.start(), c.start()}
		}
		victim := c.start()
		if round%5 != 0 { // the others die around the opening of the store
			victim.progress(1 + random.Int64N(10))
		}
		time.Sleep(time.Duration(random.Int64N(int64(30 * time.Millisecond))))
		victim.kill()
	}
	for _, w := range survivors {
		w.progress(100)
	}
	c.dismiss(survivors...)
	c.audit()
	sawBatches(t, d)
}

// sawBatches checks that callers have shared transactions, whose moves have one time.
func sawBatches(t *testing.T, d database) {
	t.Helper()
	shared := count(t, d.connect(t), `(SELECT at FROM fsm_order_history WHERE event IN ('add', 'reserve') GROUP BY at HAVING count(*) > 1) AS batches`)
	t.Logf("%d transactions held several callers' moves", shared)
	same(t, "whether any moves were batched", shared > 0, true)
}

func TestPostgresCrashOfServer(t *testing.T) {
	t.Parallel()
	cluster := postgres.StartCluster(t)
	d := database{sqlstore.PostgreSQL, postgresDriver, cluster.DSN}
	c := &crew{t: t, job: job{Database: d, Outages: true}}
	workers := []*worker{c.start(), c.start(), c.start()}

	// A waiter in this process has to outlast every outage.
	s, _ := open(t, d, order.OrderMachine, sqlstore.Options{Paused: true, OnError: func(context.Context, error) {}})
	create(t, s, "awaited", order.OrderData{}, order.OrderEventAdd{})
	waiting, waited := make(chan struct{}), make(chan error, 1)
	go func() {
		waited <- errOf(s.Wait(t.Context(), key("awaited"), func(m order.Order) bool {
			if m.Version() == 2 {
				close(waiting)
			}
			return m.IsFinal()
		}))
	}()
	ok(t, errOf(s.Fire(t.Context(), key("awaited"), order.OrderEventAdd{Token: "second"})))
	receive(t, waiting)

	for range max(crashes(t)/5, 1) {
		for _, w := range workers {
			w.progress(30)
		}
		cluster.Crash(t)
	}
	for _, w := range workers {
		w.progress(30)
	}
	c.dismiss(workers...)
	c.audit()
	sawBatches(t, d)

	other, _ := openOrders(t, d)
	ok(t, errOf(other.Fire(t.Context(), key("awaited"), order.OrderEventPay{})))
	ok(t, receive(t, waited))
}
