package visits

import (
	"database/sql"
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // the driver

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
)

var scripts = flag.Int("scripts", 3, "how many scripts to play on each spec and store")

// onEveryStore is what must come up in the games, and withJobs what must besides on SQL.
var (
	onEveryStore = []string{"clock", "release", "overrides", "purges"}
	withJobs     = []string{
		"worked", "failed", "added", "other", "restarts", "upgrades", "late results refused", "failures after the visit", "events held back by a failing timeout",
	}
)

// Run plays scripts on every store. machines has the generated code of the specs that Draw gives, from number zero.
func Run(t *testing.T, machines ...[3]Machine) {
	opener := func(driver, dsn string, dialect sqlstore.Dialect) func() (*sql.DB, sqlstore.Dialect) {
		return func() (*sql.DB, sqlstore.Dialect) {
			db, _ := sql.Open(driver, dsn) // it fails only for a driver that is missing
			db.SetMaxIdleConns(8)
			return db, dialect
		}
	}
	for name, newDatabase := range map[string]func(*testing.T) func() (*sql.DB, sqlstore.Dialect){
		"Memory": func(*testing.T) func() (*sql.DB, sqlstore.Dialect) { return nil },
		"SQLite": func(t *testing.T) func() (*sql.DB, sqlstore.Dialect) {
			path := filepath.Join(t.TempDir(), "drawn.db")
			return opener("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(off)", sqlstore.SQLite)
		},
		"Postgres": func(t *testing.T) func() (*sql.DB, sqlstore.Dialect) {
			return opener(postgres.Driver, postgres.DSN(t), sqlstore.PostgreSQL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "Postgres" {
				postgres.Require(t)
			}
			t.Parallel()
			tally := Tally{}
			for number, versions := range machines {
				for seed := range *scripts {
					t.Run(fmt.Sprintf("spec=%d,script=%d", number, seed), func(t *testing.T) {
						Play(t, number, versions, uint64(1000*number+seed), newDatabase(t), tally)
					})
				}
			}
			t.Log(tally)
			wanted := onEveryStore
			if name != "Memory" {
				wanted = append(withJobs, wanted...)
			}
			for _, what := range wanted {
				if tally[what] == 0 {
					t.Errorf("no script had %q", what)
				}
			}
		})
	}
}
