package stores

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func Example_sqlite() {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := runShop(context.Background(), filepath.Join(dir, "shop.db")); err != nil {
		fmt.Println(err)
	}
	// Output:
	// "42" in namespace "shop" is paid
}

func runShop(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)")
	if err != nil {
		return err
	}
	defer db.Close()
	orders, err := sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true})
	if err != nil {
		return err
	}
	defer orders.Close()
	orders.OnEnter(order.OrderStatePaid, func(_ context.Context, key store.Key, _ order.OrderMove) {
		fmt.Println(key, "is paid")
	})
	orders.Start()

	if _, err := db.ExecContext(ctx, `CREATE TABLE payments (receipt TEXT)`); err != nil {
		return err
	}
	key := store.Key{Namespace: "shop", ID: "42"}
	m, err := order.NewOrder(order.OrderData{})
	if err != nil {
		return err
	}
	if _, err := orders.Create(ctx, key, m); err != nil {
		return err
	}
	return recordPayment(ctx, db, orders, key, "r-1")
}

func recordPayment(ctx context.Context, db *sql.DB, orders *orders, key store.Key, receipt string) error {
	sqlTx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	tx := sqlstore.Join(sqlTx)
	defer func() { _ = tx.Rollback() }()

	if _, err := orders.In(tx).Fire(ctx, key, order.OrderEventPay{Receipt: receipt}); err != nil {
		return err
	}
	if _, err := sqlTx.ExecContext(ctx, `INSERT INTO payments VALUES ($1)`, receipt); err != nil {
		return err
	}
	return tx.Commit() // then the hooks run
}
