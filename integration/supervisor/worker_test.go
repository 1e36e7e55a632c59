package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// workerVariable, if set, makes the test binary a worker with these settings.
const workerVariable = "FSMKIT_SUPERVISOR_WORKER"

type settings struct {
	Database     database
	Lease, Grace time.Duration
}

// An order is for a worker to start a task, or else to shut down.
type order struct {
	// Request is for a new task, and Handle names one that has been submitted.
	Request  supervisor.Request
	Handle   string
	Submit   bool
	ShutDown bool
	// Hold is for the worker to lock the task of Handle, reply, and never let go.
	Hold bool
}

// namespace has the colons that a handle must survive.
const namespace = "urn:tenant:7"

func TestMain(m *testing.M) {
	text := os.Getenv(workerVariable)
	if text == "" {
		m.Run()
		return
	}
	if err := work(text); err != nil {
		log.Fatal(err)
	}
}

// work answers each order on standard input with a handle on standard output.
// The end of the input ends the drain of a shutdown.
func work(text string) error {
	var s settings
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return err
	}
	ctx, endDrain := context.WithCancel(context.Background())
	defer endDrain()
	tasks, err := s.Database.open(ctx)
	if err != nil {
		return err
	}
	defer tasks.Close()
	sup := supervisor.New(supervisor.Options{Store: tasks, Lease: s.Lease, Grace: s.Grace, Retention: supervisor.Forever})
	defer sup.Close()
	orders, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var o order
		if err := orders.Decode(&o); err != nil {
			return err
		}
		if o.ShutDown {
			go func() {
				defer endDrain()
				_, _ = io.Copy(io.Discard, os.Stdin) // an error is an end too
			}()
			if err := sup.Shutdown(ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
		if o.Hold {
			return hold(ctx, tasks, o.Handle, replies)
		}
		task, err := o.obey(ctx, sup.In(namespace))
		if err := errors.Join(err, replies.Encode(task.Handle())); err != nil {
			return err
		}
	}
}

func hold(ctx context.Context, tasks supervisor.Store, handle string, replies *json.Encoder) error {
	return locked(ctx, tasks, handle, func() error {
		if err := replies.Encode(handle); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	})
}

// locked runs f inside a transaction that holds a task's lock and changes nothing.
func locked(ctx context.Context, tasks supervisor.Store, handle string, f func() error) error {
	id, namespace, err := supervisor.ParseHandle(handle)
	if err != nil {
		return err
	}
	return errOf(tasks.FireIf(ctx, store.Key{Namespace: namespace, ID: id}, generated.TaskEventAnswer{}, func(generated.TaskMove) error { return f() }))
}

func (o order) obey(ctx context.Context, scope supervisor.Scope) (supervisor.Task, error) {
	switch {
	case o.Handle != "":
		return scope.Start(ctx, o.Handle, perform)
	case o.Submit:
		return scope.Submit(ctx, o.Request)
	default:
		return scope.Go(ctx, o.Request, perform)
	}
}

// perform does what the task's action says.
func perform(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
	task := run.Task()
	if err := run.Report(100, "started"); err != nil {
		return nil, err
	}
	switch task.Action {
	case "echo":
		return task.Payload, nil
	case "fail":
		return nil, &supervisor.Fault{Message: "as asked", Detail: task.Payload}
	case "ask":
		answers, err := run.Ask(ctx, map[string]json.RawMessage{"name": json.RawMessage(`"Who?"`)}, "round 1")
		return answers["name"], err
	case "deaf":
		select {}
	default:
		<-ctx.Done()
		return json.RawMessage(`"too late"`), run.Launched("job-42")
	}
}
