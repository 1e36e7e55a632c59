package stores

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

func Example_sqlite() {
	inTempDir(runShop)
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

// inTempDir gives an example the path for a database.
func inTempDir(example func(ctx context.Context, path string) error) {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := example(context.Background(), filepath.Join(dir, "shop.db")); err != nil {
		fmt.Println(err)
	}
}

func inDatabase(example func(context.Context, *sql.DB) error) {
	inTempDir(func(ctx context.Context, path string) error {
		db, err := sql.Open("sqlite", path)
		if err != nil {
			return err
		}
		defer db.Close()
		return example(ctx, db)
	})
}

// storeOrder creates an order, and waits until its timeout has abandoned it.
func storeOrder(ctx context.Context, orders *orders) error {
	m, err := order.NewOrder(order.OrderData{TTL: time.Nanosecond})
	if err == nil {
		_, err = orders.Create(ctx, store.Key{ID: "42"}, m)
	}
	if err == nil {
		_, err = orders.Wait(ctx, store.Key{ID: "42"}, order.Order.IsFinal)
	}
	return err
}

func Example_beforeCommit() {
	inDatabase(func(ctx context.Context, db *sql.DB) error {
		if _, err := db.ExecContext(ctx, `CREATE TABLE outbox (id TEXT, event TEXT)`); err != nil {
			return err
		}
		orders, err := sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true})
		if err != nil {
			return err
		}
		defer orders.Close()
		err = orders.BeforeCommit(func(ctx context.Context, tx *sql.Tx, key store.Key, m order.OrderMove) error {
			_, err := tx.ExecContext(ctx, `INSERT INTO outbox VALUES ($1, $2)`, key.ID, m.Event.EventName())
			return err
		})
		if err != nil {
			return err
		}
		orders.Start()

		var id, event string
		err = errors.Join(storeOrder(ctx, orders), db.QueryRowContext(ctx, `SELECT * FROM outbox`).Scan(&id, &event))
		fmt.Println(id, event)
		return err
	})
	// Output: 42 abandon
}

func Example_beforeCreate() {
	inDatabase(func(ctx context.Context, db *sql.DB) error {
		if _, err := db.ExecContext(ctx, `CREATE TABLE carts (id TEXT); INSERT INTO carts VALUES ('42')`); err != nil {
			return err
		}
		orders, err := sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{Paused: true})
		if err != nil {
			return err
		}
		defer orders.Close()
		err = orders.BeforeCreate(func(ctx context.Context, tx *sql.Tx, key store.Key, _ order.Order) error {
			_, err := tx.ExecContext(ctx, `DELETE FROM carts WHERE id = $1`, key.ID)
			return err
		})
		if err != nil {
			return err
		}
		orders.Start()

		var carts int
		err = errors.Join(storeOrder(ctx, orders), db.QueryRowContext(ctx, `SELECT count(*) FROM carts`).Scan(&carts))
		fmt.Println(carts, "carts")
		return err
	})
	// Output: 0 carts
}

func Example_upgrade() {
	inDatabase(func(ctx context.Context, db *sql.DB) error {
		earlier, err := sqlstore.Open(ctx, db, sqlstore.SQLite, order.OrderMachine, sqlstore.Options{})
		if err != nil {
			return err
		}
		if err := errors.Join(storeOrder(ctx, earlier), earlier.Close()); err != nil {
			return err
		}
		orders, err := sqlstore.Open(ctx, db, sqlstore.SQLite, indexed.OrderMachine, sqlstore.Options{})
		if err != nil {
			return err
		}
		defer orders.Close()

		report, err := orders.Upgrade(ctx, sqlstore.UpgradeOptions{})
		if err != nil {
			return err
		}
		fmt.Println(report.Read, "read,", report.Changed, "changed,", report.Unreadable, "unreadable")
		return nil
	})
	// Output: 1 read, 1 changed, 0 unreadable
}
