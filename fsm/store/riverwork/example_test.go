package riverwork_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/order"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

func charge(ctx context.Context, v riverwork.Visit[order.Order]) (order.OrderEvent, error) {
	receipt, err := provider.Charge(ctx, paymentOf(v))
	return order.OrderEventCharged{Receipt: receipt}, err
}

// paymentOf is the provider's idempotency key. Only a retry after a decline changes it.
func paymentOf(v riverwork.Visit[order.Order]) string {
	return fmt.Sprint(v.Key.ID, "/", v.Machine.Data().Tries)
}

func giveUp(_ riverwork.Visit[order.Order], err error) order.OrderEvent {
	return order.OrderEventDecline{Reason: err.Error()}
}

func sendReceipt(ctx context.Context, n riverwork.Notice[order.Order, order.OrderEvent]) error {
	return mail.Send(ctx, n.After.Data().Email, n.After.Data().Receipt)
}

// must and check panic on an error.
func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "shop"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shop.db")

	db := must(sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)"))
	defer db.Close()
	orders := must(sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true}))
	defer orders.Close()

	jobs := riverwork.New(orders)
	jobs.Work(order.OrderStateCharging, charge, giveUp, riverwork.Options{Attempts: 5})
	jobs.OnEnter(order.OrderStatePaid, "receipt", sendReceipt, riverwork.Options{})
	client := must(riverwork.Start(ctx, nil, jobs))
	defer func() { check(client.Stop(context.Background())) }()

	key := store.Key{ID: "A-1"}
	must(orders.Create(ctx, key, must(order.NewOrder(order.OrderData{Email: "ann@example.com"}))))
	must(orders.Fire(ctx, key, order.OrderEventCheckout{}))
	fmt.Println(<-mail)
	// Output:
	// charging A-1/0: the provider is busy
	// charging A-1/0: done
	// to ann@example.com: receipt for A-1/0
}

// A program that runs River on pgx already keeps its client, and its migrations.
func ExampleAddWorkers() {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	db := stdlib.OpenDBFromPool(pool)
	orders := must(sqlstore.Open(ctx, db, sqlstore.PostgreSQL, order.OrderMachine, sqlstore.Options{Paused: true}))
	jobs := riverwork.New(orders)
	jobs.Work(order.OrderStateCharging, charge, giveUp, riverwork.Options{})
	workers, queues := river.NewWorkers(), map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 20}}

	check(riverwork.AddWorkers(workers, jobs))
	client := must(river.NewClient(riverpgxv5.New(pool), &river.Config{Workers: workers, Queues: queues}))

	inserter := must(river.NewClient(riverdatabasesql.New(db), &river.Config{}))
	check(jobs.Attach(inserter))
	orders.Start()
	check(client.Start(ctx))
}

var (
	provider = flakyProvider{}
	mail     = make(mailbox, 1)
)

// flakyProvider fails the first time that it sees a payment.
type flakyProvider map[string]bool

func (seen flakyProvider) Charge(_ context.Context, payment string) (receipt string, err error) {
	if !seen[payment] {
		seen[payment] = true
		fmt.Printf("charging %s: the provider is busy\n", payment)
		return "", errors.New("busy")
	}
	fmt.Printf("charging %s: done\n", payment)
	return "receipt for " + payment, nil
}

type mailbox chan string

func (m mailbox) Send(_ context.Context, to, text string) error {
	m <- "to " + to + ": " + text
	return nil
}
