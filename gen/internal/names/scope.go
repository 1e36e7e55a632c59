package names

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Scope has the names of a package and, as "Type.Name", of its types' members.
type Scope struct {
	report *source.Report
	// written has what the package's other files declare.
	written map[string]token.Position
	owners  map[string]owner
}

// An owner is what in a spec gives rise to a Go name.
type owner struct {
	noun string
	name model.Name
	// fixed marks a name that the generator declares for every such thing.
	fixed bool
}

// NewScope returns the scope of a package that already declares some names.
func NewScope(written map[string]token.Position, report *source.Report) *Scope {
	return &Scope{report: report, written: written, owners: map[string]owner{}}
}

// Origin returns the place in a spec that gives rise to a Go name.
func (s *Scope) Origin(goName string) (source.Pos, bool) {
	o, ok := s.owners[goName]
	return o.name.Pos, ok
}

// Claim takes the exported names of a machine, and reports those that clash.
// Every machine is claimed before any is completed.
func (s *Scope) Claim(m *model.Machine) *Machine {
	n := &Machine{
		Type: m.Go, State: m.Go + "State", States: m.Go + "States", ParseState: "Parse" + m.Go + "State",
		Data: m.Go + "Data", Event: m.Go + "Event", Move: m.Go + "Move", Definition: m.Go + "Machine",
		New: "New" + m.Go, Restore: "Restore" + m.Go,
	}
	machine := owner{"machine", m.Name, true}
	if !s.take(machine, n.Type) {
		// The rest would all clash too, and only repeat that error.
		s = NewScope(nil, &source.Report{})
	}
	s.take(machine, n.State, n.States, n.ParseState, n.Data, n.Event, n.Move, n.Definition, n.New, n.Restore)
	s.takeMembers(machine, n.Type, "Fire", "Can", "State", "In", "IsFinal", "Data", "Version", "String",
		"MarshalJSON", "UnmarshalJSON", StateField, VersionField, DataField, FirePointer)
	s.takeMembers(machine, n.State, "String", "IsFinal", "MarshalText", "UnmarshalText", "Value", "Scan")
	for _, t := range m.Types {
		s.claimType(t)
	}
	s.takeFields("field", n.Data, m.DataFields())
	for _, field := range m.DataFields() {
		if field.IsMaintained() && n.FieldType(field) != n.State {
			s.claimMaintained(n, field)
		}
		if field.Indexed {
			s.take(owner{noun: "field", name: field.Name}, n.Match(field))
		}
	}
	for _, event := range m.Events {
		s.claimEvent(n, event)
	}
	for _, state := range m.States {
		if s.take(owner{noun: "state", name: state.Name}, n.StateValue(state)) && m.Views {
			s.claimView(n, state)
		}
	}
	return n
}

// claimMaintained takes the type of a bookmark, or of the held events.
func (s *Scope) claimMaintained(n *Machine, field *model.Field) {
	o := owner{noun: "history state", name: field.Name}
	if field.Of == nil {
		o = owner{"field", field.Name, true}
	}
	if s.take(o, n.FieldType(field)) {
		s.takeMembers(o, n.FieldType(field), "MarshalJSON", "UnmarshalJSON", "Value", "Scan")
	}
}

func (s *Scope) claimType(t *model.Type) {
	if !s.take(owner{noun: "type", name: t.Name}, t.Go) {
		return
	}
	if t.Values == nil {
		s.takeMembers(owner{"type", t.Name, true}, t.Go, "MarshalJSON", "UnmarshalJSON")
		s.takeFields("field", t.Go, t.Fields)
		return
	}
	s.takeMembers(owner{"type", t.Name, true}, t.Go, "MarshalText", "UnmarshalText", "Scan")
	for _, value := range t.Values {
		s.take(owner{noun: "enum value", name: *value}, EnumValue(t, value))
	}
}

func (s *Scope) claimEvent(n *Machine, event *model.Event) {
	o := owner{noun: "event", name: event.Name}
	if !s.take(o, n.Type+"."+event.Go, n.EventType(event), n.Type+"."+Chooser(event)) {
		return
	}
	if vetRejects(event) {
		s.vetClash("event", event.Name)
	}
	s.takeMembers(owner{"event", event.Name, true}, n.EventType(event), "EventName")
	s.takeFields("argument", n.EventType(event), event.Args)
}

func (s *Scope) claimView(n *Machine, state *model.State) {
	if !s.take(owner{noun: "state", name: state.Name}, n.ViewType(state), n.Type+"."+ViewMethod(state)) {
		return
	}
	fields := ViewFields(state)
	isError := slices.ContainsFunc(fields, func(f *model.Field) bool { return f.Go == "Error" && f.Type != nil && f.Type.Text == "string" })
	member := func(noun string, name model.Name) {
		if slices.Contains(alwaysVetted, name.Go) && noun == "field" || isError && slices.Contains(vettedOnErrors, name.Go) {
			s.vetClash(noun, name)
		}
		s.take(owner{noun: noun, name: name}, n.ViewType(state)+"."+name.Go)
	}
	for _, field := range fields {
		member("field", field.Name)
	}
	for _, event := range ViewEvents(state) {
		member("event", event.Name)
	}
}

func (s *Scope) vetClash(noun string, name model.Name) {
	s.report.Errorf(name.Pos, source.NameClash, "%s %q becomes the method %s, which go vet wants to have the signature of the standard library's; give it another name with go:", noun, name.Text, name.Go)
}

// The method names whose signatures go vet checks: always, on an error, or if
// the first parameter has a certain type.
var (
	alwaysVetted = []string{
		"GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
		"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte",
	}
	vettedOnErrors = []string{"As", "Is", "Unwrap"}
	vettedWith     = map[string]string{
		"Format": "fmt.State", "ReadFrom": "io.Reader", "Scan": "fmt.ScanState", "Seek": "int64", "WriteTo": "io.Writer",
	}
)

func vetRejects(event *model.Event) bool {
	return slices.Contains(alwaysVetted, event.Go) ||
		len(event.Args) > 0 && types.ExprString(event.Args[0].Type.Node) == vettedWith[event.Go]
}

func (s *Scope) takeFields(noun, goType string, fields []*model.Field) {
	for _, field := range fields {
		s.take(owner{noun: noun, name: field.Name}, goType+"."+field.Go)
	}
}

func (s *Scope) takeMembers(o owner, goType string, members ...string) {
	for _, member := range members {
		s.take(o, goType+"."+member)
	}
}

// take gives names to an owner, up to the first that is taken.
func (s *Scope) take(o owner, goNames ...string) bool {
	for _, goName := range goNames {
		if at, ok := s.written[goName]; ok {
			s.clash(o, goName, fmt.Sprintf("is already declared at %s", at)+staleHint(at))
			return false
		}
		if other, ok := s.owners[goName]; ok {
			s.clashInSpecs(o, other, goName)
			return false
		}
		s.owners[goName] = o
	}
	return true
}

func staleHint(at token.Position) string {
	if strings.HasSuffix(at.Filename, "_fsm.go") || strings.HasSuffix(at.Filename, "_fsm_test.go") {
		return " (delete that file if its machine was renamed)"
	}
	return ""
}

// clashInSpecs blames the name that the user chose, and of two the later one.
func (s *Scope) clashInSpecs(o, other owner, goName string) {
	if o.fixed && !other.fixed || o.fixed == other.fixed && o.name.Pos.Before(other.name.Pos) {
		o, other = other, o
	}
	if o.noun == other.noun && strings.Contains(goName, "View.") {
		return // reported for the machine's own type
	}
	if other.fixed {
		s.clash(o, goName, fmt.Sprintf("is generated for %s %q at %s", other.noun, other.name.Text, other.name.Pos))
	} else {
		s.clash(o, goName, fmt.Sprintf("is also that of %s %q at %s", other.noun, other.name.Text, other.name.Pos))
	}
}

func (s *Scope) clash(o owner, goName, with string) {
	mend := "rename it, or give it another Go name with go:"
	if o.noun == "type" {
		mend = "rename it"
	} else if o.noun == "field" && o.fixed {
		mend = "rename that"
	}
	if view, member, ok := strings.Cut(goName, "."); ok && strings.HasSuffix(view, "View") {
		// Many views may have the pair, and one finding is enough.
		goName = member + " on views"
	}
	s.report.Errorf(o.name.Pos, source.NameClash, "%s %q needs the Go name %s, which %s; %s", o.noun, o.name.Text, goName, with, mend)
}

func (s *Scope) has(goName string) bool {
	_, written := s.written[goName]
	_, owned := s.owners[goName]
	return written || owned
}
