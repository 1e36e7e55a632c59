package stores

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/integration/stores/internal/order"
)

// longWait bounds the waits that only a fault would make long.
const longWait = 2 * time.Minute

// A crew is the worker processes on one database, and all that they have said.
type crew struct {
	t       testing.TB
	job     job
	mu      sync.Mutex
	facts   []fact
	started int
}

type worker struct {
	crew   *crew
	cmd    *exec.Cmd
	stdin  io.Closer
	stderr bytes.Buffer
	// writes counts its acknowledged writes, and silent is closed at the end of
	// its output.
	writes atomic.Int64
	silent chan struct{}
}

func (c *crew) start() *worker {
	c.t.Helper()
	self, err := os.Executable()
	ok(c.t, err)
	return c.startProgram(self)
}

func (c *crew) startProgram(path string) *worker {
	c.t.Helper()
	c.started++
	c.job.Number = c.started
	text, err := json.Marshal(c.job)
	ok(c.t, err)
	w := &worker{crew: c, cmd: exec.Command(path), silent: make(chan struct{})}
	w.cmd.Env = append(os.Environ(), workerVariable+"="+string(text))
	w.cmd.Stderr = &w.stderr
	w.stdin, err = w.cmd.StdinPipe()
	ok(c.t, err)
	stdout, err := w.cmd.StdoutPipe()
	ok(c.t, err)
	ok(c.t, w.cmd.Start())
	go w.listen(stdout)
	c.t.Cleanup(w.kill)
	return w
}

func (w *worker) listen(stdout io.Reader) {
	defer close(w.silent)
	for decoder := json.NewDecoder(stdout); ; {
		var f fact
		if decoder.Decode(&f) != nil {
			return
		}
		w.crew.mu.Lock()
		w.crew.facts = append(w.crew.facts, f)
		w.crew.mu.Unlock()
		if !f.Hook {
			w.writes.Add(1)
		}
	}
}

// progress waits until the worker has made n more writes.
func (w *worker) progress(n int64) {
	w.crew.t.Helper()
	giveUp := time.After(longWait)
	for goal := w.writes.Load() + n; w.writes.Load() < goal; {
		select {
		case <-time.After(time.Millisecond):
		case <-w.silent:
			err := w.cmd.Wait()
			w.crew.t.Fatalf("a worker ended early: %v\n%s", err, &w.stderr)
		case <-giveUp:
			w.crew.t.Fatalf("a worker has made no progress for %v", longWait)
		}
	}
}

// kill sends SIGKILL, unless the worker has ended.
func (w *worker) kill() {
	if w.cmd.ProcessState != nil {
		return
	}
	_ = w.cmd.Process.Kill() // if it has died by itself, stderr says why
	<-w.silent
	_ = w.cmd.Wait()
	if w.stderr.Len() > 0 {
		w.crew.t.Errorf("a worker failed: %s", &w.stderr)
	}
}

// dismiss lets workers finish in good order.
func (c *crew) dismiss(workers ...*worker) {
	c.t.Helper()
	for _, w := range workers {
		ok(c.t, w.stdin.Close())
	}
	for _, w := range workers {
		<-w.silent
		if err := w.cmd.Wait(); err != nil {
			c.t.Fatalf("a worker failed: %v\n%s", err, &w.stderr)
		}
	}
}

// audit checks the database against what the workers said, once they have all
// ended. It returns the moves that no hook was told of, and the writes that no
// worker saw acknowledged: only a crash can leave either.
func (c *crew) audit() (unhooked, unacknowledged int) {
	c.t.Helper()
	s, db := open(c.t, c.job.Database, order.OrderMachine, sqlstore.Options{Paused: true})
	unsaid := map[fact]bool{}
	query := store.Query[order.OrderState]{AllNamespaces: true}
	for more := true; more; {
		page, err := s.List(c.t.Context(), query)
		ok(c.t, err)
		same(c.t, "corrupt entries", page.Corrupt, nil)
		for _, entry := range page.Entries {
			if entry.Key.Namespace != churnNamespace {
				auditEntry(c.t, s, entry, unsaid)
			}
		}
		query.Cursor, more = page.Next, page.Next != ""
	}
	for _, f := range c.facts {
		if !unsaid[f] {
			c.t.Fatalf("%+v is not in the history, or was said twice", f)
		}
		delete(unsaid, f)
	}
	for f := range unsaid {
		if f.Hook {
			unhooked++
		} else {
			unacknowledged++
		}
	}
	auditTables(c.t, db)
	c.t.Logf("%d processes, %d acknowledgements and hooks; %d moves without a hook, %d writes without an acknowledgement",
		c.started, len(c.facts), unhooked, unacknowledged)
	return unhooked, unacknowledged
}

// auditEntry checks one history, and adds all that may have been said of it to
// facts.
func auditEntry(t testing.TB, s *orders, entry orderEntry, facts map[fact]bool) {
	t.Helper()
	same(t, "the deadlines of "+entry.Key.String(), entry.Deadlines, nil)
	ok(t, s.Verify(t.Context(), entry.Key))
	history, err := s.History(t.Context(), entry.Key)
	ok(t, err)
	same(t, "the number of records", uint64(len(history.Records)), entry.Machine.Version())
	facts[fact{Key: entry.Key}] = true
	tokens := map[string]bool{}
	// due is when the one running clock runs out.
	var due time.Time
	if entry.Key.Namespace == timedNamespace {
		due = history.Created.Add(hold)
	}
	for i, record := range history.Records {
		same(t, "the version", record.Version, uint64(i+1))
		f := factOf(entry.Key, record.Version, record.Event)
		switch record.Event.(type) {
		case order.OrderEventLapse, order.OrderEventAbandon:
			if due.IsZero() || record.At.Before(due) {
				t.Fatalf("%+v fired at %v, for the deadline %v", f, record.At, due)
			}
			due = time.Time{}
		case order.OrderEventReserve:
			due, facts[f] = record.At.Add(hold), true
		default:
			same(t, "whether "+f.Token+" was applied before", tokens[f.Token], false)
			if tokens[f.Token] = true; record.ID == "" { // a worker cannot tell whether its request was the first
				facts[f] = true
			}
		}
		f.Hook = true
		facts[f] = true
	}
	same(t, "a deadline that never fired", due, time.Time{})
}

func auditTables(t testing.TB, db *sql.DB) {
	t.Helper()
	if column[bool](t, db, `SELECT counted FROM fsm_order_schema`)[0] {
		same(t, "the counts",
			column[string](t, db, `SELECT scope || ' ' || sum(n) FROM fsm_order_counts GROUP BY scope HAVING sum(n) <> 0 ORDER BY 1`),
			column[string](t, db, `SELECT '/' || namespace || ' ' || count(*) FROM fsm_order GROUP BY namespace
				UNION ALL SELECT '* ' || count(*) FROM fsm_order HAVING count(*) > 0 ORDER BY 1`))
	}
	for _, table := range []string{"_history", "$index", "$waiting", "$requests"} {
		same(t, "rows without an entry in "+table, count(t, db, `"fsm_order`+table+`" WHERE seq NOT IN (SELECT seq FROM fsm_order)`), 0)
	}
	same(t, "the specs that the entries are filed under",
		column[string](t, db, `SELECT seq || ' ' || term FROM "fsm_order$index" WHERE state = '' ORDER BY seq`),
		column[string](t, db, `SELECT seq || ' ' || coalesce(spec, 0) FROM fsm_order ORDER BY seq`))
	if churned := column[int](t, db, `SELECT seq FROM fsm_order WHERE namespace = '`+churnNamespace+`'`); len(churned) > churnCapacity {
		t.Errorf("%d entries are in a namespace for %d", len(churned), churnCapacity)
	}
}
