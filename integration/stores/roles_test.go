package stores

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// Roles belong to a whole server, so these tests have one of their own.
func TestPostgresRoles(t *testing.T) {
	t.Parallel()
	server := database{sqlstore.PostgreSQL, postgresDriver, postgres.StartCluster(t).DSN}.unsynced()
	execute(t, server.connect(t), `CREATE ROLE prod LOGIN`, `CREATE ROLE staging LOGIN`, `CREATE ROLE "the-app" LOGIN`, `CREATE ROLE reader LOGIN`)
	run := func(name string, test func(*testing.T, database)) {
		t.Run(name, func(t *testing.T) {
			db := server.connect(t)
			execute(t, db, `DROP SCHEMA IF EXISTS prod, staging, "Old-Prod" CASCADE`,
				`CREATE SCHEMA AUTHORIZATION prod`, `CREATE SCHEMA AUTHORIZATION staging`, `GRANT USAGE ON SCHEMA prod, staging TO PUBLIC`)
			test(t, server)
		})
	}
	for name, test := range (cases{"another role's statement": triggersKeepToTheirSchema, "a renamed schema": triggersFollowTheirSchema}) {
		run(name+", in new tables", test)
		run(name+", in migrated tables", func(t *testing.T, server database) {
			for _, role := range []string{"prod", "staging"} {
				execute(t, server.with("user", role).connect(t), frozen(t, "v1/postgres.sql"), `TRUNCATE fsm_order RESTART IDENTITY`)
			}
			test(t, server)
		})
	}
	run("grants on the first release's tables", grantsOutlastTheMigration)
	run("the manual's grants", manualsGrants)
}

// owned opens the store in a role's own schema, and puts the finished order a in it.
func owned(t *testing.T, server database, role string) (*orders, *sql.DB) {
	s, db := openOrders(t, server.with("user", role))
	create(t, s, "a", order.OrderData{})
	ok(t, errOf(s.FireWith(t.Context(), key("a"), order.OrderEventPay{}, store.FireOptions{ID: "r"})))
	return s, db
}

func untouched(t *testing.T, s *orders, db *sql.DB) {
	t.Helper()
	ok(t, errors.Join(s.Verify(t.Context(), key("a")), errOf(s.History(t.Context(), key("a")))))
	same(t, "the requests", count(t, db, `"fsm_order$requests"`), 1)
	auditTables(t, db)
}

func triggersKeepToTheirSchema(t *testing.T, server database) {
	prod, prodDB := owned(t, server, "prod")
	staging, stagingDB := owned(t, server, "staging")
	execute(t, stagingDB, `GRANT ALL ON ALL TABLES IN SCHEMA staging TO prod`)
	for _, statement := range []string{`DELETE FROM staging.fsm_order`, `TRUNCATE staging.fsm_order`} {
		// The search path must be the caller's again once a trigger has run.
		same(t, "the schema afterwards", inTransaction(t, prodDB, statement, `SELECT current_schema()`), "prod")
		untouched(t, prod, prodDB)
		create(t, staging, "a", order.OrderData{})
		auditTables(t, stagingDB)
	}

	guest, _ := openOrders(t, server.with("user", "prod").with("search_path", "staging"))
	create(t, guest, "b", order.OrderData{})
	untouched(t, prod, prodDB)
	auditTables(t, stagingDB)
}

func inTransaction(t *testing.T, db *sql.DB, statement, query string) (answer string) {
	t.Helper()
	tx, err := db.Begin()
	ok(t, err)
	ok(t, errors.Join(errOf(tx.Exec(statement)), tx.QueryRow(query).Scan(&answer), tx.Commit()))
	return answer
}

func triggersFollowTheirSchema(t *testing.T, server database) {
	first, _ := owned(t, server, "prod")
	ok(t, first.Close())
	execute(t, server.connect(t), `ALTER SCHEMA prod RENAME TO "Old-Prod"`, `CREATE SCHEMA AUTHORIZATION prod`)
	successor, successorDB := owned(t, server, "prod")
	old, oldDB := openOrders(t, server.with("user", "prod").with("search_path", `"Old-Prod"`))
	ok(t, old.Delete(t.Context(), key("a")))
	create(t, old, "b", order.OrderData{})
	untouched(t, successor, successorDB)
	auditTables(t, oldDB)
}

func guestOf(server database, role string) database {
	return server.with("user", role).with("search_path", "prod")
}

// useEveryTable leaves the open order a.
func useEveryTable(t *testing.T, d database) {
	s, db := open(t, d, order.OrderMachine, sqlstore.Options{Policy: store.Policy{Capacity: 10, MaxHistory: 1}})
	for _, id := range []string{"a", "b"} {
		create(t, s, id, order.OrderData{}, order.OrderEventAdd{}, order.OrderEventAdd{})
		ok(t, errOf(s.FireWith(t.Context(), key(id), order.OrderEventAdd{}, store.FireOptions{ID: "r"})))
	}
	ok(t, errors.Join(s.Purge(t.Context(), key("b")), errOf(s.Upgrade(t.Context(), sqlstore.UpgradeOptions{}))))
	auditTables(t, db)
}

func grantsOutlastTheMigration(t *testing.T, server database) {
	const tables = `fsm_order, fsm_order_history, fsm_order_counts, fsm_order_schema`
	owner, app := server.with("user", "prod"), guestOf(server, "the-app")
	execute(t, owner.connect(t), frozen(t, "v1/postgres.sql"), `TRUNCATE fsm_order`,
		fmt.Sprintf(`GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO "the-app"; GRANT SELECT ON %[1]s TO reader`, tables))
	mentions(t, tryOpen(app.connect(t), app.Dialect, order.OrderMachine, sqlstore.Options{}), "migrating", "the role that owns them")

	// It may be neither the owner nor the application that migrates.
	_, db := openOrders(t, server.with("search_path", "prod"))
	useEveryTable(t, app)
	testReadOnly(t, guestOf(server, "reader"))
	same(t, "the new tables that the reader may write", count(t, db, `pg_tables WHERE schemaname = 'prod'
		AND has_table_privilege('reader', format('%I.%I', schemaname, tablename), 'INSERT, UPDATE, DELETE')`), 0)
	execute(t, owner.connect(t), `TRUNCATE fsm_order`)
}

func manualsGrants(t *testing.T, server database) {
	_, db := openOrders(t, server.with("user", "prod"))
	execute(t, db, `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA prod TO "the-app"`, `GRANT SELECT ON ALL TABLES IN SCHEMA prod TO reader`)
	useEveryTable(t, guestOf(server, "the-app"))
	execute(t, db, `REVOKE INSERT, UPDATE, DELETE ON fsm_order_schema FROM "the-app"`)
	s, _ := openOrders(t, guestOf(server, "the-app"))
	create(t, s, "b", order.OrderData{}, order.OrderEventPay{})
	mentions(t, errOf(s.CreateWith(t.Context(), key("c"), newOrder(t, order.OrderData{}), store.Policy{Capacity: 10})), "permission denied", "fsm_order_schema")

	testReadOnly(t, guestOf(server, "reader"))
	// As on a hot standby. lib/pq asks for the right to write in every transaction.
	server.Driver = postgres.Driver
	testReadOnly(t, guestOf(server, "prod").with("default_transaction_read_only", "on"))
}
