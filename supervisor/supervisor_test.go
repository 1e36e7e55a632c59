package supervisor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/supervisor"
)

var job = supervisor.Request{Action: "job"}

func TestTheDefaultCapacityIsTenThousand(t *testing.T) {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	for i := range 10_000 {
		if _, err := sup.Submit(t.Context(), job); err != nil {
			t.Fatalf("task %d: %v", i+1, err)
		}
	}
	if _, err := sup.Submit(t.Context(), job); !errors.Is(err, supervisor.ErrFull) {
		t.Fatalf("one more: got %v, want ErrFull", err)
	}
}

func TestInMemoryTheDefaultBudgetIs256MiB(t *testing.T) {
	long.Only(t)
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	large := supervisor.Request{Action: "job", Payload: json.RawMessage(`"` + strings.Repeat("a", 1<<20-2) + `"`)}
	for i := range 256 {
		if _, err := sup.Submit(t.Context(), large); err != nil {
			t.Fatalf("task %d: %v", i+1, err)
		}
	}
	if _, err := sup.Submit(t.Context(), large); !errors.Is(err, supervisor.ErrFull) {
		t.Fatalf("one more: got %v, want ErrFull", err)
	}
}

func TestNewForTakesAnyFittingMachineAndNoStore(t *testing.T) {
	original, errOriginal := supervisor.NewFor(generated.TaskMachine, nil, supervisor.Options{})
	edited, errEdited := supervisor.NewFor(life.TaskMachine, nil, supervisor.Options{})
	if err := errors.Join(errOriginal, errEdited); err != nil {
		t.Fatal(err)
	}
	for _, sup := range []*supervisor.Supervisor{original, edited} {
		task, err := sup.Go(t.Context(), job, smallResult)
		if err == nil {
			task, err = sup.Wait(t.Context(), task.ID)
		}
		if err = errors.Join(err, sup.Close()); err != nil || task.Status() != supervisor.StatusCompleted {
			t.Errorf("the task is %s: %v", task.Status(), err)
		}
	}

	tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	defer tasks.Close()
	if _, err := supervisor.NewFor(life.TaskMachine, nil, supervisor.Options{Store: tasks}); !errors.Is(err, supervisor.ErrInvalid) {
		t.Errorf("with Options.Store: got %v", err)
	}
}

func TestWithNoStoreATaskHoldsNoLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sup := supervisor.New(supervisor.Options{Lease: time.Second})
		defer sup.Close()
		task, err := sup.Go(t.Context(), job, func(context.Context, *supervisor.Run) (json.RawMessage, error) {
			time.Sleep(time.Hour)
			return nil, nil
		})
		if err == nil {
			task, err = sup.Wait(t.Context(), task.ID)
		}
		// One move each for send, await_reply and complete, and no renewal.
		if err != nil || task.Version != 3 {
			t.Fatalf("got version %d and the error %v, want version 3", task.Version, err)
		}
	})
}

func TestByDefaultAPanicIsLoggedWithItsStack(t *testing.T) {
	var logged bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))

	sup := supervisor.New(supervisor.Options{})
	task, err := sup.Go(t.Context(), job, func(context.Context, *supervisor.Run) (json.RawMessage, error) { panic("boom") })
	if err := errors.Join(err, sup.Shutdown(t.Context()), sup.Close()); err != nil {
		t.Fatal(err)
	}
	for _, word := range []string{"level=ERROR", task.ID, "boom", t.Name()} {
		if !strings.Contains(logged.String(), word) {
			t.Errorf("the log does not mention %q:\n%s", word, &logged)
		}
	}
}

func TestTasksThatStartDuringCloseAreRefusedOrEnded(t *testing.T) {
	for range 200 {
		// The bubble fails if a handler is left waiting.
		synctest.Test(t, func(t *testing.T) {
			sup := supervisor.New(supervisor.Options{})
			for range 4 {
				go func() {
					_, err := sup.Go(ctx, job, func(ctx context.Context, _ *supervisor.Run) (json.RawMessage, error) {
						<-ctx.Done()
						return nil, ctx.Err()
					})
					if err != nil && !errors.Is(err, supervisor.ErrClosed) {
						t.Error(err)
					}
				}()
				go sup.Close()
			}
			synctest.Wait()
		})
	}
}

func FuzzParseHandle(f *testing.F) {
	f.Add("task.v1:0123456789abcdef0123456789abcdef:a:b")
	f.Add("task.v1:0123456789abcdef0123456789abcdef:")
	f.Fuzz(func(t *testing.T, handle string) {
		id, namespace, err := supervisor.ParseHandle(handle)
		if err != nil && !errors.Is(err, supervisor.ErrMalformed) {
			t.Fatalf("got %v, want ErrMalformed", err)
		}
		if again := (supervisor.Task{ID: id, Namespace: namespace}).Handle(); err == nil && again != handle {
			t.Fatalf("%q came back as %q", handle, again)
		}
	})
}
