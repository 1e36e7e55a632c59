package main

import (
	"bufio"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

const doorSpec = `machine: door
initial: shut
states: {shut: , open: }
events: {unlock: {args: {code: string}}, close: }
transitions:
  - {from: shut, event: unlock, to: open, guard: {if: fits(event.code), else: the code is wrong}}
  - {from: open, event: close, to: shut}
`

func helper(code string) []byte {
	return []byte("package main\n\nfunc main() { panic(1) }\n\nfunc fits(code string) bool { return code == " + code + " }\n")
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A session is a running fsmplay.
type session struct {
	t       *testing.T
	address string
	// wait returns once the command has ended.
	wait func() error
}

func start(t *testing.T, args ...string) session {
	cmd, ended := command(), make(chan error, 1)
	printed, out := io.Pipe()
	cmd.SetArgs(args)
	cmd.SetOut(out)
	go func() {
		err := cmd.ExecuteContext(t.Context())
		_ = out.CloseWithError(err)
		ended <- err
	}()
	wait := sync.OnceValue(func() error { return <-ended })
	t.Cleanup(func() { ok(t, wait()) })
	address, err := bufio.NewReader(printed).ReadString('\n')
	ok(t, err)
	return session{t, strings.TrimSpace(address), wait}
}

func (s session) read(response *http.Response, err error) string {
	s.t.Helper()
	ok(s.t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	ok(s.t, err)
	return html.UnescapeString(string(page))
}

// see waits for the compiler, which is another process, and returns the first group of a pattern in the page.
func (s session) see(pattern string) string {
	s.t.Helper()
	for {
		page := s.read(http.Get(s.address))
		if strings.Contains(page, "Compiling") {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		match := regexp.MustCompile(`(?s)` + pattern + `()`).FindStringSubmatch(page)
		if match == nil {
			s.t.Fatalf("nothing matches %s in:\n%s", pattern, page)
		}
		return match[1]
	}
}

func (s session) send(action string, form url.Values) string {
	s.t.Helper()
	form.Set("seen", s.see(`name="seen" value="(\d+)"`))
	return s.read(http.PostForm(s.address+action, form))
}

func (s session) fire(form url.Values) string { return s.send("fire", form) }

func (s session) isIn(state string) {
	s.t.Helper()
	if got := s.see(`id="leaves".*?"state">(\w+)`); got != state {
		s.t.Fatalf("the state is %s, want %s", got, state)
	}
}

func TestGuardsAreThePackagesOwnGo(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir := scratch.Module(t)
	spec, helpers := filepath.Join(dir, "door.yaml"), filepath.Join(dir, "main.go")
	scratch.Write(t, spec, []byte("\ufeff"+strings.ReplaceAll(doorSpec, "\n", "\r\n")))
	scratch.Write(t, helpers, helper(`"1234"`))
	s := start(t, spec)

	if page := s.fire(url.Values{"event": {"unlock"}, ".code": {"0000"}}); !strings.Contains(page, "the code is wrong") {
		t.Fatalf("the wrong code was not refused:\n%s", page)
	}
	s.fire(url.Values{"event": {"unlock"}, ".code": {"1234"}})
	s.isIn("open")

	scratch.Write(t, helpers, helper(`missing`))
	s.see(`main.go:5:.*undefined: missing`)
	scratch.Write(t, helpers, helper(`"4321"`))
	s.see(`The replay stopped at <b>unlock</b>.*the code is wrong`)
	s.isIn("shut")

	if files, err := os.ReadDir(dir); err != nil || len(files) != 4 {
		t.Errorf("the directory has %v, error %v", files, err)
	}
}

func TestAUsedSpecIsWatched(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir := scratch.Module(t)
	scratch.Write(t, filepath.Join(dir, "main.go"), helper(`"1234"`))
	scratch.Write(t, filepath.Join(dir, "house.yaml"), []byte("machine: house\ninitial: front\nstates: {front: {use: parts/gate.yaml}}\ntransitions: []\n"))
	s := start(t, filepath.Join(dir, "house.yaml"))
	s.see(`id="findings".*gate.yaml`)

	const gate = "machine: gate\ninitial: shut\nstates: [shut, open]\ntransitions:\n  - {from: [shut, open], event: push, to: open}\n"
	scratch.Write(t, filepath.Join(dir, "parts", "gate.yaml"), []byte(gate))
	s.isIn("front_shut")
	scratch.Write(t, filepath.Join(dir, "parts", "gate.yaml"), []byte(strings.ReplaceAll(gate, "shut", "closed")))
	s.isIn("front_closed")
}

// These are the arguments of make play.
func TestTheTaskMachine(t *testing.T) {
	t.Parallel()
	s := start(t, "--output", "../../../generated", "../../../tasks.yaml")
	s.fire(url.Values{"event": {"send"}})
	s.isIn("in_send")

	request, err := http.NewRequest(http.MethodGet, s.address, nil)
	ok(t, err)
	request.Host = "other.example"
	if page := s.read(http.DefaultClient.Do(request)); strings.Contains(page, "in_send") {
		t.Error("the page is served under another site's name")
	}
}

// The signals go to the whole process, so this test is not parallel.
func TestASignalLeavesNoFiles(t *testing.T) {
	spec, temp := filepath.Join(scratch.Module(t), "door.yaml"), t.TempDir()
	scratch.Write(t, spec, []byte("machine: ["))
	t.Setenv("TMPDIR", temp)
	self, err := os.FindProcess(os.Getpid())
	ok(t, err)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		s := start(t, spec)
		if err := self.Signal(signal); err != nil {
			t.Skip(err)
		}
		ok(t, s.wait())
		if left, _ := filepath.Glob(filepath.Join(temp, "fsmplay*")); left != nil {
			t.Errorf("%v leaves %v", signal, left)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"name one spec":                     {},
		"missing.yaml":                      {"missing.yaml"},
		"is not the output of fsmgen prove": {"--proof", "../../../tasks.yaml", "../../../tasks.yaml"},
		"nowhere is not a directory":        {"-o", "nowhere", "../../../tasks.yaml"},
		`invalid argument "70000"`:          {"--port", "70000", "../../../tasks.yaml"},
	} {
		cmd := command()
		cmd.SetArgs(args)
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error is %v, want %s", args, err, want)
		}
	}
}
