package main

import (
	"crypto/rand"
	"database/sql"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// sqliteFlag names a file that would be cut short if it were taken for a DSN.
func sqliteFlag(t *testing.T) (flag, file string) {
	file = filepath.Join(t.TempDir(), "my tasks #1 100%.db")
	return "-sqlite=" + file, file
}

// postgresFlag gives the test's servers a schema of their own.
func postgresFlag(t *testing.T) string {
	t.Helper()
	dsn := os.Getenv("FSMKIT_POSTGRES_DSN")
	if dsn == "" {
		t.Skip("FSMKIT_POSTGRES_DSN is not set; run make test-postgres")
	}
	db, err := sql.Open("pgx", dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	schema := "taskserver_test_" + strings.ToLower(rand.Text())
	if _, err := db.Exec("CREATE SCHEMA " + schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := db.Exec("DROP SCHEMA " + schema + " CASCADE"); err != nil {
			t.Error(err)
		}
	})
	t.Setenv("PGOPTIONS", "-c search_path="+schema)
	return "-postgres=" + dsn
}

func TestAKillKeepsResultsAndLosesRunningTasks(t *testing.T) {
	if os.Getenv("FSMKIT_LONG") != "1" {
		t.Skip("waits for a lease to run out; set FSMKIT_LONG=1 to run it")
	}
	flag, file := sqliteFlag(t)
	testKill(t, flag)
	if _, err := os.Stat(file); err != nil {
		t.Error(err)
	}
}

func TestAKillKeepsResultsAndLosesRunningTasksOnPostgres(t *testing.T) {
	testKill(t, postgresFlag(t))
}

func testKill(t *testing.T, database string) {
	// Long enough that a loaded machine renews it.
	const lease = "-lease=5s"
	first := start(t, database, lease)
	finished := first.await(first.call("countdown", object{"seconds": 0}), "completed")
	if !strings.Contains(string(finished.Result), "Lift-off.") {
		t.Fatalf("the result is %s", finished.Result)
	}
	counting := first.call("countdown", object{"seconds": 3600})
	asking := first.call("approve", object{"plan": "Launch."})
	first.await(asking, "input_required")
	first.await(counting, "working")
	if err := first.signal(os.Kill); err == nil {
		t.Fatal("the server had ended by itself")
	}

	second := start(t, database, lease)
	if again := second.get(finished.TaskID); !reflect.DeepEqual(again, finished) {
		t.Errorf("after the restart the task is %+v, and was %+v", again, finished)
	}
	for _, id := range []string{counting, asking} {
		second.await(id, "failed")
		second.accept(id)
		if lost := second.get(id); lost.Error == nil || string(lost.Error.Data) != `{"kind":"lost"}` {
			t.Errorf("the task is %+v, want it lost", lost)
		}
	}
	second.await(second.call("countdown", object{"seconds": 0}), "completed")
}

func TestAnInterruptCancelsWhatDoesNotDrain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt on Windows")
	}
	database, _ := sqliteFlag(t)
	first := start(t, database, "-drain=10ms")
	id := first.call("countdown", object{"seconds": 3600})
	if err := first.signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if got := start(t, database).get(id); got.Status != "cancelled" {
		t.Errorf("the task is %+v, want it cancelled", got)
	}
}

func TestTheConsoleShowsATask(t *testing.T) {
	database, _ := sqliteFlag(t)
	server := start(t, database)
	id := server.call("countdown", object{"seconds": 0})
	server.await(id, "completed")
	response, err := http.Get(strings.TrimSuffix(server.url, "mcp") + "ops/list?id=" + id)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(page), "Lift-off.") {
		t.Errorf("the page lacks the result: %v\n%s", err, page)
	}
}

func TestABurstStaysWithinTheConnectionsOfPostgres(t *testing.T) {
	server := start(t, postgresFlag(t), "-lease=10m")
	var calls sync.WaitGroup
	for range 300 {
		calls.Go(func() {
			t.Run("call", func(t *testing.T) {
				client := process{t: t, url: server.url}
				client.call("countdown", object{"seconds": 0})
			})
		})
	}
	calls.Wait()
}

func TestTwoServersShareTasksOnPostgres(t *testing.T) {
	database := postgresFlag(t)
	first, second := start(t, database), start(t, database)

	asking := first.call("approve", object{"plan": "Launch."})
	second.await(asking, "input_required")
	second.accept(asking)
	if result := second.await(asking, "completed").Result; !strings.Contains(string(result), "Approved.") {
		t.Errorf("the result is %s", result)
	}

	counting := first.call("countdown", object{"seconds": 3600})
	second.send("tasks/cancel", counting, object{"taskId": counting})
	first.await(counting, "cancelled")
}
