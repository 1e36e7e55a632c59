package names

import (
	"cmp"
	"strings"

	"github.com/fsmkit/fsmkit/gen/internal/layout"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// A Cause is one way in which an event is refused. With only Event, it is that
// the state has no row for it.
type Cause struct {
	Event *model.Event
	// Guard is the reason of a guard, and Invariant the name of an invariant.
	Guard, Invariant string
}

// GuardCause returns the cause that a guard fails.
func GuardCause(event *model.Event, guard model.Guard) Cause {
	return Cause{Event: event, Guard: cmp.Or(guard.Else, guard.If.Text)}
}

// ClaimMoves takes the names that a completed machine's methods use. They are
// made from the spec's words and not from positions, so that they say what they
// are, and stay the same when a row is added.
func (s *Scope) ClaimMoves(m *model.Machine, n *Machine, methods []*layout.Method) {
	n.Rows, n.Causes, n.Clearers = map[*model.Row]string{}, map[Cause]string{}, map[*model.State]string{}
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
			for _, guard := range attempt.Row.Guards {
				claim(GuardCause(method.Event, guard), guardWords(guard))
			}
			for _, invariant := range attempt.Invariants {
				claim(Cause{Event: method.Event, Invariant: invariant.Name}, "Breaking"+firstWords(invariant.Name))
			}
		}
	}
	seen := map[string]bool{}
	for _, row := range m.Rows {
		words := rowWords(row)
		if seen[words] && len(row.Guards) > 0 {
			words += "If" + firstWords(spelledOut.Replace(row.Guards[0].If.Text))
		}
		n.Rows[row], seen[words] = s.private(m, n, m.Go, words), true
	}
	members := &Locals{taken: map[string]bool{}}
	isMember := func(name string) bool { return s.has(n.Type + "." + name) }
	n.Clearers[m.Root] = members.take(isMember, "clearStateFields")
	for _, state := range m.States {
		if !state.IsLeaf() {
			n.Clearers[state] = members.take(isMember, "clearFieldsInside"+state.Go)
		}
	}
}

func rowWords(row *model.Row) string {
	from := "Any"
	if !row.Any {
		from = row.From[0].Go
	}
	words := "Row" + row.Events[0].Go + "From" + from
	if row.To != nil {
		words += "To" + row.To.Go
	}
	if row.Ignore {
		words += "Ignored"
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
	return "Unless" + firstWords(spelledOut.Replace(guard.If.Text))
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
