package supervisor_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
	"github.com/fsmkit/fsmkit/generated"
	"github.com/fsmkit/fsmkit/supervisor"
)

// withSupervisor is one life of a program that keeps its tasks in a file.
func withSupervisor(ctx context.Context, path string, serve func(*supervisor.Supervisor) error) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer db.Close()
	tasks, err := sqlstore.Open(ctx, db, sqlstore.SQLite, generated.TaskMachine, sqlstore.Options{})
	if err != nil {
		return err
	}
	defer tasks.Close()
	sup := supervisor.New(supervisor.Options{Store: tasks})
	defer sup.Close()
	return serve(sup)
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "tasks")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tasks.db")

	var handle string
	fmt.Println(withSupervisor(ctx, path, func(sup *supervisor.Supervisor) error {
		task, err := sup.Go(ctx, supervisor.Request{Action: "add"}, func(context.Context, *supervisor.Run) (json.RawMessage, error) {
			return json.Marshal(2 + 2)
		})
		if err != nil {
			return err
		}
		handle = task.Handle()
		return sup.Shutdown(ctx)
	}))
	fmt.Println(withSupervisor(ctx, path, func(sup *supervisor.Supervisor) error {
		task, err := sup.Get(ctx, handle)
		fmt.Println("after a restart:", task.Status(), string(task.Result))
		return err
	}))
	// Output:
	// <nil>
	// after a restart: completed 4
	// <nil>
}
