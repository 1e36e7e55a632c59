// Package analyse finds the mistakes in a machine that has been read and
// resolved. Each check is a function of its own that needs no other to have run.
//
// The model is not changed, except that an expression with an error is marked
// Bad, so that package gen does not report it again. It imports only
// internal/compiler.
package analyse

import (
	"iter"
	"strconv"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A pass is what a check looks at, and where it reports.
type pass struct {
	*source.Report
	m      *model.Machine
	graphs *graphs
	// takenFrom has the states through which each row has a route, in file order.
	takenFrom map[*model.Row][]*model.State
	// retired has the retired fields of the machine and of all its states.
	retired []*model.Field
}

// checks object to something that is in the model, so they hold even if an
// error has left something else out.
var checks = []func(*pass){
	hiddenRows,
	impossibleConditions,
	restartedParallels,
	fieldsSetTwice,
	rowExpressions,
	setsOutOfReach,
	unsuppliedFields,
	startExpressions,
	invariantExpressions,
	transientsInInvariants,
	timeoutExpressions,
	timeoutArguments,
	sharedTimeoutEvents,
	zeroTimeouts,
	loadExpressions,
	loadCycles,
	falseClaims,
}

// absenceChecks object to something that is not in the model, such as a row or
// a path. On an incomplete one they would only repeat the error that made it so.
var absenceChecks = []func(*pass){
	anyRowsWithoutStates,
	unhandledTimeouts,
	unusedEvents,
	unreachableStates,
	traps,
	endlessMoves,
	unusedHistories,
	rowsBehindDefers,
	eventsNeverTaken,
}

// Machine runs every check.
func Machine(m *model.Machine, report *source.Report) {
	p := &pass{Report: report, m: m, graphs: newGraphs(m), takenFrom: map[*model.Row][]*model.State{}}
	for _, route := range routes(m) {
		if from := p.takenFrom[route.Row]; len(from) == 0 || from[len(from)-1] != route.Source {
			p.takenFrom[route.Row] = append(from, route.Source)
		}
	}
	for _, s := range m.RootAndStates() {
		p.retired = append(p.retired, s.Retired...)
	}
	for _, check := range checks {
		check(p)
	}
	if !m.Incomplete {
		for _, check := range absenceChecks {
			check(p)
		}
	}
}

// routes yields every route of the table with its cell, leaf by leaf.
func routes(m *model.Machine) iter.Seq2[*model.Cell, *model.Route] {
	return func(yield func(*model.Cell, *model.Route) bool) {
		for _, s := range m.States {
			for _, cell := range s.Cells {
				for _, route := range cell.Routes {
					if !yield(cell, route) {
						return
					}
				}
			}
		}
	}
}

// describe names a state, or the root, in a message.
func describe(s *model.State) string {
	if s.IsRoot() {
		return "the machine"
	}
	return "state " + strconv.Quote(s.Text)
}
