package randomspec

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
)

var (
	specCount = flag.Int("specs", 0, "how many random specs to test, in place of the usual number")
	firstSpec = flag.Int("first-spec", 1, "the number of the first random spec")
)

// Numbers returns those of the specs to test: the usual count, five times that with
// FSMKIT_LONG=1, or what the flags -specs and -first-spec ask for.
func Numbers(usual int) (numbers []int) {
	count := usual
	if *specCount > 0 {
		count = *specCount
	} else if long.Wanted() {
		count *= 5
	}
	for i := range count {
		numbers = append(numbers, *firstSpec+i)
	}
	return numbers
}

// CheckWalks runs a subtest that gives check many walks, and returns the features that
// they showed. The walks leave out each event that would show a feature to avoid.
func (m *Machine) CheckWalks(t *testing.T, avoid []Feature, check func(*rapid.T, Walk)) Tally {
	features := Tally{}
	t.Run(fmt.Sprint("spec", m.Number), func(t *testing.T) {
		t.Cleanup(func() {
			if t.Failed() {
				t.Logf("repeat with -specs 1 -first-spec %d, which is:\n%s", m.Number, m.YAML())
			}
		})
		rapid.Check(t, func(t *rapid.T) {
			if w := m.drawWalk(t, avoid); !w.features.hasAny(avoid...) {
				features.merge(w.features)
				check(t, w)
			}
		})
	})
	return features
}
