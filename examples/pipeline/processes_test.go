package main

import (
	"bufio"
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

const beService = "PIPELINE_TEST_CHILD"

// TestMain lets the test binary be the service too, so that there is a process to kill.
func TestMain(m *testing.M) {
	if os.Getenv(beService) == "" {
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

// A database is an empty one: flag gives it to the service, and the rest to the test.
type database struct {
	*sql.DB
	flag    string
	dialect sqlstore.Dialect
}

// onBoth runs test on SQLite and, if FSMKIT_POSTGRES_DSN is set, on PostgreSQL.
func onBoth(t *testing.T, test func(*testing.T, database)) {
	open := func(t *testing.T, driver, dsn string) *sql.DB {
		db := must(sql.Open(driver, dsn))
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "pipeline.db")
		test(t, database{open(t, "sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(30000)"), "-sqlite=" + path, sqlstore.SQLite})
	})
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		dsn := os.Getenv("FSMKIT_POSTGRES_DSN")
		if dsn == "" {
			t.Skip("FSMKIT_POSTGRES_DSN is not set; run make test-postgres")
		}
		server, schema := open(t, "pgx", dsn), "fsmkit_test_"+strings.ToLower(rand.Text())
		must(server.Exec("CREATE SCHEMA " + schema))
		t.Cleanup(func() { must(server.Exec("DROP SCHEMA " + schema + " CASCADE")) })
		if address, err := url.Parse(dsn); err != nil || address.Scheme == "" {
			dsn += " search_path=" + schema
		} else {
			address.RawQuery = strings.TrimPrefix(address.RawQuery+"&search_path="+schema, "&")
			dsn = address.String()
		}
		test(t, database{open(t, "pgx", dsn), "-postgres=" + dsn, sqlstore.PostgreSQL})
	})
}

// A fleet is the services that share a database.
type fleet struct {
	t        *testing.T
	database database

	mu       sync.Mutex
	services []service
}

type service struct {
	url string
	cmd *exec.Cmd
}

const testSlots = 3

func (f *fleet) start() {
	cmd := exec.CommandContext(f.t.Context(), os.Args[0], "-port=0", "-lease=1s", fmt.Sprint("-slots=", testSlots), f.database.flag)
	cmd.Env, cmd.Stderr = append(os.Environ(), beService+"=1"), f.t.Output()
	must(cmd.StdinPipe())
	output := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	f.t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := output.ReadString('\n')
	if !strings.HasPrefix(line, "http://127.0.0.1:") {
		f.t.Fatalf("the service's first line is %q", line)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.services = append(f.services, service{strings.TrimSpace(line), cmd})
}

// killOldest needs another to be running. The service gets no new request first, since its port is anyone's afterwards.
func (f *fleet) killOldest() {
	f.mu.Lock()
	doomed := f.services[0]
	f.services = f.services[1:]
	f.mu.Unlock()
	check(doomed.cmd.Process.Kill())
	_ = doomed.cmd.Wait() // it says that the process was killed
}

// tenant returns the function that gives a tenant's URL at one of the services.
func (f *fleet) tenant(name string) func() string {
	return func() string {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.services[mathrand.IntN(len(f.services))].url + "/tenants/" + name
	}
}

// await polls in real time, since the clocks are other processes'. problem returns nothing once all is well.
func await(t *testing.T, problem func() string) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		switch text := problem(); {
		case text == "":
			return
		case time.Since(began) > 3*time.Minute:
			t.Fatal("gave up waiting:", text)
		}
	}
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
