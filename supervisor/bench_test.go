package supervisor_test

import (
	"context"
	"encoding/json"
	"runtime"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/supervisor"
)

func smallResult(_ context.Context, run *supervisor.Run) (json.RawMessage, error) {
	return json.RawMessage(`{"content":[{"type":"text","text":"done"}]}`), run.Report(500, "half way")
}

func runOne(b *testing.B, sup *supervisor.Supervisor) {
	task, err := sup.Go(ctx, supervisor.Request{Action: "job", TTL: time.Hour, Retention: time.Hour}, smallResult)
	if err == nil {
		_, err = sup.Wait(ctx, task.ID)
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkTask is a task's whole life, mostly in a table that is full.
func BenchmarkTask(b *testing.B) {
	sup := supervisor.New(supervisor.Options{})
	defer sup.Close()
	b.ReportAllocs()
	for b.Loop() {
		runOne(b, sup)
	}
}

// BenchmarkFinishedTask measures what a finished task with a time to live
// retains. It fails at more than 1 KB, or any goroutine.
func BenchmarkFinishedTask(b *testing.B) {
	const tasks = 10_000
	var bytes, goroutines int
	for b.Loop() {
		sup := supervisor.New(supervisor.Options{})
		heapBefore, goroutinesBefore := footprint()
		for range tasks {
			runOne(b, sup)
		}
		heap, running := footprint()
		bytes, goroutines = max(bytes, heap-heapBefore), max(goroutines, running-goroutinesBefore)
		if err := sup.Close(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(bytes)/tasks, "B/task")
	b.ReportMetric(float64(goroutines)/tasks, "goroutines/task")
	if bytes > 1000*tasks || goroutines > 0 {
		b.Errorf("%d finished tasks retain %d bytes and %d goroutines", tasks, bytes, goroutines)
	}
}

func footprint() (heap, goroutines int) {
	// The last task's goroutines end just after its waiter wakes.
	time.Sleep(50 * time.Millisecond)
	runtime.GC()
	runtime.GC() // for what the first left in sync.Pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc), runtime.NumGoroutine()
}
