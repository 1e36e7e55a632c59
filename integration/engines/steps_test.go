package engines

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A run takes three empty steps, each of which is durable, and waits for the end. Both contenders
// have their defaults and 20 connections, on new tables that nobody analyses.
const (
	steps       = 3
	connections = 20
	manyCallers = 32
)

// A contender makes one run, and returns the sum of what its steps returned.
type contender func(id string) int

func BenchmarkPostgresSteps(b *testing.B) {
	b.Run("here", func(b *testing.B) { compare(b, 20, fsmkitHere(onPostgres), dbosHere(dbosOnPostgres)) })
	b.Run("elsewhere", func(b *testing.B) { compare(b, 1, fsmkitElsewhere(onPostgres), dbosElsewhere) })
	b.Run("pgx-here", func(b *testing.B) { compare(b, 20, fsmkitHere(onPgx), dbosHere(dbosOnPostgres)) })
	b.Run("pgx-elsewhere", func(b *testing.B) { compare(b, 1, fsmkitElsewhere(onPgx), dbosElsewhere) })
}

func BenchmarkSQLiteSteps(b *testing.B) {
	compare(b, 20, fsmkitHere(onSQLite), dbosHere(dbosOnSQLite))
}

// compare gives the two turns, so that they share any noise, and reports the medians. In each turn
// every caller makes that many runs.
func compare(b *testing.B, runs int, newOurs, newTheirs func(*testing.B) contender) {
	for _, callers := range []int{1, manyCallers} {
		b.Run(fmt.Sprint("callers=", callers), func(b *testing.B) {
			contenders := [2]contender{newOurs(b), newTheirs(b)}
			var times [2][]float64
			for b.Loop() {
				for i, run := range contenders {
					times[i] = append(times[i], turn(b, run, callers, runs).Seconds())
				}
			}
			ours, theirs := median(times[0]), median(times[1])
			b.ReportMetric(0, "ns/op")
			if callers == 1 {
				b.ReportMetric(1000*ours, "ms/run")
				b.ReportMetric(1000*theirs, "DBOS-ms/run")
				b.ReportMetric(ours/theirs, "x-DBOS-wait")
			} else {
				b.ReportMetric(1/ours, "runs/s")
				b.ReportMetric(1/theirs, "DBOS-runs/s")
				b.ReportMetric(theirs/ours, "x-DBOS-rate")
			}
		})
	}
}

var lastID atomic.Int64

// turn returns the time for each run.
func turn(b *testing.B, run contender, callers, runs int) time.Duration {
	start := time.Now()
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range runs {
				if sum := run(fmt.Sprint("run-", lastID.Add(1))); sum != steps {
					b.Errorf("a run has taken %d steps", sum)
				}
			}
		})
	}
	all.Wait()
	return time.Since(start) / time.Duration(callers*runs)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
