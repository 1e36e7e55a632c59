package property_test

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/property_test/testdata/driver"
)

const batchSize = 30

var (
	specCount = flag.Int("specs", batchSize, "how many random specs to test the generator with")
	firstSpec = flag.Int("first-spec", 1, "the number of the first random spec")
)

func TestGeneratorAgreesWithInterpreter(t *testing.T) {
	var tallies []tally
	end := *firstSpec + *specCount
	for first := *firstSpec; first < end; first += batchSize {
		var machines []*machine
		for number := first; number < min(first+batchSize, end); number++ {
			machines = append(machines, drawMachine(number))
		}
		t.Run(fmt.Sprint("from", first), func(t *testing.T) {
			b := startBatch(t, machines)
			for _, m := range machines {
				t.Run(fmt.Sprint("spec", m.number), func(t *testing.T) { tallies = append(tallies, checkMachine(t, b, m)) })
			}
		})
	}
	if len(tallies) >= batchSize && !t.Failed() {
		requireFeatures(t, tallies)
	}
}

func checkMachine(t *testing.T, b *batch, m *machine) tally {
	t.Cleanup(func() {
		if src, err := m.yaml(); t.Failed() && err == nil {
			t.Logf("repeat with -specs 1 -first-spec %d, which is:\n%s", m.number, src)
		}
	})
	features := tally{}
	rapid.Check(t, func(t *rapid.T) {
		script, want := drawScript(t, &interpreter{machine: m, features: features})
		got := b.play(t, script)
		for i := range want {
			if diff := difference(got[i], want[i]); diff != "" {
				script.Events = script.Events[:i]
				t.Fatalf("after %+v\n%s", script, diff)
			}
		}
	})
	return features
}

// drawScript returns a script, and what the interpreter says will come of it.
func drawScript(t *rapid.T, in *interpreter) (driver.Script, []driver.Observation) {
	all := fieldsOf(append(in.root.descendants(), in.root))
	script := driver.Script{Machine: in.goName, Data: drawFields(t, all)}
	leaf := in.root.firstLeaf()
	if rapid.IntRange(0, 3).Draw(t, "restored") > 0 {
		leaf = rapid.SampledFrom(in.root.leaves()).Draw(t, "state")
		script.State, script.Version = leaf.goName, rapid.Uint64Range(0, 1<<62).Draw(t, "version")
	}
	want := []driver.Observation{in.start(leaf, script.Version, script.Data)}
	if want[0].Verdict.Kind != driver.Accepted {
		return script, want
	}
	for range rapid.IntRange(1, 10).Draw(t, "events") {
		// Those that are allowed are listed twice, so that the machine gets around.
		e := rapid.SampledFrom(append(in.allowed(), in.events...)).Draw(t, "event")
		args := drawFields(t, e.args)
		script.Events = append(script.Events, driver.Event{Name: e.goName, Args: args})
		want = append(want, in.fire(e, args))
	}
	return script, want
}

// The values are small, like the constants that the specs compare them with.
var values = map[kind]*rapid.Generator[driver.Value]{
	kindInt:    rapid.Map(rapid.IntRange(-1, 5), func(n int) driver.Value { return driver.Value{Int: n} }),
	kindString: rapid.Map(rapid.SampledFrom(texts), func(s string) driver.Value { return driver.Value{Text: s} }),
	kindBool:   rapid.Map(rapid.Bool(), func(b bool) driver.Value { return driver.Value{Bool: b} }),
	kindList:   rapid.Map(rapid.SliceOfN(rapid.IntRange(1, 3), 0, 3), func(l []int) driver.Value { return driver.Value{List: l} }),
}

func drawFields(t *rapid.T, fields []field) driver.Fields {
	drawn := driver.Fields{}
	for _, f := range fields {
		if _, ok := drawn[f.goName]; !ok {
			drawn[f.goName] = values[f.kind].Draw(t, f.text)
		}
	}
	return drawn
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
