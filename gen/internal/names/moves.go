package names

import (
	"cmp"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A Cause is one way in which an event is refused. With only Event, it is that
// the state has no row for it.
type Cause struct {
	Event *model.Event
	// Guard is the reason of a guard, and Invariant the name of an invariant.
	Guard, Invariant string
	// Full means that the event cannot be held, since too many are.
	Full bool
}

// GuardCause returns the cause that a guard fails.
func GuardCause(event *model.Event, guard model.Guard) Cause {
	return Cause{Event: event, Guard: cmp.Or(guard.Else, guard.Text())}
}

// ClaimMoves takes the names that a completed machine's methods use. They are
// made from the spec's words and not from positions, so that they say what they
// are, and stay the same when a row is added.
func (s *Scope) ClaimMoves(m *model.Machine, n *Machine, methods []*layout.Method) {
	s.claimCauses(m, n, methods)
	s.claimRows(m, n)
	s.claimMembers(m, n)
}

func (s *Scope) claimCauses(m *model.Machine, n *Machine, methods []*layout.Method) {
	n.Causes = map[Cause]string{}
	claim := func(cause Cause, why string) {
		if n.Causes[cause] == "" {
			n.Causes[cause] = s.private(m, n, m.Go, "Cannot"+cause.Event.Go+why)
		}
	}
	for _, event := range m.Events {
		claim(Cause{Event: event}, "")
	}
	for _, method := range methods {
		for attempt := range method.Attempts() {
			if attempt.Row.Auto {
				break
			}
			if attempt.Row.Defer {
				claim(Cause{Event: method.Event, Full: true}, "AsTooManyAreHeld")
			}
			for _, guard := range attempt.Row.Guards {
				claim(GuardCause(method.Event, guard), guardWords(guard))
			}
			for _, invariant := range attempt.Invariants {
				claim(Cause{Event: method.Event, Invariant: invariant.Name}, "Breaking"+firstWords(invariant.Name))
			}
		}
	}
}

func (s *Scope) claimRows(m *model.Machine, n *Machine) {
	n.Rows, n.Guards = map[*model.Row]string{}, map[string]string{}
	seen := map[string]bool{}
	for _, row := range m.Rows {
		words := rowWords(row)
		if seen[words] && len(row.Guards) > 0 {
			words += "If" + conditionWords(row.Guards[0])
		}
		n.Rows[row], seen[words] = s.private(m, n, m.Go, words), true
		for _, guard := range row.Guards {
			if n.Guards[guard.Text()] == "" && (guard.If == nil || len(guard.If.Reads(goexpr.Event)) == 0) {
				n.Guards[guard.Text()] = s.private(m, n, m.Go, "Guard"+conditionWords(guard))
			}
		}
	}
}

// claimMembers takes the names of the machine's unexported methods.
func (s *Scope) claimMembers(m *model.Machine, n *Machine) {
	members := &Locals{taken: map[string]bool{}}
	take := func(name string) string {
		return members.take(func(name string) bool { return s.has(n.Type + "." + name) }, name)
	}
	n.Clearers = map[*model.State]string{m.Root: take("clearStateFields")}
	for _, state := range m.States {
		if !state.IsLeaf() {
			n.Clearers[state] = take("clearFieldsInside" + state.Go)
		}
	}
	if !m.IsChart() {
		return
	}
	n.Chart = Chart{
		Trace: s.private(m, n, m.Go, "Trace"), Pick: s.private(m, n, m.Go, "Pick"),
		Steps: map[*model.Event]string{}, Records: map[*model.State]string{}, Resumes: map[*model.State]string{},
		StateOf: take("stateOf"), Explain: take("explain"), MayGoOn: take("mayGoOn"), Finish: take("finish"), DropInactive: take("dropInactiveFields"),
	}
	for _, event := range m.Events {
		n.Steps[event] = take("step" + event.Go)
	}
	for _, history := range m.Histories {
		n.Records[history], n.Resumes[history] = take("record"+history.Go), take("enter"+history.Go)
	}
}

func rowWords(row *model.Row) string {
	from := "Any"
	if !row.Any {
		from = row.From[0].Go
	}
	event := "Auto"
	if row.Done {
		event = "Done"
	} else if !row.Auto {
		event = row.Events[0].Go
	}
	words := "Row" + event + "From" + from
	if row.To != nil {
		words += "To" + row.To.Go
	}
	if row.Ignore {
		words += "Ignored"
	}
	if row.Defer {
		words += "Deferred"
	}
	return words
}

var spelledOut = strings.NewReplacer(
	"data.", "", "&&", " and ", "||", " or ", "==", " is ", "!=", " is not ", "!", " not ", `""`, " empty ",
	"<<", " ", ">>", " ", "<=", " at most ", ">=", " at least ", "<", " below ", ">", " above ",
)

func guardWords(guard model.Guard) string {
	if guard.Else != "" {
		return "As" + firstWords(guard.Else)
	}
	return "Unless" + conditionWords(guard)
}

func conditionWords(guard model.Guard) string {
	return firstWords(spelledOut.Replace(guard.Text()))
}

// firstWords returns the start of a text, in Go's mixed caps.
func firstWords(text string) string {
	const longest = 48
	var words string
	for word := range strings.SplitSeq(goname.Snake(strings.ReplaceAll(text, "'", "")), "_") {
		if len(words)+len(word) > longest {
			break
		}
		words += goname.Exported(word)
	}
	return words
}
