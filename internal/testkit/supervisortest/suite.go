// Package supervisortest is the one suite that the supervisor passes on every
// kind of store. The root module runs it in memory, and the integration module
// on SQLite and PostgreSQL.
//
// Tests run on fake time, in a testing/synctest bubble, so one that leaves a
// goroutine behind fails. The package imports the standard library, supervisor,
// what that imports, and life.
package supervisortest

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/fsmkit/fsmkit/supervisor"
)

// A Backend sets up empty storage, which lasts as long as t. The nil Backend is
// the memory store.
type Backend func(t *testing.T) Opener

// An Opener opens one more store on the same tasks, as a replica would. It is
// called inside the bubble, so closing the store must close its connections.
type Opener func(ctx context.Context) (supervisor.Store, error)

type test struct {
	name string
	run  func(*world)
}

// Run runs the suite as subtests of t.
func Run(t *testing.T, backend Backend) { runSuite(t, backend, false) }

// RunEdited runs it on the edited copy of tasks.yaml in package life, along with the tests of what
// that adds. The backend opens its stores with [Disguise].
func RunEdited(t *testing.T, backend Backend) { runSuite(t, backend, true, editedTests...) }

func runSuite(t *testing.T, backend Backend, edited bool, more ...test) {
	for _, test := range slices.Concat(
		dispatchTests, cancelTests, reportTests, registryTests, inputTests,
		handleTests, replicaTests, shutdownTests, outageTests, blipTests, stallTests,
		limitTests, budgetTests, pitfallTests, more,
	) {
		t.Run(test.name, func(t *testing.T) { inWorld(t, backend, edited, test.run) })
	}
}

func inWorld(t *testing.T, backend Backend, edited bool, run func(*world)) {
	var open Opener
	if backend != nil {
		open = backend(t)
	}
	synctest.Test(t, func(t *testing.T) { run(newWorld(t, open, edited)) })
}
