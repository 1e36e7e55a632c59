//go:build linux

package stores

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/loan/first"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

var migrated = flag.Int("migrate", 0, "how many entries the tests of migrations use, such as 1000000")

// migratorVariable holds a database, and makes TestMigrator a process that opens it.
const migratorVariable = "FSMKIT_STORE_MIGRATOR"

func TestMigrator(t *testing.T) {
	text := os.Getenv(migratorVariable)
	if text == "" {
		t.Skip("it is another test's process")
	}
	var d database
	ok(t, json.Unmarshal([]byte(text), &d))
	open(t, d, first.LoanMachine, sqlstore.Options{Paused: true})
	// Unlike the usage that its parent can ask for, this does not count the parent's own memory.
	status, err := os.ReadFile("/proc/self/status")
	ok(t, err)
	fmt.Println(peakMemory.FindString(string(status)))
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func startMigrator(t *testing.T, d database) *exec.Cmd {
	text, err := json.Marshal(d)
	ok(t, err)
	self, err := os.Executable()
	ok(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestMigrator$")
	cmd.Env = append(os.Environ(), migratorVariable+"="+string(text))
	cmd.Stdout, cmd.Stderr = new(strings.Builder), t.Output()
	ok(t, cmd.Start())
	return cmd
}

// awaitMigrator returns what it has printed.
func awaitMigrator(t *testing.T, cmd *exec.Cmd) string {
	err := cmd.Wait()
	if err != nil {
		t.Fatal(err, cmd.Stdout)
	}
	return fmt.Sprint(cmd.Stdout)
}

// frozenLoans is how many the dump of version 2 has.
const frozenLoans = 7

// fillVersion2 restores that dump, and copies its loans with their histories until there are n. The
// copies of a loan have the same remainder of seq.
func fillVersion2(t *testing.T, d database, n int) *sql.DB {
	const (
		columns = `namespace, state, version, created_at, updated_at, finished_at, due_at, expires_at, retention, evictable, deadlines, value,
			spec, history_spec, spec_version, active, clocks, max_history`
		// The count of version 2 slows down within a transaction.
		batch = 2000
	)
	d.restore(t, "v2/loans")
	db := d.unsynced().connect(t)
	for done := frozenLoans; done < n; done += batch {
		numbers := fmt.Sprintf(`WITH RECURSIVE numbers(n) AS (SELECT %d UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)`, done+1, min(done+batch, n))
		original := fmt.Sprintf(`seq <= %d AND seq = (n - 1) %% %[1]d + 1`, frozenLoans)
		execute(t, db,
			numbers+` INSERT INTO fsm_loan (id, `+columns+`) SELECT 'copy ' || n, `+columns+` FROM numbers CROSS JOIN fsm_loan WHERE `+original+` ORDER BY n`,
			numbers+` INSERT INTO fsm_loan_history SELECT n, version, at, event, args, note, checkpoint FROM numbers CROSS JOIN fsm_loan_history WHERE `+original)
	}
	return db
}

// loanKinds returns the different rows among the loans, and how many there are of each.
func loanKinds(t *testing.T, db *sql.DB) []string {
	return column[string](t, db, fmt.Sprintf(`
		SELECT concat_ws(' ', seq %% %d, value, visits, deadlines, clocks, wake_at IS NULL, records, filed) || ': ' || count(*) FROM (
			SELECT *, (SELECT count(*) FROM fsm_loan_history WHERE seq = e.seq) AS records, (SELECT count(*) FROM "fsm_loan$index" WHERE seq = e.seq) AS filed
			FROM fsm_loan AS e
		) AS loans GROUP BY seq %% %[1]d, value, visits, deadlines, clocks, wake_at IS NULL, records, filed ORDER BY 1`, frozenLoans))
}

// checkMigrated compares n loans with what becomes of the dump by itself.
func checkMigrated(t *testing.T, db *sql.DB, n int, empty database) {
	empty.restore(t, "v2/loans")
	_, few := open(t, empty, first.LoanMachine, sqlstore.Options{Paused: true})
	want := loanKinds(t, few)
	for remainder, kind := range want {
		copies := n / frozenLoans
		if remainder != 0 && remainder <= n%frozenLoans {
			copies++
		}
		want[remainder] = fmt.Sprint(kind[:len(kind)-1], copies)
	}
	same(t, "the loans", loanKinds(t, db), want)
	same(t, "unfinished migrations", count(t, db, `fsm_loan_schema WHERE settings LIKE '%converting%'`), 0)
}

func TestSQLiteMigrationSurvivesKills(t *testing.T)   { testMigrationSurvivesKills(t, newSQLite) }
func TestPostgresMigrationSurvivesKills(t *testing.T) { testMigrationSurvivesKills(t, newPostgres) }

func testMigrationSurvivesKills(t *testing.T, newDatabase func(testing.TB) database) {
	long.Only(t)
	t.Parallel()
	d, n := newDatabase(t), max(*migrated, 10_000)
	db := fillVersion2(t, d, n)
	killOnce := func(what string, holds func() bool) {
		cmd := startMigrator(t, d)
		for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
			if time.Since(start) > 5*longWait {
				t.Fatal("gave up waiting until " + what)
			}
		}
		ok(t, cmd.Process.Kill())
		mentions(t, cmd.Wait(), "killed")
	}
	isConverted := func(seq int) bool {
		return db.QueryRow(fmt.Sprint(`SELECT seq FROM fsm_loan WHERE visits IS NOT NULL AND seq = `, seq)).Scan(&seq) == nil
	}

	killOnce("the tables are being altered", func() bool { return isLockedOrMigrated(db, d) })
	for _, seq := range []int{1, n / 3} {
		killOnce(fmt.Sprint("entry ", seq, " has its visits"), func() bool { return isConverted(seq) })
	}
	same(t, "the last entry has its visits", isConverted(n), false)
	// Two replicas finish it together.
	one, other := startMigrator(t, d), startMigrator(t, d)
	awaitMigrator(t, one)
	awaitMigrator(t, other)
	checkMigrated(t, db, n, newDatabase(t))
}

// isLockedOrMigrated reports whether a migration has begun to change the tables.
func isLockedOrMigrated(db *sql.DB, d database) bool {
	probe := `UPDATE fsm_loan SET due_at = due_at WHERE false`
	if d.Dialect == sqlstore.PostgreSQL {
		probe = `DO $$ BEGIN LOCK fsm_loan IN ACCESS SHARE MODE NOWAIT; PERFORM due_at FROM fsm_loan LIMIT 0; END $$`
	}
	return errOf(db.Exec(probe)) != nil
}

func TestSQLiteMigrationMemory(t *testing.T)   { testMigrationMemory(t, newSQLite) }
func TestPostgresMigrationMemory(t *testing.T) { testMigrationMemory(t, newPostgres) }

func testMigrationMemory(t *testing.T, newDatabase func(testing.TB) database) {
	if *migrated == 0 {
		t.Skip("it needs -migrate")
	}
	var peaks []float64
	for _, n := range []int{*migrated / 10, *migrated} {
		d := newDatabase(t)
		db := fillVersion2(t, d, n)
		start, cmd := time.Now(), startMigrator(t, d)
		peak, err := strconv.ParseFloat(peakMemory.FindStringSubmatch(awaitMigrator(t, cmd))[1], 64)
		ok(t, err)
		peaks = append(peaks, peak)
		t.Logf("%d entries: %v, %v of processor time, %.1f MiB at most", n, time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), peak/1024)
		checkMigrated(t, db, n, newDatabase(t))
	}
	if ratio := peaks[1] / peaks[0]; ratio > 1.5 {
		t.Errorf("ten times the entries take %.1f times the memory", ratio)
	}
}
