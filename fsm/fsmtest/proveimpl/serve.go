// Package proveimpl is for the program that "fsmgen prove" builds from a machine's generated code,
// to run each counterexample before it is shown. It is not for use by hand, and is not covered by
// the promise of compatibility. It imports only fsmkit and the standard library, so the module
// that it is built in needs nothing more than the generated code does.
package proveimpl

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/claims"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/internal/deep"
	"github.com/fsmkit/fsmkit/fsm/fsmtest/proveimpl/script"
)

// A Claim is one with with_data.
type Claim = claims.Claim

// A subject is a definition, without its type parameters.
type subject struct {
	*fsmimpl.Definition
	goName   string
	dataType reflect.Type
	printer  deep.Printer
	claims   *claims.Follower
	// create is the constructor without its automatic rows, and construct is with them.
	create, construct func(data reflect.Value) (fsmimpl.AnyMachine, error)
	data              func(fsmimpl.AnyMachine) reflect.Value
	marshal           func(fsmimpl.AnyEvent) (json.RawMessage, error)
	// These are called only to see whether they panic.
	deadlines, available func(fsmimpl.AnyMachine)
}

// subjects has those that have been added, by the names of their Go types.
var subjects = map[string]*subject{}

// Add makes a machine known. unsettled is its constructor without the automatic rows.
func Add[M interface {
	fsm.Machine[S]
	Data() D
}, S fsm.State, E fsm.Event, D any](d *fsm.Definition[M, S, E], construct, unsettled func(D) (M, error), withData []Claim) {
	erase := func(create func(D) (M, error)) func(reflect.Value) (fsmimpl.AnyMachine, error) {
		return func(data reflect.Value) (fsmimpl.AnyMachine, error) {
			m, err := create(data.Interface().(D))
			return fsmimpl.Box(&m), err
		}
	}
	t := reflect.TypeFor[M]()
	subjects[t.Name()] = &subject{
		Definition: d.Plain(), goName: t.Name(), dataType: reflect.TypeFor[D](),
		printer: deep.NewPrinter(t), claims: claims.NewFollower(d.Plain(), withData),
		create: erase(unsettled), construct: erase(construct),
		data:      func(m fsmimpl.AnyMachine) reflect.Value { return reflect.ValueOf(fsmimpl.Unbox[M](m).Data()) },
		deadlines: func(m fsmimpl.AnyMachine) { d.Deadlines(fsmimpl.Unbox[M](m), time.Time{}) },
		available: func(m fsmimpl.AnyMachine) { d.Available(fsmimpl.Unbox[M](m)) },
		marshal: func(e fsmimpl.AnyEvent) (json.RawMessage, error) {
			_, args, err := d.MarshalEvent(e.(E))
			return args, err
		},
	}
}

// Serve answers the requests on standard input, until that ends.
func Serve() {
	requests := json.NewDecoder(os.Stdin)
	for {
		var request script.Request
		if requests.Decode(&request) != nil {
			return
		}
		answer, err := json.Marshal(subjects[request.Machine].play(request.Script, request.Walks))
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s%s\n", script.Marker, answer)
	}
}
