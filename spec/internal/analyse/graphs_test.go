package analyse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/spec"
	"github.com/fsmkit/fsmkit/spec/internal/analyse"
)

// That is what keeps a claim true when it passes on a partial graph.
func TestAPartialGraphHasEveryStepOfTheWhole(t *testing.T) {
	compared := 0
	for _, number := range randomspec.Numbers(30) {
		src := randomspec.Draw(number, randomspec.Statechart).YAML()
		handle, _ := spec.Parse("random.yaml", src)
		m := (*model.Handle)(handle).Machine()
		leaves := m.Root.Leaves()
		for i := range min(len(leaves), 6) {
			a, b := leaves[i*len(leaves)/6], leaves[i*i%len(leaves)]
			steps, lost := analyse.LostSteps(m, a, b, i%2 == 0)
			if compared += steps; len(lost) > 0 {
				t.Fatalf("about %q and %q, spec %d lacks the step %s:\n%s", a.Text, b.Text, number, lost[0], src)
			}
		}
	}
	if compared < 1000 {
		t.Errorf("only %d steps were compared", compared)
	}
}

// relay has regions of five states. Each may leave its first only while the one before is
// in its last, and none goes back.
func relay(regions int, claims string) []byte {
	var states, rows strings.Builder
	for r := range regions {
		fmt.Fprintf(&states, "      r%[1]d: {initial: a%[1]d, states: {a%[1]d: , b%[1]d: , c%[1]d: , d%[1]d: , e%[1]d: {final: true}}}\n", r)
		guard := ""
		if r%10 > 0 {
			guard = fmt.Sprintf(", guard: {in: e%d}", r-1)
		}
		fmt.Fprintf(&rows, "  - {from: a%[1]d, event: go%[1]d, to: b%[1]d%[2]s}\n", r, guard)
		for _, pair := range []string{"bc", "cd", "de"} {
			fmt.Fprintf(&rows, "  - {from: %[2]c%[1]d, event: go%[1]d, to: %[3]c%[1]d}\n", r, pair[0], pair[1])
		}
	}
	return fmt.Appendf(nil, `machine: relay
initial: running
states:
  running:
    parallel: true
    states:
%s      resume: {history: deep}
  paused:
  finished: {final: true}
transitions:
%s  - {from: running, event: pause, to: paused}
  - {from: paused, event: resume, to: resume}
  - {from: running, done: true, to: finished}
claims: [%s]
`, &states, &rows, claims)
}

func TestClaimsPastTheBound(t *testing.T) {
	for claim, want := range map[string]string{
		"{never_together: [a3, b4]}":                         "",
		"{never_together: [d21, b23]}":                       "",
		"{to: b7, only_through: e5}":                         "",
		"{from: e12, never: a12}":                            "",
		"{never_together: [a3, b14]}":                        `this claim cannot be proved: the machine has too many sets of states`,
		"{never_together: [b1, b11, b21, b3, b13, b23, b5]}": "this claim cannot be checked",
	} {
		_, findings := spec.Parse("relay.yaml", relay(30, claim))
		if want == "" && len(findings) > 0 || want != "" && (len(findings) != 1 || !strings.HasPrefix(findings[0].Message, want)) {
			t.Errorf("%s: got %v, want %q", claim, findings, want)
		}
	}
}

func TestWarningsPastTheBound(t *testing.T) {
	src := strings.Replace(string(relay(30, "")), "to: d29}", "to: e29}", 1)
	_, findings := spec.Parse("relay.yaml", []byte(src))
	if len(findings) != 1 || findings[0].Message != `state "d29" cannot be reached from the initial state` {
		t.Errorf("got %v", findings)
	}
}
