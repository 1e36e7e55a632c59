package browser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

func needBrowser(t *testing.T) {
	t.Helper()
	tools.Need(t, "chromium", "install Chromium")
	tools.NeedNode(t)
	t.Parallel()
}

func run(t *testing.T, script string, args ...string) {
	t.Helper()
	chromium, _ := exec.LookPath("chromium")
	cmd := exec.CommandContext(t.Context(), "node", append([]string{script}, args...)...)
	cmd.Env = append(cmd.Environ(), "CHROMIUM="+chromium)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSQLiteOperator(t *testing.T) {
	needBrowser(t)
	operate(t, sqliteFile(t))
}

func TestPostgresOperator(t *testing.T) {
	needBrowser(t)
	operate(t, postgresSchema(t))
}

func operate(t *testing.T, db database) {
	orders := openShop(t, db)
	tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	t.Cleanup(func() { _ = tasks.Close() })
	run(t, "operator.js", serveSite(t, func() []console.Machine {
		orders, _ := db.open(t)
		return []console.Machine{console.Store(OrderMachine, orders), console.Store(generated.TaskMachine, tasks)}
	}))

	history, err := orders.History(t.Context(), stuck)
	ok(t, err)
	var made []string
	for _, record := range history.Records {
		made = append(made, record.EventName)
	}
	if got, want := strings.Join(made, " "), "amend deliver remind pay"; got != want {
		t.Errorf("the stuck order's moves are %s, want %s", got, want)
	}
}

func TestAuthor(t *testing.T) {
	needBrowser(t)
	text, err := os.ReadFile("../../console/internal/order/order.yaml")
	ok(t, err)
	file := newSpec(t, "order.yaml", text)
	run(t, "author.js", simulate(t, file), file)
}

// jobSpec has a job that gets stuck, and a charge that breaks its budget.
const jobSpec = `machine: job
doc: A job that is tried again until it has used its attempts.
data:
  max: {type: int, doc: How many attempts it may make.}
  attempt: {type: int, start: 0}
  spent: {type: int, start: 0}
invariants:
  has_attempts: data.max > 0
  within_budget: data.spent >= 0 && data.spent <= 5000
initial: idle
states:
  idle:
  running: {timeout: {after: -1s, event: crash}}
  crashed: {doc: It waits for somebody to decide.}
  failed: {final: true}
events: {start: , charge: {args: {cents: uint16}}, crash: , decide: {doc: Try again or give up.}}
transitions:
  - {from: idle, event: start, to: running, set: {attempt: data.attempt + 1}}
  - {from: running, event: charge, set: {spent: data.spent + int(event.cents)}}
  - {from: running, event: crash, to: crashed}
  - {from: crashed, event: decide, to: idle, guard: data.attempt < data.max}
  - {from: crashed, event: decide, to: failed, guard: data.attempt > data.max}
`

func TestCounterexamples(t *testing.T) {
	tools.Need(t, "z3", "install Z3")
	needBrowser(t)
	file := newSpec(t, "job.yaml", []byte(jobSpec))
	machine, _, err := spec.Load(file)
	ok(t, err)
	proofs, findings, err := gen.Prove(t.Context(), gen.ProveOptions{Dir: filepath.Dir(file), Timeout: 5 * time.Minute}, machine)
	if len(proofs) == 0 {
		t.Fatal(err, findings)
	}
	text, err := json.Marshal(proofs)
	ok(t, err)
	scratch.Write(t, filepath.Join(filepath.Dir(file), "proof.json"), append([]byte("\ufeff"), text...))
	run(t, "prover.js", simulate(t, file, "--proof", "proof.json"), file)
}

// newSpec returns the path of a spec in a new module.
func newSpec(t *testing.T, name string, text []byte) string {
	dir := scratch.Module(t)
	scratch.Write(t, filepath.Join(dir, name), text)
	scratch.Write(t, filepath.Join(dir, "main.go"), []byte("package main\n\nfunc main() {}\n"))
	return filepath.Join(dir, name)
}

// simulate runs fsmplay until the test ends, and returns its address.
func simulate(t *testing.T, file string, flags ...string) string {
	fsmplay := filepath.Join(t.TempDir(), "fsmplay.exe")
	scratch.Go(t, "../../console", "build", "-o", fsmplay, "./cmd/fsmplay")

	cmd := exec.CommandContext(t.Context(), fsmplay, append(flags, filepath.Base(file))...)
	cmd.Dir, cmd.Stderr = filepath.Dir(file), t.Output()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	stdout, err := cmd.StdoutPipe()
	ok(t, err)
	ok(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	ok(t, err)
	return strings.TrimSpace(address)
}
