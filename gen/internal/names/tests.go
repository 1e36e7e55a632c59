package names

import (
	"path"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// The packages that a generated test file imports.
const (
	FSMTest = FSM + "/fsmtest"
	Testing = "testing"
)

// ClaimTests takes the names of a completed machine's test file. Users refer to
// the suite, so its name is fixed; the test's gives way.
func (s *Scope) ClaimTests(m *model.Machine, n *Machine) {
	machine := owner{"machine", m.Name, true}
	n.Suite = m.Go + "Tests"
	if s.owners[n.Type].name.Pos == m.Pos { // or else the machine's own name clashed
		s.take(machine, n.Suite)
	}
	n.Test = "Test" + m.Go + "Spec"
	for i := 2; s.has(n.Test); i++ {
		n.Test = "Test" + m.Go + "Spec" + strconv.Itoa(i)
	}
	s.owners[n.Test] = machine
	// The machine's file has been given its names, and they must not depend on this.
	locals := n.locals.Inner()
	for _, importPath := range []string{FSMTest, Testing} {
		if _, ok := n.Imports[importPath]; !ok {
			name := locals.take(s.has, path.Base(importPath))
			n.Imports[importPath] = Import{name, name != path.Base(importPath)}
		}
	}
}
