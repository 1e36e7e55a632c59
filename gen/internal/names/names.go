// Package names decides every Go name in generated code, and reports the names
// in a spec that cannot be used. It imports the model and its layout.
package names

import (
	"cmp"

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

	// Imports has the name of each package that the file may import, and
	// Qualifiers the path behind each name that the spec may use.
	Imports    map[string]Import
	Qualifiers map[string]string

	// Receiver is that of the machine's methods, ViewReceiver that of a view's.
	Receiver, ViewReceiver string
	locals                 *Locals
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

// ViewEvents returns the events that have a row in every leaf of s.
func ViewEvents(s *model.State) []*model.Event {
	leaves := s.Leaves()
	var events []*model.Event
next:
	for _, cell := range leaves[0].Cells {
		for _, leaf := range leaves[1:] {
			if leaf.Cell(cell.Event) == nil {
				continue next
			}
		}
		events = append(events, cell.Event)
	}
	return events
}
