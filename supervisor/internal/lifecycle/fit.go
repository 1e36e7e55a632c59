package lifecycle

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/generated"
)

const (
	actionField  = "action"
	attemptField = "attempt"
)

// A fit says where a copy has each part of tasks.yaml. "Ours" is that spec, and "theirs" the copy.
type fit struct {
	def *fsmimpl.Definition
	// ourStates has, for each of their states, the one of the six that it is or is inside.
	ourStates   []generated.TaskState
	theirStates map[generated.TaskState]uint16
	data        *link
	events      map[string]*link
	// attempt is the place of that field in their data, or -1 if none is needed.
	attempt int

	problems []error
}

func fitOf(def *fsmimpl.Definition) (*fit, error) {
	f := &fit{def: def, theirStates: map[generated.TaskState]uint16{}, events: map[string]*link{}, attempt: -1}
	ours := generated.TaskMachine.Plain()
	f.fitStates(ours)
	f.fitData(ours)
	f.fitEvents(ours)
	if len(f.problems) == 0 {
		f.findAttempt()
	}
	return f, errors.Join(f.problems...)
}

func (f *fit) problem(format string, args ...any) {
	f.problems = append(f.problems, fmt.Errorf(format, args...))
}

func (f *fit) fitStates(ours *fsmimpl.Definition) {
	f.ourStates = make([]generated.TaskState, len(f.def.States))
	for _, s := range f.def.AllStates() {
		theirs := f.def.States[s]
		if theirs.Parent != 0 {
			f.ourStates[s] = f.ourStates[theirs.Parent]
			continue
		}
		state, err := generated.ParseTaskState(theirs.Name)
		switch {
		case err != nil:
			f.problem("the state %q is outside the six of tasks.yaml; put it inside the one that it should count as", theirs.Name)
			continue
		case state.IsFinal() != theirs.Final:
			f.problem("the state %q must have final: %t", theirs.Name, state.IsFinal())
		}
		f.ourStates[s], f.theirStates[state] = state, s
	}
	for _, s := range ours.AllStates() {
		if f.theirStates[generated.TaskState(s)] == 0 {
			f.problem("there is no state %q at the top level", ours.StateName(s))
		}
	}
}

func (f *fit) fitData(ours *fsmimpl.Definition) {
	theirs, hasData := reflect.TypeOf(f.def.New()).Elem().FieldByName("data")
	if !hasData {
		f.problem("there are no fields")
		return
	}
	f.data = f.linkStructs("the field", reflect.TypeFor[generated.TaskData](), theirs.Type, namesOf(ours.Fields), namesOf(f.def.Fields))
	for s, state := range ours.States {
		owner := f.theirStates[generated.TaskState(s)]
		for _, name := range state.Fields {
			i := slices.Index(namesOf(f.def.Fields), name)
			switch {
			case i < 0 || s != 0 && owner == 0: // which has been reported
			case f.def.Fields[i].Transient:
				f.problem("the field %q cannot be transient", name)
			case !slices.Contains(f.def.States[0].Fields, name) && !slices.Contains(f.def.States[owner].Fields, name):
				f.problem("the field %q must be declared where tasks.yaml has it, or in the machine's own data", name)
			}
		}
	}
	if !slices.ContainsFunc(f.def.Indexes, func(index fsmimpl.Index) bool { return index.Name == actionField }) {
		f.problem("the field %q needs index: true", actionField)
	}
}

func (f *fit) fitEvents(ours *fsmimpl.Definition) {
	for _, event := range ours.Events {
		theirs, ok := f.def.Event(event.Name)
		if !ok {
			f.problem("there is no event %q", event.Name)
			continue
		}
		noun := fmt.Sprintf("event %q: the argument", event.Name)
		f.events[event.Name] = f.linkStructs(noun, reflect.TypeOf(event.Zero), reflect.TypeOf(theirs.Zero), namesOf(event.Args), namesOf(theirs.Args))
		for _, arg := range theirs.Args {
			if !arg.Optional && !arg.Now && !slices.Contains(namesOf(event.Args), arg.Name) {
				f.problem("%s %q must be optional, since the supervisor has no value for it", noun, arg.Name)
			}
		}
	}
}

func namesOf(fields []fsmimpl.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// findAttempt looks for a way back to runnable. Anyone can fire its event on the store, so a handler
// may still be running when the next one starts, and only a count tells them apart.
func (f *fit) findAttempt() {
	for leaf, row := range f.def.AllRows() {
		isRunnable := func(s uint16) bool { return f.ourStates[s] == generated.TaskStateRunnable }
		if isRunnable(leaf) || !isRunnable(row.To) {
			continue
		}
		f.attempt = slices.Index(namesOf(f.def.Fields), attemptField)
		if !slices.Contains(f.def.States[0].Fields, attemptField) || f.data.theirs.Field(f.attempt).Type.Kind() != reflect.Int {
			f.problem("row %d makes a task runnable while its handler may be running, so the runs must be told apart; "+
				"add attempt: int to the machine's data, and set: {attempt: data.attempt + 1} to the rows of send", row.Number)
		}
		return
	}
}
