// Package names decides every Go name in generated code, and reports the names
// in a spec that cannot be used. It imports the model and its layout.
package names

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A Machine has the Go names of one spec.
type Machine struct {
	// The exported names, for a machine named task.
	Type       string // Task
	State      string // TaskState
	States     string // TaskStates
	ParseState string // ParseTaskState
	Data       string // TaskData
	Event      string // TaskEvent
	Move       string // TaskMove
	Definition string // TaskMachine
	New        string // NewTask
	Restore    string // RestoreTask
	// Those of the test file, if there is one.
	Suite string // TaskTests
	Test  string // TestTaskSpec

	// The unexported ones, which give way to any name of the user's.
	Table    string // taskTable
	Refusals string // taskRefusals
	Code     string // taskCode
	View     string // taskView
	Seal     string // isTaskEvent
	// Codecs has, for each of the spec's types, the variable that describes it.
	Codecs map[*model.Type]string
	// Rows has the constant that numbers each row: taskRowSendFromRunnableToInSend.
	Rows map[*model.Row]string
	// Guards has, by its text, the constant of each guard that does not read the event.
	Guards map[string]string
	// Causes has the variable that holds the errors of each: taskCannotSend.
	Causes map[Cause]string
	// Clearers has the method that zeroes the fields of the states inside a state.
	Clearers map[*model.State]string

	// Chart is set for a machine that is one, and has no errors.
	Chart

	// Imports has the name of each package that the file may import, and
	// Qualifiers the path behind each name that the spec may use.
	Imports    map[string]Import
	Qualifiers map[string]string

	// Receiver is that of the machine's methods, ViewReceiver that of a view's.
	Receiver, ViewReceiver string
	locals                 *Locals
}

// Chart has the unexported names that only a chart needs.
type Chart struct {
	Trace, Pick string // orderTrace, orderPick
	// The machine's methods.
	Steps                                           map[*model.Event]string // stepPay
	Records, Resumes                                map[*model.State]string // recordResume, enterResume
	StateOf, Explain, MayGoOn, Finish, DropInactive string
}

// FieldType returns the name of the type of a field that moves maintain.
func (n *Machine) FieldType(f *model.Field) string {
	switch {
	case f.Of == nil:
		return n.Type + "Deferred"
	case f.Of.IsHistory():
		return n.Type + f.Go + "Record"
	default:
		return n.State
	}
}

// StateValue returns the name of a state's constant.
func (n *Machine) StateValue(s *model.State) string { return n.State + s.Go }

// EventType returns the name of an event's struct.
func (n *Machine) EventType(e *model.Event) string { return n.Event + e.Go }

// Match returns the name of the function that matches an indexed field.
func (n *Machine) Match(f *model.Field) string { return n.Type + "By" + f.Go }

// ViewType returns the name of a state's view.
func (n *Machine) ViewType(s *model.State) string { return n.Type + s.Go + "View" }

// Locals returns an empty function scope.
func (n *Machine) Locals() *Locals { return n.locals.Inner() }

// ViewMethod returns the name of the method that takes a state's view.
func ViewMethod(s *model.State) string { return "As" + s.Go }

// Chooser returns the name of the method that also says which row it took.
func Chooser(e *model.Event) string { return "choose" + e.Go }

// EnumValue returns the name of an enum's constant.
func EnumValue(t *model.Type, value *model.Name) string { return t.Go + value.Go }

// The members of the machine's struct, and its one other private method.
const (
	StateField   = "state"
	VersionField = "version"
	DataField    = "data"
	FirePointer  = "firePointer"
)

// FileStem returns the name of a machine's files, before "_fsm.go".
func FileStem(m *model.Machine) string { return cmp.Or(goname.Snake(m.Text), goname.Snake(m.Go)) }

// ViewEvents returns the events that have a row in s, whichever of its leaves are active.
func ViewEvents(s *model.State) []*model.Event {
	var events []*model.Event
	for _, leaf := range append([]*model.State{s}, model.Enter(s).WithoutRecords()...) {
		for _, cell := range leaf.Cells {
			if cell.Event.Text != "" && s.Covered(func(leaf *model.State) bool { return leaf.Cell(cell.Event) != nil }) {
				events = append(events, cell.Event)
			}
		}
	}
	slices.SortFunc(events, func(a, b *model.Event) int { return a.Index - b.Index })
	return slices.Compact(events)
}

// ViewFields returns the fields that exist whenever s is active, with those of the regions.
// A state and an event may share a name, so a region's field gives way to an event.
func ViewFields(s *model.State) []*model.Field {
	fields, events := s.ActiveFields(), ViewEvents(s)
	for _, active := range s.Implied() {
		if active.Field != nil && !slices.ContainsFunc(events, func(e *model.Event) bool { return e.Go == active.Go }) {
			fields = append(fields, active.Field)
		}
	}
	return fields
}
