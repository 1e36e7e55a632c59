package property_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
	"github.com/fsmkit/fsmkit/internal/testkit/randomspec"
	"github.com/fsmkit/fsmkit/spec"
)

const batchSize = 32

// drawSpec leaves the statechart keys out of every fourth, since its code is then another.
func drawSpec(number int) *randomspec.Machine {
	if number%4 == 0 {
		return randomspec.Draw(number, randomspec.Nested)
	}
	return randomspec.Draw(number, randomspec.Statechart)
}

func TestGeneratorAgreesWithInterpreter(t *testing.T) {
	var tallies []randomspec.Tally
	for numbers := range slices.Chunk(randomspec.Numbers(8), batchSize) {
		t.Run(fmt.Sprint("from", numbers[0]), func(t *testing.T) {
			var machines []*randomspec.Machine
			for _, number := range numbers {
				machines = append(machines, drawSpec(number))
			}
			batch := randomspec.StartBatch(t, machines, spec.Parse)
			for _, m := range machines {
				tallies = append(tallies, m.CheckWalks(t, nil, func(t *rapid.T, w randomspec.Walk) {
					compare(t, batch.Play(t, w.Script), w)
					checkClaims(t, w)
				}))
			}
		})
	}
	if len(tallies) >= batchSize && !t.Failed() {
		randomspec.RequireFeatures(t, randomspec.Statechart, tallies)
	}
}

func compare(t *rapid.T, got []driver.Observation, w randomspec.Walk) {
	for i, want := range w.Want {
		if diff := difference(got[i], want); diff != "" {
			w.Script.Calls = w.Script.Calls[:i]
			t.Fatalf("after %+v\nfrom %s\n%s", w.Script, got[max(i-1, 0)].Saved, diff)
		}
	}
}

func checkClaims(t *rapid.T, w randomspec.Walk) {
	if len(w.BrokenClaims) > 0 {
		t.Fatalf("%+v breaks claims that passed: %v", w.Script, w.BrokenClaims)
	}
}

// difference compares printed forms, in which nil and empty are the same.
func difference(got, want driver.Observation) string {
	var diff strings.Builder
	for f, v := range reflect.ValueOf(got).Fields() {
		g, w := v.Interface(), reflect.ValueOf(want).Field(f.Index[0]).Interface()
		if !reflect.DeepEqual(g, w) && fmt.Sprint(g) != fmt.Sprint(w) {
			fmt.Fprintf(&diff, "%s:\n  generated   %+v\n  interpreter %+v\n", f.Name, g, w)
		}
	}
	return diff.String()
}
