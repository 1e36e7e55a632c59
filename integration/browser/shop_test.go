package browser

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
)

type orderStore = *sqlstore.Store[Order, OrderState, OrderEvent]

// stuck is the one order of its customer that has been in one state for a day.
var stuck = store.Key{Namespace: "eu", ID: "order-1042"}

const markup = `<img src=x onerror="document.title='markup'">`

// A database can be opened any number of times, as by each replica.
type database struct {
	dialect     sqlstore.Dialect
	driver, dsn string
}

func sqliteFile(t testing.TB) database {
	return database{sqlstore.SQLite, "sqlite", "file:" + filepath.Join(t.TempDir(), "shop.db") + "?_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=synchronous(off)"}
}

func postgresSchema(t testing.TB) database {
	return database{sqlstore.PostgreSQL, "pgx", postgres.With(postgres.DSN(t), "synchronous_commit", "off")}
}

func (d database) open(t testing.TB) (orderStore, *sql.DB) {
	db, err := sql.Open(d.driver, d.dsn)
	ok(t, err)
	t.Cleanup(func() { _ = db.Close() })
	orders, err := sqlstore.Open(t.Context(), db, d.dialect, OrderMachine, sqlstore.Options{Paused: true})
	ok(t, err)
	t.Cleanup(func() { _ = orders.Close() })
	return orders, db
}

// openShop returns a store with the orders of the last two days, which have passed in fake time.
func openShop(t *testing.T, d database) orderStore {
	now := time.Now()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now.Add(-52 * time.Hour)))
		orders, _ := d.open(t)
		trade(t, orders)
	})
	orders, db := d.open(t)
	_, err := db.Exec(`UPDATE fsm_order SET value = '{"state": "on_hold", "version": 1, "data": {"customer": "cycle shop", "cents": "many"}}' WHERE id = 'order-1085'`)
	ok(t, err)
	return orders
}

func trade(t *testing.T, orders orderStore) {
	address := Address{Street: "12 Harbour Road", City: "Leith", DoorCode: "4711"}
	create := func(key store.Key, data OrderData) {
		data.Address, data.PayBy = address, time.Now().Add(14*24*time.Hour).Truncate(time.Hour)
		m, err := NewOrder(data)
		ok(t, err)
		_, err = orders.Create(t.Context(), key, m)
		ok(t, err)
	}
	fire := func(key store.Key, e OrderEvent, actor, reason string) {
		_, err := orders.FireWith(t.Context(), key, e, store.FireOptions{Actor: actor, Reason: reason})
		ok(t, err)
	}

	create(stuck, OrderData{Customer: "acme", Cents: 12900})
	time.Sleep(20 * time.Minute)
	fire(stuck, OrderEventAmend{Cents: 14900, Express: true, PayBy: time.Now().Add(7 * 24 * time.Hour).Truncate(time.Hour), Address: address}, "checkout", "Changed to express")
	fire(stuck, OrderEventDeliver{SignedBy: "front desk"}, "courier", "")
	time.Sleep(24 * time.Hour)
	_, err := orders.Get(t.Context(), stuck) // fires the reminder
	ok(t, err)

	time.Sleep(5 * time.Hour)
	for i := range 230 {
		key := store.Key{Namespace: "wholesale", ID: fmt.Sprint("lot-", i)}
		create(key, OrderData{Customer: "kettles", Cents: 5000})
		if i%10 == 0 {
			fire(key, OrderEventHold{}, "support", "It is out of stock")
		}
	}
	customers, namespaces := []string{"acme", "bakery", "cycle shop", "dairy", "florist"}, []string{"eu", "us"}
	path := []OrderEvent{OrderEventPay{Receipt: "r-2041"}, OrderEventShip{Carrier: CarrierPost}, OrderEventDeliver{SignedBy: "front desk"}}
	for i := range 45 {
		key := store.Key{Namespace: namespaces[i%2], ID: fmt.Sprint("order-", 1043+i)}
		create(key, OrderData{Customer: customers[i%5], Express: i%3 == 0, Cents: int64(990 + 350*i)})
		for _, e := range path[:min(i%6, 3)] {
			time.Sleep(4 * time.Minute)
			fire(key, e, "", "")
		}
		if i%12 == 1 {
			fire(key, OrderEventHold{}, "support", "The address is in doubt")
		}
		time.Sleep(20 * time.Minute)
	}
	odd := store.Key{Namespace: "us", ID: markup}
	create(odd, OrderData{Customer: markup, Cents: 1, Note: strings.Repeat(markup+"\n", 2000)})
	fire(odd, OrderEventPay{Receipt: markup}, markup, markup)
}
