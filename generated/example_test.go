package generated_test

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/generated"
)

func ExampleTask() {
	task, _ := generated.NewTask(generated.TaskData{Action: "resize"})
	fmt.Println(task.Send())
	fmt.Println(task.AwaitReply())

	err := task.Cancel()
	fmt.Println(errors.Is(err, fsm.ErrGuard), err)
	fmt.Println(task)
	// Output:
	// <nil>
	// <nil>
	// true task: cannot cancel in state in_reply: this task cannot be cancelled
	// task in state in_reply at version 2
}

func ExampleTask_AsInReply() {
	task, _ := generated.RestoreTask(generated.TaskStateInReply, 2, generated.TaskData{})
	if waiting, ok := task.AsInReply(); ok {
		// waiting.Send() would not compile.
		done, err := waiting.Complete(json.RawMessage(`"ok"`))
		fmt.Println(string(done.Result()), err)
	}
	fmt.Println(task.State())
	// Output:
	// "ok" <nil>
	// completed
}
