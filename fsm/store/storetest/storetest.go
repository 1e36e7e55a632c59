// Package storetest is the one test suite that every [store.Store] passes. Use
// it to check a store on another database driver, or a wrapper around one.
//
// Most tests run under testing/synctest, so a store's timers must be those of
// package time. The package imports the standard library, fsm, store and rapid.
package storetest

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storetest/internal/job"
)

// A Definition is that of the suite's own machine.
type Definition = fsm.Definition[job.Job, job.JobState, job.JobEvent]

// A Store holds the suite's machines.
type Store = store.Store[job.Job, job.JobState, job.JobEvent]

// Options is what the suite needs of a store that it opens.
type Options struct {
	// Policy is the store's default policy.
	Policy store.Policy
	// OnError is the store's error handler.
	OnError func(context.Context, error)
}

// An Opener opens a store. It may be called inside a synctest bubble, so it
// makes its own connections, and closing the store must close them.
type Opener func(ctx context.Context, def *Definition, options Options) (Store, error)

// A Backend is a kind of store.
type Backend struct {
	// New sets up empty storage, which lasts as long as t.
	New func(t *testing.T) Opener
	// Shared means that all the stores of one Opener hold the same entries, as
	// replicas do, and notice each other's commits within a second. Otherwise
	// an Opener is called once.
	Shared bool
	// NoHistory means that History and Verify return [store.ErrNoHistory].
	NoHistory bool
}

// A testCase is one test of the suite.
type testCase struct {
	name string
	run  func(*harness)
	// policy is that of the store that the test starts with.
	policy store.Policy
	// shared and history are what the test needs of the backend.
	shared, history bool
	// realTime keeps the test out of a bubble. Time stands still in one while
	// a goroutine waits for a database's lock.
	realTime bool
}

// Run runs the suite as subtests of t.
func Run(t *testing.T, backend Backend) {
	t.Helper()
	all := slices.Concat(basicCases, fireCases, requestCases, mendingCases, historyCases, recordCases, waitCases, listCases, matchCases, nextCases,
		liveCases, storedTimeoutCases, retentionCases, capacityCases, replicaCases)
	for _, c := range all {
		if c.shared && !backend.Shared || c.history && backend.NoHistory {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			open := backend.New(t)
			run := func(t *testing.T) { c.run(newHarness(t, backend, open, c.policy)) }
			if c.realTime {
				run(t)
			} else {
				synctest.Test(t, run)
			}
		})
	}
	t.Run("agrees with a model", func(t *testing.T) { testModel(t, backend) })
}
