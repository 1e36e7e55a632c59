// Task takes the task machine through some moves that it accepts and some that
// it refuses. "make run" runs it.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/fsmkit/fsmkit/generated"
)

func main() {
	task, err := generated.NewTask(generated.TaskData{Action: "resize"})
	if err != nil {
		log.Fatal(err)
	}
	show := func(call string, err error) {
		if err != nil {
			fmt.Printf("refused   %-14s %v\n", call, err)
		} else {
			fmt.Printf("accepted  %-14s %v\n", call, task)
		}
	}
	result := json.RawMessage(`{"width":640}`)

	show("Send", task.Send())
	show("Complete", task.Complete(result))
	show("AwaitReply", task.AwaitReply())
	show("Report(1500)", task.Report(1500, "more than done"))
	show("Report(500)", task.Report(500, "halfway"))
	show("Cancel", task.Cancel())
	show("Complete", task.Complete(result))
	show("Send", task.Send())
}
