package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"database/sql"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

const (
	beShop = "SHOP_TEST_CHILD"
	// patience outlasts River's rescue of a dead process's jobs, on a busy machine.
	patience = 4 * time.Minute
)

// TestMain lets the test binary be the shop too, so that there is a process to kill.
func TestMain(m *testing.M) {
	if os.Getenv(beShop) == "" {
		m.Run()
		return
	}
	go func() {
		// The pipe closes when the test dies, however it dies.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	main()
}

// A database is an empty one: flag gives it to the shop, and the rest to the test.
type database struct {
	flag, driver, dsn string
	dialect           sqlstore.Dialect
}

// onBoth runs test on SQLite and, if FSMKIT_POSTGRES_DSN is set, on PostgreSQL.
func onBoth(t *testing.T, test func(*testing.T, database)) {
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "my shop.db")
		test(t, database{"-sqlite=" + path, "sqlite", path + "?_txlock=immediate&_pragma=busy_timeout(30000)", sqlstore.SQLite})
	})
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		dsn := os.Getenv("FSMKIT_POSTGRES_DSN")
		if dsn == "" {
			t.Skip("FSMKIT_POSTGRES_DSN is not set; run make test-postgres")
		}
		server, schema := database{driver: "pgx", dsn: dsn}.open(t), "fsmkit_test_"+strings.ToLower(rand.Text())
		must(server.Exec("CREATE SCHEMA " + schema))
		t.Cleanup(func() { must(server.Exec("DROP SCHEMA " + schema + " CASCADE")) })
		if address, err := url.Parse(dsn); err != nil || address.Scheme == "" {
			dsn += " search_path=" + schema
		} else {
			address.RawQuery = strings.TrimPrefix(address.RawQuery+"&search_path="+schema, "&")
			dsn = address.String()
		}
		test(t, database{"-postgres=" + dsn, "pgx", dsn, sqlstore.PostgreSQL})
	})
}

func (d database) open(t *testing.T) *sql.DB {
	db := must(sql.Open(d.driver, d.dsn))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// A release is one version of the shop.
type release struct {
	name, program string
	// order is the body that places one, with $CUSTOMER and $PAY_BY.
	order string
}

var today = &release{"today", os.Args[0], `{"customer": "$CUSTOMER", "cents": 1250, "pay_by": "$PAY_BY"}`}

type process struct {
	*release
	url string
	cmd *exec.Cmd
	// read is closed when all that the process printed has been kept.
	read chan struct{}
}

// A fleet is the processes that share a database, and what they have printed.
type fleet struct {
	t *testing.T
	// ctx ends when the test gives up.
	ctx      context.Context
	giveUp   context.CancelFunc
	database database

	mu      sync.Mutex
	running []*process
	printed []string
	// failures has the requests that a process did not answer, or answered with a 5xx.
	failures []failure
}

func newFleet(t *testing.T, d database) *fleet {
	f := &fleet{t: t, database: d}
	f.ctx, f.giveUp = context.WithCancel(t.Context())
	return f
}

// start returns as soon as the process listens, which is before it has started its jobs.
func (f *fleet) start(r *release) *process {
	f.t.Helper()
	p := &process{release: r, cmd: exec.CommandContext(f.t.Context(), r.program, "-port=0", f.database.flag), read: make(chan struct{})}
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), beShop+"="+r.name), f.t.Output()
	must(p.cmd.StdinPipe())
	lines := bufio.NewScanner(must(p.cmd.StdoutPipe()))
	check(p.cmd.Start())
	f.t.Cleanup(func() { _ = p.cmd.Wait() })
	if lines.Scan(); !strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
		f.t.Fatalf("the first line of %s is %q", r.name, lines.Text())
	}
	p.url = lines.Text()
	go func() {
		defer close(p.read)
		for lines.Scan() {
			f.locked(func() { f.printed = append(f.printed, lines.Text()) })
		}
	}()
	f.locked(func() { f.running = append(f.running, p) })
	return p
}

// end sends p a signal, and returns how it ended.
func (f *fleet) end(p *process, signal os.Signal) error {
	f.locked(func() { f.running = slices.DeleteFunc(f.running, func(other *process) bool { return other == p }) })
	check(p.cmd.Process.Signal(signal))
	<-p.read
	return p.cmd.Wait()
}

func (f *fleet) kill(p *process) {
	if _ = f.end(p, os.Kill); p.cmd.ProcessState.Exited() && runtime.GOOS != "windows" {
		f.t.Errorf("%s had ended by itself: %v", p.name, p.cmd.ProcessState)
	}
}

func (f *fleet) killAll() {
	for _, p := range slices.Clone(f.running) {
		f.kill(p)
	}
}

func (f *fleet) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// await polls in real time, since the clocks are other processes'. If it runs out of
// patience, the test fails and every other wait ends.
func (f *fleet) await(what string, holds func() bool) bool {
	for began, pause := time.Now(), 10*time.Millisecond; f.ctx.Err() == nil; pause = min(pause*3/2, 2*time.Second) {
		if holds() {
			return true
		}
		if time.Since(began) > patience {
			f.t.Errorf("gave up waiting for %s", what)
			f.giveUp()
		}
		time.Sleep(pause)
	}
	return false
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
