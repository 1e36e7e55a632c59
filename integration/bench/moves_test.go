package bench

import (
	"runtime"
	"testing"
)

// Enough to hide the cost of calling a fleet, and few enough to stay in the
// processor's cache whoever the contender is.
const fleetSize = 64

func forContenders(b *testing.B, run func(b *testing.B, makeFleet func(n int) fleet)) {
	for _, c := range contenders {
		b.Run(c.name, func(b *testing.B) { run(b, c.make) })
	}
}

// measure reports the cost of one operation, where a round is that many.
func measure(b *testing.B, operations int, round func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		round()
	}
	runtime.ReadMemStats(&after)
	total := float64(b.N * operations)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/total, "ns/op")
	b.ReportMetric(float64(after.Mallocs-before.Mallocs)/total, "mallocs/op")
}

// requireRounds fails unless every machine has been paid and passed n times.
func requireRounds(b *testing.B, f fleet, n int) {
	want := reading{"locked", 2 * uint64(n), TurnstileData{Fare: fare, Takings: n * fare, Passes: n}}
	for i := range fleetSize {
		if got := f.read(i); got != want {
			b.Fatalf("machine %d is %+v, want %+v", i, got, want)
		}
	}
}

// BenchmarkAccepted gives the mean of a coin, which has an argument and a guard,
// and a push.
func BenchmarkAccepted(b *testing.B) {
	forContenders(b, func(b *testing.B, makeFleet func(int) fleet) {
		f := makeFleet(fleetSize)
		measure(b, 2*fleetSize, func() {
			if f.coin(fare) != nil || f.push() != nil {
				b.Fatal("a move was refused")
			}
		})
		requireRounds(b, f, b.N)
	})
}

// BenchmarkRefused gives the mean of a coin that the guard refuses and a push
// that is illegal.
func BenchmarkRefused(b *testing.B) {
	forContenders(b, func(b *testing.B, makeFleet func(int) fleet) {
		f := makeFleet(fleetSize)
		measure(b, 2*fleetSize, func() {
			if f.coin(fare-1) == nil || f.push() == nil {
				b.Fatal("a move was accepted")
			}
		})
		requireRounds(b, f, 0)
	})
}

// BenchmarkCreate includes a machine's share of the slice that holds it.
func BenchmarkCreate(b *testing.B) {
	forContenders(b, func(b *testing.B, makeFleet func(int) fleet) {
		var f fleet
		measure(b, fleetSize, func() { f = makeFleet(fleetSize) })
		requireRounds(b, f, 0)
	})
}

// BenchmarkMemory gives the heap that a machine keeps once it has been used.
func BenchmarkMemory(b *testing.B) {
	const machines = 10_000
	forContenders(b, func(b *testing.B, makeFleet func(int) fleet) {
		var kept float64
		for b.Loop() {
			before := liveHeap()
			f := makeFleet(machines)
			if f.coin(fare) != nil || f.push() != nil {
				b.Fatal("a move was refused")
			}
			kept += liveHeap() - before
			requireRounds(b, f, 1)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(kept/float64(b.N)/machines, "B/machine")
	})
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
