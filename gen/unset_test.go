package gen_test

import (
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
)

func TestGeneratedTestsTryAStateThatIsNotSet(t *testing.T) {
	long.Only(t)
	t.Parallel()
	dir := scratch.Module(t)
	generateWithTests(t, "testdata/unset.txtar", dir)
	outcomes := goTest(t, dir, scratch.Unoptimised)
	for name, want := range map[string]string{"Saved": "pass", "Moved": "fail", "Given": "fail"} {
		if o := outcomes["unset.Test"+name+"Spec"]; o.verdict != want || (want == "fail") != strings.Contains(o.log, "divide by zero") {
			t.Errorf("%s: got %+v, want it to %s", name, o, want)
		}
	}
}
