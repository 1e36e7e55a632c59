package supervisor_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/internal/testkit/life"
	"github.com/fsmkit/fsmkit/supervisor"
)

var ctx = context.Background()

func Example() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()

	task, err := sup.Go(ctx, supervisor.Request{Action: "count"}, func(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
		for i := 0; i < 10 && ctx.Err() == nil; i++ { // sup.Cancel ends ctx
			_ = run.Report(i*100, "counting")
		}
		return json.Marshal("ten sheep")
	})
	if err != nil {
		panic(err)
	}
	task, err = sup.Wait(ctx, task.ID)
	fmt.Println(task.Status(), task.Progress, string(task.Result), err)
	// Output: completed 1000 "ten sheep" <nil>
}

func ExampleScope_Execute() {
	sup := supervisor.New(supervisor.Options{
		Admit: func(_ context.Context, task supervisor.Task) error {
			if task.Action != "echo" {
				return fmt.Errorf("%s is not allowed", task.Action)
			}
			return nil
		},
	})
	defer sup.Close()
	echo := func(_ context.Context, run *supervisor.Run) (json.RawMessage, error) {
		return run.Task().Payload, nil
	}

	for _, action := range []string{"echo", "erase"} {
		task, err := sup.Submit(ctx, supervisor.Request{Action: action, Payload: json.RawMessage(`"hello"`)})
		if err != nil {
			panic(err)
		}
		task, err = sup.Execute(ctx, task.ID, echo)
		if fault, ok := errors.AsType[*supervisor.Fault](err); ok {
			fmt.Println(fault.Kind, "because", fault.Message)
		} else {
			fmt.Println(string(task.Result), err)
		}
	}
	// Output:
	// "hello" <nil>
	// denied because erase is not allowed
}

func ExampleScope_Cancel() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	task, err := sup.Go(ctx, supervisor.Request{Action: "sleep"}, func(ctx context.Context, _ *supervisor.Run) (json.RawMessage, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	if err != nil {
		panic(err)
	}

	if _, err := sup.Cancel(ctx, task.ID); err != nil {
		panic(err)
	}
	task, err = sup.Wait(ctx, task.ID)
	fmt.Println(task.Status())
	fmt.Println(err)
	// Output:
	// cancelled
	// task cancelled: stopped on request
}

func ExampleScope_WaitLaunch() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	launching := make(chan struct{})
	task, err := sup.Go(ctx, supervisor.Request{Action: "deploy"}, func(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
		close(launching)
		<-ctx.Done() // the cancel arrives while the job is being created
		return nil, run.Launched("job-42")
	})
	if err != nil {
		panic(err)
	}
	<-launching

	if _, err := sup.Cancel(ctx, task.ID); err != nil {
		panic(err)
	}
	switch token, err := sup.WaitLaunch(ctx, task.ID); {
	case err == nil:
		fmt.Println("stopping", token)
	case errors.Is(err, supervisor.ErrNoLaunch):
		fmt.Println("nothing to stop")
	}
	// Output: stopping job-42
}

func ExampleRun_Ask() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	task, err := sup.Go(ctx, supervisor.Request{Action: "paint"}, func(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
		answers, err := run.Ask(ctx, map[string]json.RawMessage{"colour": json.RawMessage(`"Which colour?"`)}, "")
		return answers["colour"], err
	})

	for err == nil && !task.State.IsFinal() {
		if question, open := task.Questions["colour"]; open {
			fmt.Println(task.Status(), string(question))
			task, err = sup.Answer(ctx, task.ID, map[string]json.RawMessage{"colour": json.RawMessage(`"teal"`)})
		} else {
			task, err = sup.Watch(ctx, task.ID, task.Version)
		}
	}
	fmt.Println(task.Status(), string(task.Result), err)
	// Output:
	// input_required "Which colour?"
	// completed "teal" <nil>
}

func ExampleSupervisor_In() {
	sup := supervisor.New(supervisor.Options{NamespaceCapacity: 100})
	defer sup.Close()
	task, err := sup.In("alice").Submit(ctx, supervisor.Request{Action: "export"})
	if err != nil {
		panic(err)
	}

	_, err = sup.In("alice").Get(ctx, task.Handle())
	fmt.Println(err)
	_, err = sup.In("bob").Get(ctx, task.Handle())
	fmt.Println(err)
	// Output:
	// <nil>
	// supervisor: no such task
}

func ExampleTask_Summary() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	task, err := sup.Submit(ctx, supervisor.Request{Action: "export", PollInterval: 2 * time.Second})
	if err != nil {
		panic(err)
	}

	summary := task.Summary()
	summary.ID = "…" // it is random
	text, err := json.Marshal(summary)
	fmt.Println(string(text), err)
	// Output: {"id":"…","action":"export","status":"working","progress":null,"poll_ms":2000} <nil>
}

// A store of your own has hooks, which are told once of each task's end.
func Example_hooks() {
	tasks := store.NewMemory(generated.TaskMachine, store.MemoryOptions{})
	defer tasks.Close()
	tasks.OnEnter(generated.TaskStateFaulted, func(_ context.Context, _ store.Key, m generated.TaskMove) {
		fmt.Println(m.After.Data().Action, "ended as", m.After.Data().Fault.Kind)
	})
	sup := supervisor.New(supervisor.Options{Store: tasks})
	defer sup.Close()

	task, err := sup.Submit(ctx, supervisor.Request{Action: "export"})
	if err != nil {
		panic(err)
	}
	if _, err := sup.Cancel(ctx, task.ID); err != nil {
		panic(err)
	}
	// Output: export ended as cancelled
}

func ExampleSupervisor_Shutdown() {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	task, err := sup.Go(ctx, supervisor.Request{Action: "sleep"}, func(ctx context.Context, _ *supervisor.Run) (json.RawMessage, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	if err != nil {
		panic(err)
	}

	drain, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	fmt.Println(sup.Shutdown(drain))
	task, err = sup.Get(ctx, task.ID)
	fmt.Println(task.Status(), err)
	// Output:
	// context deadline exceeded
	// cancelled <nil>
}

// Package life is generated from a copy of tasks.yaml that adds the fields retries and attempt,
// and a row that leads a failed task back to runnable.
func ExampleNewFor() {
	tasks := store.NewMemory(life.TaskMachine, store.MemoryOptions{})
	defer tasks.Close()
	sup, err := supervisor.NewFor(life.TaskMachine, tasks, supervisor.Options{})
	if err != nil {
		panic(err)
	}
	defer sup.Close()

	request := supervisor.Request{Action: "export", Data: life.TaskData{Retries: 1}}
	task, err := sup.Go(ctx, request, func(ctx context.Context, run *supervisor.Run) (json.RawMessage, error) {
		entry, err := tasks.Get(ctx, run.Task().Key())
		if err != nil {
			return nil, err
		}
		attempt := entry.Machine.Data().Attempt
		if attempt == 1 {
			return nil, errors.New("no route")
		}
		return json.Marshal(attempt)
	})
	if err != nil {
		panic(err)
	}
	task, err = sup.Wait(ctx, task.ID)
	fmt.Println(task.Status(), "in attempt", string(task.Result), err)
	// Output: completed in attempt 2 <nil>
}

func ExampleScope_Admit() {
	sup := supervisor.New(supervisor.Options{Admit: func(_ context.Context, task supervisor.Task) error {
		if task.Namespace != "ops" {
			return errors.New("only ops may " + task.Action)
		}
		return nil
	}})
	defer sup.Close()

	// The work is too quick to be a task, but the same policy applies to it.
	fmt.Println(sup.In("ops").Admit(ctx, supervisor.Request{Action: "flush"}))
	fmt.Println(sup.In("guest").Admit(ctx, supervisor.Request{Action: "flush"}))
	// Output:
	// <nil>
	// task denied: only ops may flush
}
