package gen_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

func needSolver(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("z3"); err != nil && os.Getenv("FSMKIT_REQUIRE_TOOLS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("install z3 to test proofs")
	}
}

func readText(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func parse(t testing.TB, name, text string) *spec.Machine {
	t.Helper()
	m, findings := spec.Parse(name, []byte(text))
	if slices.ContainsFunc(findings, isError) {
		t.Fatal(findings)
	}
	return m
}

func prove(t testing.TB, options gen.ProveOptions, machines ...*spec.Machine) []*gen.Proof {
	t.Helper()
	if options.Timeout == 0 {
		options.Timeout = 20 * time.Minute // Other tests may be keeping the computer busy.
	}
	proofs, findings, err := gen.Prove(t.Context(), options, machines...)
	if err != nil || len(proofs) != len(machines) {
		t.Fatalf("got %d proofs, %v, %v", len(proofs), findings, err)
	}
	return proofs
}

func notProved(proof *gen.Proof) (text string) {
	for _, result := range proof.Results {
		if result.Verdict != "proved" {
			text += result.String() + "\n"
		}
	}
	return text
}

var expectation = regexp.MustCompile(`# (broken|unknown) ([a-z-]+): (.*)`)

func TestVerdicts(t *testing.T) {
	long.Only(t)
	needSolver(t)
	t.Parallel()
	dir := filepath.Join(scratch.Module(t), "cases")
	var machines []*spec.Machine
	texts := map[string]string{}
	for _, file := range filesIn(t, "testdata/prove.txtar") {
		if isSpec(file) {
			machines, texts[file.Name] = append(machines, parse(t, file.Name, string(file.Data))), string(file.Data)
		} else {
			scratch.Write(t, filepath.Join(dir, file.Name), file.Data)
		}
	}
	for _, proof := range prove(t, gen.ProveOptions{Dir: dir}, machines...) {
		t.Run(proof.File, func(t *testing.T) { checkVerdicts(t, proof, texts[proof.File]) })
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the package's directory has changed: %v", left)
	}
}

// checkVerdicts holds a proof to the comments in its spec.
func checkVerdicts(t *testing.T, proof *gen.Proof, text string) {
	results := slices.DeleteFunc(slices.Clone(proof.Results), func(r gen.ProofResult) bool { return r.Verdict == "proved" })
	for i, line := range strings.Split(text, "\n") {
		if assumed, ok := strings.CutPrefix(line, "# assumes: "); ok && !strings.Contains(strings.Join(proof.Assumptions, "\n"), assumed) {
			t.Errorf("the assumptions lack %q: %q", assumed, proof.Assumptions)
		}
		want := expectation.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		found := slices.IndexFunc(results, func(r gen.ProofResult) bool {
			shown := r.Message
			if r.Counterexample != nil {
				shown += strings.Join(r.Counterexample.Go, "\n")
			}
			return r.Line == i+1 && string(r.Verdict) == want[1] && r.Check == want[2] && strings.Contains(shown, want[3])
		})
		if found < 0 {
			t.Errorf("line %d: want %s", i+1, want[0])
		} else {
			results = slices.Delete(results, found, found+1)
		}
	}
	for _, result := range results {
		t.Errorf("want it proved: %s", result)
	}
}

// examples returns the specs that "make prove" proves, each with the directory of its package.
func examples(t testing.TB) map[string]string {
	dirs := map[string]string{"../tasks.yaml": "../generated"}
	for _, pattern := range []string{"../examples/*/*.yaml", "../examples/lifecycles/*/*.yaml", "../examples/published/*/*.yaml"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			dirs[path] = filepath.Dir(path)
		}
	}
	return dirs
}

func TestTheTaskMachineIsProvedDespiteItsClosures(t *testing.T) {
	long.Only(t)
	needSolver(t)
	t.Parallel()
	proof := prove(t, gen.ProveOptions{Dir: "../generated"}, parse(t, "tasks.yaml", readText(t, "../tasks.yaml")))[0]
	counts := map[string]int{}
	for _, result := range proof.Results {
		counts[result.Check]++
	}
	if faults := notProved(proof); faults != "" || counts["invariant"] != 1 || counts["stuck"] != 4 || counts["claim"] != 2 {
		t.Errorf("got %v\n%s", counts, faults)
	}
	if !slices.ContainsFunc(proof.Assumptions, func(text string) bool { return strings.Contains(text, "slices.ContainsFunc(") }) {
		t.Errorf("the closures are not among the assumptions: %q", proof.Assumptions)
	}
}

func BenchmarkProveExamples(b *testing.B) {
	needSolver(b)
	for path, dir := range examples(b) {
		b.Run(strings.TrimPrefix(path, "../"), func(b *testing.B) {
			for b.Loop() {
				if faults := notProved(prove(b, gen.ProveOptions{Dir: dir}, parse(b, path, readText(b, path)))[0]); faults != "" {
					b.Fatal(faults)
				}
			}
		})
	}
}

// largeSpec has guarded rows on a chain of states, and a counter that reaches its invariant only at the far end.
func largeSpec(rows int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "machine: large\ndata: {n: {type: int, start: 0}, sum: {type: int32, start: 0}}\ninvariants: {bounded: data.n <= %d}\n", rows/2)
	text.WriteString("initial: s0\nevents: {next: {args: {key: int32}}, back: }\nstates:\n")
	for i := range rows/2 + 1 {
		fmt.Fprintf(&text, "  s%d: {final: %t}\n", i, i == rows/2)
	}
	text.WriteString("transitions:\n")
	for i := range rows / 2 {
		fmt.Fprintf(&text, "  - {from: s%d, event: next, to: s%d, guard: event.key == %d, set: {n: data.n + 1, sum: data.sum + event.key}}\n", i, i+1, 7*i)
		fmt.Fprintf(&text, "  - {from: s%d, event: back, to: s0, guard: data.n >= %d, set: {n: 0, sum: 0}}\n", i, i)
	}
	return text.String()
}

func BenchmarkProveAThousandRows(b *testing.B) {
	needSolver(b)
	dir := filepath.Join(scratch.Module(b), "large")
	for b.Loop() {
		counts := map[string]float64{}
		for _, result := range prove(b, gen.ProveOptions{Dir: dir, Timeout: time.Minute}, parse(b, "large.yaml", largeSpec(1000)))[0].Results {
			counts[string(result.Verdict)]++
		}
		for verdict, count := range counts {
			b.ReportMetric(count, verdict)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MiB")
}

// children returns the names of the processes that this one has started, and not waited for.
func children(t *testing.T) (names []string) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	if len(lists) == 0 {
		t.Skip("this system does not list the children of a process")
	}
	for _, list := range lists {
		ids, _ := os.ReadFile(list) // The thread may have ended.
		for id := range strings.FieldsSeq(string(ids)) {
			name, _ := os.ReadFile("/proc/" + id + "/comm")
			names = append(names, strings.TrimSpace(string(name)))
		}
	}
	return names
}

// This is not parallel, so that the only processes are its own.
func TestAProofThatIsCutShortLeavesNoSolver(t *testing.T) {
	long.Only(t)
	needSolver(t)
	options, large := gen.ProveOptions{Dir: filepath.Join(scratch.Module(t), "large"), Timeout: 3 * time.Second}, parse(t, "large.yaml", largeSpec(1000))
	if faults := notProved(prove(t, options, large)[0]); !strings.Contains(faults, "unknown: the time ran out") {
		t.Errorf("want checks for which the time ran out, got %.500s", faults)
	}
	if left := children(t); len(left) > 0 {
		t.Errorf("after the time limit, these still run: %v", left)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options.Timeout = time.Hour
	options.Progress = func(string, int, int) {
		if slices.Contains(children(t), "z3") {
			interrupt()
		}
	}
	if _, _, err := gen.Prove(ctx, options, large); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left := children(t); len(left) > 0 {
		t.Errorf("after an interrupt, these still run: %v", left)
	}
}

func TestAPackageThatDoesNotBuildLeavesCounterexamplesUnknown(t *testing.T) {
	long.Only(t)
	needSolver(t)
	t.Parallel()
	dir := filepath.Join(scratch.Module(t), "p")
	scratch.Write(t, filepath.Join(dir, "p.go"), []byte("package p\n\nvar _ = DoorStateGone\n"))
	proof := prove(t, gen.ProveOptions{Dir: dir}, parse(t, "door.yaml", strings.Replace(doorSpec, "to: closed", "to: closed, guard: data.on", 1)+"data: {on: bool}\n"))[0]
	for _, result := range proof.Results {
		if result.Verdict != "unknown" || !strings.Contains(result.Message, "undefined: DoorStateGone") {
			t.Errorf("got %s", result)
		}
	}
}

func TestWithoutTheSolverItSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, _, err := gen.Prove(t.Context(), gen.ProveOptions{}, parse(t, "door.yaml", doorSpec)); err == nil || !strings.Contains(err.Error(), "apt install z3") {
		t.Errorf("got %v", err)
	}
}
