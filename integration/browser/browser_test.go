//go:build !quick

package browser

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/console"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/integration/internal/tools"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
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

func TestOperator(t *testing.T) {
	needBrowser(t)
	orders := openShop(t)
	tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	defer tasks.Close()
	options := console.Options{Hide: []string{"door_code"}, Authorize: func(*http.Request) console.Access {
		return console.Access{Actor: "support", Everywhere: console.Read | console.Fire | console.Override | console.Purge}
	}}
	mux := http.NewServeMux()
	mux.Handle("/ops/", http.StripPrefix("/ops", console.New(options, console.Store(OrderMachine, orders), console.Store(generated.TaskMachine, tasks))))
	server := httptest.NewServer(mux)
	defer server.Close()

	run(t, "operator.js", server.URL+"/ops/")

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
	dir, fsmplay := scratch.Module(t), filepath.Join(t.TempDir(), "fsmplay.exe")
	text, err := os.ReadFile("../../console/internal/order/order.yaml")
	ok(t, err)
	scratch.Write(t, filepath.Join(dir, "order.yaml"), text)
	scratch.Write(t, filepath.Join(dir, "main.go"), []byte("package main\n\nfunc main() {}\n"))
	scratch.Go(t, "../../console", "build", "-o", fsmplay, "./cmd/fsmplay")

	cmd := exec.CommandContext(t.Context(), fsmplay, "order.yaml")
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	stdout, err := cmd.StdoutPipe()
	ok(t, err)
	ok(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	ok(t, err)

	run(t, "author.js", strings.TrimSpace(address), filepath.Join(dir, "order.yaml"))
}
