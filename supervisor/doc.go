// Package supervisor runs functions as tasks that can be watched, cancelled,
// asked about later, and on a SQL store reached from any replica.
//
// [New] needs no set-up. [Scope.Go] starts a [Handler], which reports progress
// and asks for input through its [Run], and [Scope.Wait] returns the finished
// [Task]. Every call is made within one namespace: see [Supervisor.In].
//
// A task is a [generated.Task] in a [store.Store], and changes only by the
// events of tasks.yaml. It is run at most once, unless an edited copy of that spec
// has a retry: see [NewFor]. Slices and maps are copied on the way in and on the way out.
//
// The package imports only the standard library, generated, fsm and its stores.
package supervisor
