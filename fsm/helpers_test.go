package fsm_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

type (
	doorInstance = fsm.Instance[tm.Door, tm.DoorState, tm.DoorEvent]
	callSnapshot = fsm.Snapshot[tm.Call, tm.CallState]
	callDeadline = fsm.Deadline[tm.CallState]
)

// epoch is when every synctest bubble begins.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

var errWork = errors.New("the work failed")

// bubble runs a subtest on fake time.
func bubble(t *testing.T, name string, f func(t *testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

// pass lets d go by, and then all that it set off.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// must is for calls that only a mistake in the test can make fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newCall returns a call that has taken events.
func newCall(holdLimit time.Duration, events ...tm.CallEvent) tm.Call {
	return must(tm.CallMachine.Replay(must(tm.NewCall(tm.CallData{HoldLimit: holdLimit})), events...))
}

func newProbe(spy tm.Spy) tm.Probe { return must(tm.NewProbe(tm.ProbeData{Spy: spy})) }

// live returns an instance that is closed when the test ends, and that fails
// the test on an error unless options has another handler.
func live[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, def *fsm.Definition[M, S, E], m M, options ...fsm.InstanceOption) *fsm.Instance[M, S, E] {
	strict := fsm.OnError(func(_ context.Context, err error) { t.Errorf("error handler: %v", err) })
	inst := fsm.NewInstance(def, m, append([]fsm.InstanceOption{strict}, options...)...)
	t.Cleanup(func() { wantErr(t, inst.Close(), nil) })
	return inst
}

func liveDoor(t *testing.T, options ...fsm.InstanceOption) *doorInstance {
	return live(t, tm.DoorMachine, tm.NewDoor(), options...)
}

// fire fires events that must all succeed.
func fire[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, inst *fsm.Instance[M, S, E], events ...fsm.Event) {
	t.Helper()
	for _, e := range events {
		if err := inst.Fire(t.Context(), e.(E)); err != nil {
			t.Errorf("Fire(%s): %v", e.EventName(), err)
		}
	}
}

// start runs f on another goroutine until it returns or blocks.
func start(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	synctest.Wait()
	return result
}

// catch runs f on another goroutine, and returns what it panicked with,
// "Goexit", or nil if it returned.
func catch(f func()) any {
	result := make(chan any)
	go func() {
		var how any = "Goexit"
		defer func() {
			if r := recover(); r != nil {
				how = r
			}
			result <- how
		}()
		f()
		how = nil
	}()
	return <-result
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wantSlice[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("error = %v, want %v", got, want)
	}
}

func wantMessage(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one that says: %s", err, part)
	}
}

// A journal collects lines from any goroutine.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, fmt.Sprintf(format, args...))
}

// want checks the lines added since it was last called.
func (j *journal) want(t *testing.T, lines ...string) {
	t.Helper()
	j.mu.Lock()
	defer j.mu.Unlock()
	wantSlice(t, "journal", j.lines, lines...)
	j.lines = nil
}

// handler is an option that adds each error to the journal.
func (j *journal) handler() fsm.InstanceOption {
	return fsm.OnError(func(_ context.Context, err error) { j.add("%v", err) })
}

// watch adds each move's event, and the time of its hook, to a new journal.
func watch[M fsm.Machine[S], S fsm.State, E fsm.Event](inst *fsm.Instance[M, S, E]) *journal {
	j := new(journal)
	inst.OnMove(func(_ context.Context, m fsm.Move[M, S, E]) {
		j.add("%s %s", time.Since(epoch), m.Event.EventName())
	})
	return j
}

// block adds a hook that waits for the returned channel.
func block[M fsm.Machine[S], S fsm.State, E fsm.Event](inst *fsm.Instance[M, S, E]) chan<- struct{} {
	release := make(chan struct{})
	inst.OnMove(func(context.Context, fsm.Move[M, S, E]) { <-release })
	return release
}

// hold starts a FireIf whose function takes d, and returns its verdict.
func hold[M fsm.Machine[S], S fsm.State, E fsm.Event](t *testing.T, inst *fsm.Instance[M, S, E], e fsm.Event, d time.Duration, result error) <-chan error {
	return start(func() error {
		return inst.FireIf(t.Context(), e.(E), func(fsm.Move[M, S, E]) error {
			time.Sleep(d)
			return result
		})
	})
}
