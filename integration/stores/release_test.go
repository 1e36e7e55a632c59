//go:build !quick

package stores

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/internal/postgres"
	"github.com/fsmkit/fsmkit/integration/stores/internal/indexed"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

// firstRelease is the commit whose processes must be able to share tables with today's.
const firstRelease = "2faf83c"

// auditByRelease is added to that commit's tests. It reads and replays every entry.
const auditByRelease = `package stores

import ("encoding/json"; "os"; "testing")

func TestAudit(t *testing.T) {
	c := &crew{t: t}
	ok(t, json.Unmarshal([]byte(os.Getenv("JOB")), &c.job))
	c.audit()
}
`

// buildRelease returns the test binary of this package as of the first release. It is a
// worker when given a job, as today's is.
func buildRelease(t *testing.T) string {
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "release.tar")
	if output, err := exec.Command("git", "-C", "../..", "archive", "--output", archive, firstRelease).CombinedOutput(); err != nil {
		t.Skipf("this copy lacks the commit %s: %v\n%s", firstRelease, err, output)
	}
	ok(t, exec.Command("tar", "-xf", archive, "-C", dir).Run())
	scratch.Write(t, filepath.Join(dir, "integration", "stores", "audit_test.go"), []byte(auditByRelease))
	program := filepath.Join(dir, "release.exe")
	scratch.Go(t, filepath.Join(dir, "integration"), "test", "-c", "-o", program, "./stores")
	return program
}

func TestSQLiteBesideTheFirstRelease(t *testing.T) {
	long.Only(t)
	d := newSQLite(t)
	d.Driver = "sqlite"
	testBesideTheFirstRelease(t, d)
}

func TestPostgresBesideTheFirstRelease(t *testing.T) {
	d := newPostgres(t)
	d.Driver = postgres.Driver
	testBesideTheFirstRelease(t, d)
}

func testBesideTheFirstRelease(t *testing.T, d database) {
	release, c := buildRelease(t), &crew{t: t, job: job{Database: d}}
	progress := func(workers ...*worker) {
		for _, w := range workers {
			w.progress(40)
		}
	}
	old := c.startProgram(release)
	progress(old)
	db := d.connect(t)
	mentions(t, errOf(db.Exec(`SELECT revision FROM fsm_order_schema`)), "revision")

	// The migration and the upgrade are made under its feet.
	today := c.start()
	progress(today, old)
	s, _ := open(t, d, indexed.OrderMachine, sqlstore.Options{Paused: true})
	is(t, errOf(s.List(t.Context(), withItems(0))), sqlstore.ErrUpgradeNeeded)
	report, err := s.Upgrade(t.Context(), sqlstore.UpgradeOptions{})
	ok(t, err)
	same(t, "entries that do not load", report.Unreadable, 0)
	progress(today, old)

	// It can be restarted, and be the only one again.
	restarted := c.startProgram(release)
	progress(restarted)
	c.dismiss(today, old)
	progress(restarted)
	c.dismiss(restarted)
	unhooked, unacknowledged := c.audit()
	same(t, "moves without a hook or an acknowledgement", unhooked+unacknowledged, 0)

	text, err := json.Marshal(c.job)
	audit := exec.Command(release, "-test.run", "^TestAudit$")
	audit.Env = append(os.Environ(), "JOB="+string(text))
	if output, failed := audit.CombinedOutput(); errors.Join(err, failed) != nil {
		t.Fatalf("the first release cannot read the tables: %v\n%s", errors.Join(err, failed), output)
	}

	same(t, "whether it has moved entries that were upgraded", count(t, db, `fsm_order WHERE spec_version < version`) > 0, true)
	byItems := map[int][]string{}
	for _, entry := range listAll(t, s, store.Query[indexed.OrderState]{AllNamespaces: true}) {
		items := entry.Machine.Data().Items
		byItems[items] = append(byItems[items], entry.Key.ID)
	}
	for items, want := range byItems {
		finds(t, s, withItems(items), want...)
	}
}

func withItems(n int) store.Query[indexed.OrderState] {
	return store.Query[indexed.OrderState]{AllNamespaces: true, Where: []fsm.Match{indexed.OrderByItems(n)}}
}
