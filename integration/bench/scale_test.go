package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

const rowsPerState = 10

// mazeSpec has a guarded row for each state and event. No two guards are the
// same, so the generator cannot merge rows.
func mazeSpec(states int) []byte {
	var b bytes.Buffer
	b.WriteString("machine: maze\ndata: {credit: int, steps: int}\ninitial: s0\nstates:\n")
	for s := range states {
		fmt.Fprintf(&b, "  - s%d\n", s)
	}
	b.WriteString("transitions:\n")
	for row := range states * rowsPerState {
		fmt.Fprintf(&b, "  - {from: s%d, event: e%d, to: s%d, guard: data.credit > %d, set: {steps: data.steps + 1}}\n",
			row/rowsPerState, row%rowsPerState, (row+1)%states, row)
	}
	return b.Bytes()
}

// newModule returns the directory of an empty module that uses this checkout.
func newModule(tb testing.TB) string {
	tb.Setenv("GOWORK", "off")
	return scratch.Module(tb)
}

func generate(tb testing.TB, dir string, src []byte) gen.File {
	m, findings := spec.Parse("maze.yaml", src)
	files, more, err := gen.Generate(gen.Options{Dir: dir, Package: "main"}, m)
	if findings = append(findings, more...); err != nil || len(findings) > 0 {
		tb.Fatal(err, findings)
	}
	return files[0]
}

// buildWalk compiles a maze with the program in testdata/walk.
func buildWalk(tb testing.TB, states int) (program string, took time.Duration) {
	dir := newModule(tb)
	file := generate(tb, dir, mazeSpec(states))
	scratch.Write(tb, file.Path, file.Content)
	scratch.Write(tb, filepath.Join(dir, "main.go"), must(os.ReadFile("testdata/walk/main.go")))
	start := time.Now()
	scratch.Go(tb, dir, "build", "-o", "walk.exe")
	return filepath.Join(dir, "walk.exe"), time.Since(start)
}

// walk returns the nanoseconds that a move took.
func walk(tb testing.TB, program string, states int) (perMove float64) {
	output, err := exec.CommandContext(tb.Context(), program).CombinedOutput()
	var seen int
	if err == nil {
		_, err = fmt.Sscan(string(output), &perMove, &seen)
	}
	if err != nil || seen != states {
		tb.Fatalf("the walk saw %d of %d states: %v\n%s", seen, states, err, output)
	}
	return perMove
}

func TestLargeMachineCompilesAndRuns(t *testing.T) {
	long.Only(t)
	program, _ := buildWalk(t, 1000)
	walk(t, program, 1000)
}

// Unlike time, the bytes allocated do not depend on the computer or its load,
// and work that grows faster than the spec nearly always shows in them.
func TestGeneratorAllocatesInProportion(t *testing.T) {
	long.Only(t)
	dir := newModule(t)
	allocated := func(states int) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		generate(t, dir, mazeSpec(states))
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if small, large := allocated(100), allocated(1000); large > 12*small {
		t.Errorf("ten times the rows take %.1f times the memory, want at most 12", large/small)
	}
}

// The smallest size shows what every run costs, which is mostly the go command.
func forSizes(b *testing.B, run func(b *testing.B, states int)) {
	for _, states := range []int{3, 100, 1000} {
		b.Run(fmt.Sprint("states=", states), func(b *testing.B) { run(b, states) })
	}
}

// BenchmarkGenerate measures all that fsmgen does between reading a spec and
// writing its code.
func BenchmarkGenerate(b *testing.B) {
	forSizes(b, func(b *testing.B, states int) {
		dir, src := newModule(b), mazeSpec(states)
		b.ReportAllocs()
		peak := peakHeap(func() { generate(b, dir, src) })
		for b.Loop() {
			generate(b, dir, src)
		}
		b.ReportMetric(float64(peak), "peak-B")
	})
}

// peakHeap samples the heap, garbage included, while f runs.
func peakHeap(f func()) uint64 {
	runtime.GC()
	done, result := make(chan struct{}), make(chan uint64, 1)
	go func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		var peak uint64
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				metrics.Read(sample)
				peak = max(peak, sample[0].Value.Uint64())
			case <-done:
				result <- peak
				return
			}
		}
	}()
	f()
	close(done)
	return <-result
}

// BenchmarkMaze measures Fire with events in a random order, so unlike
// BenchmarkAccepted it includes the processor's wrong guesses.
func BenchmarkMaze(b *testing.B) {
	forSizes(b, func(b *testing.B, states int) {
		program, took := buildWalk(b, states)
		best := walk(b, program, states)
		for b.Loop() {
			best = min(best, walk(b, program, states))
		}
		b.ReportMetric(best, "ns/op")
		b.ReportMetric(took.Seconds(), "build-s")
	})
}

// ringsSpec has twenty rings of five states. They are the regions of one state, or else flat
// and joined into one ring. Each has an event that turns it, and a claim.
func ringsSpec(regions bool) []byte {
	var states, rows, claims bytes.Buffer
	for r := range 20 {
		for i := range 5 {
			s, next := 5*r+i, 5*r+(i+1)%5
			if !regions {
				next = (s + 1) % 100
				fmt.Fprintf(&states, "  s%d:\n", s)
			}
			fmt.Fprintf(&rows, "  - {from: s%d, event: turn%d, to: s%d, guard: data.credit > %[1]d}\n", s, r, next)
		}
		if regions {
			fmt.Fprintf(&states, "      r%d: {initial: s%d, states: [s%[2]d, s%d, s%d, s%d, s%d]}\n", r, 5*r, 5*r+1, 5*r+2, 5*r+3, 5*r+4)
		}
		fmt.Fprintf(&claims, "  - {to: s%d, only_through: s%d}\n", 5*r+4, 5*r+2)
	}
	head := "initial: s0\nstates:\n"
	if regions {
		head = "initial: all\nstates:\n  all:\n    parallel: true\n    states:\n"
	}
	return fmt.Appendf(nil, "machine: maze\ndata: {credit: int}\n%s%stransitions:\n%sclaims:\n%s", head, &states, &rows, &claims)
}

// BenchmarkRings measures checking, generating and compiling a hundred states.
func BenchmarkRings(b *testing.B) {
	for _, shape := range []string{"flat", "regions"} {
		b.Run(shape, func(b *testing.B) {
			dir, src := newModule(b), ringsSpec(shape == "regions")
			for b.Loop() {
				file := generate(b, dir, src)
				scratch.Write(b, file.Path, file.Content)
				// A new main file each time, or the go command would reuse its last result.
				scratch.Write(b, filepath.Join(dir, "main.go"), fmt.Appendf(nil, "package main\n\nfunc main() { println(%d) }\n", time.Now().UnixNano()))
				scratch.Go(b, dir, "build", "-o", "rings.exe")
			}
		})
	}
}
