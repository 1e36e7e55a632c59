package diagram

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// Sizes in characters.
const (
	arrowWidth = 25
	noteWidth  = 32
	// longestExpr is how much of an expression a picture shows.
	longestExpr = 120
)

// labelParts returns the parts of "event [guard] / effect". It has the effect only
// for a row with no arrow to show it.
func labelParts(event *model.Event, route *model.Route, fallback bool) []string {
	row, parts := route.Row, []string{event.Text}
	switch {
	case row.Done:
		parts[0] = "(" + isDone(route.Source) + ")"
	case row.Auto:
		parts[0] = "(auto)"
	}
	if fallback {
		parts = append(parts, "[else]")
	}
	for _, guard := range row.Guards {
		parts = append(parts, "["+shorten(guardText(guard))+"]")
	}
	if row.To == nil {
		parts = append(parts, "/ "+effect(row))
	}
	return parts
}

func isDone(s *model.State) string { return s.Text + " is done" }

// remark tells what the ends of an arrow do not: whether a parent that has them
// both is left. It is silent on "any", whose one arrow stands for every state.
func remark(route *model.Route) string {
	row := route.Row
	if row.Local {
		return "(local)"
	}
	if row.To == nil || row.Any {
		return ""
	}
	if outermost := route.Exited[len(route.Exited)-1]; !outermost.IsLeaf() && row.To.In(outermost) {
		return "(re-enters " + outermost.Text + ")"
	}
	return ""
}

func historyMark(s *model.State) string {
	if s.History == model.Deep {
		return "H*"
	}
	return "H"
}

// noteLine fits a row without a target on one line, so that a state with many
// of them stays a small box. It gives up the fields set, and then the guards.
func noteLine(event *model.Event, route *model.Route, fallback bool) string {
	row, parts := route.Row, labelParts(event, route, fallback)
	fits := func() bool { return utf8.RuneCountInString(strings.Join(parts, " ")) <= noteWidth }
	if !fits() && !row.Ignore && !row.Defer {
		parts = parts[:len(parts)-1]
	}
	if !fits() && len(row.Guards) > 0 {
		first := 1
		if fallback {
			first++
		}
		parts = slices.Replace(parts, first, first+len(row.Guards), "[…]")
	}
	return strings.Join(parts, " ")
}

// effect says what a row without a target does.
func effect(row *model.Row) string {
	switch {
	case row.Ignore:
		return "ignored"
	case row.Defer:
		return "defer"
	case len(row.Set) == 0:
		return "stays"
	}
	return "sets " + joinNames(row.Set, func(set model.Assign) string { return set.Field.Text })
}

// timeoutParts returns the phrases that describe a timeout of s.
func timeoutParts(s *model.State, t *model.Timeout, cut func(string) string) []string {
	after := t.Text
	if t.Expr != nil {
		after = cut(exprText(t.Expr))
	}
	switch {
	case t.At:
		after = "at " + after
	case s.IsRoot():
		after = "after " + after + " in all"
	default:
		after = "after " + after
	}
	parts := []string{after + ":", t.Event.Text}
	if len(t.ResetOn) > 0 {
		parts = append(parts, "(reset by "+joinNames(t.ResetOn, func(e *model.Event) string { return e.Text })+")")
	}
	return parts
}

func guardText(guard model.Guard) string {
	if guard.If == nil {
		return guard.Text()
	}
	return exprText(guard.If)
}

func joinNames[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return strings.Join(names, ", ")
}

func stateName(s *model.State) string { return s.Text }

func stateTitle(s *model.State) string {
	if s.Parallel {
		return s.Text + " (parallel)"
	}
	return s.Text
}

// anyState names what "any" stands for.
func anyState(root *model.State) string {
	name := "any state"
	for s := range root.Subtree() {
		if s.Final && !s.Finishes() {
			// It covers this one, so it would be wrong to say "non-final".
			return "any state until finished"
		} else if s.Final {
			name = "any non-final state"
		}
	}
	return name
}

func stateList(heading string, states []*model.State) []string {
	names := make([]string, len(states))
	for i, s := range states {
		names[i] = s.Text
	}
	return list(heading, names, arrowWidth)
}

// list lays out a heading and names with commas between them.
func list(heading string, names []string, width int) []string {
	return fill(append([]string{heading}, withCommas(names)...), width)
}

func withCommas(names []string) []string {
	parts := slices.Clone(names)
	for i := range len(parts) - 1 {
		parts[i] += ","
	}
	return parts
}

// exprText returns an expression on one line, without its comments and without
// the characters that XML forbids.
func exprText(e *model.Expr) string {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF }
	return strings.Join(strings.FieldsFunc(e.Source(e.Node.Pos(), e.Node.End()), isBlank), " ")
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestExpr {
		return string(runes[:longestExpr-1]) + "…"
	}
	return text
}

// wrap lays phrases out in lines, and splits only one that is too long alone.
func wrap(phrases []string, width int) []string {
	var parts []string
	for _, phrase := range phrases {
		parts = append(parts, fill(strings.Fields(phrase), width)...)
	}
	return fill(parts, width)
}

// fill joins parts with spaces into lines of at most width, where it can.
func fill(parts []string, width int) []string {
	var lines []string
	for _, part := range parts {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+part) < width {
			lines[last] += " " + part
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}

// isInsideWord reports whether runes[i] has a letter or a digit on both sides.
// Markdown leaves such an underscore alone.
func isInsideWord(runes []rune, i int) bool {
	return i > 0 && i+1 < len(runes) && isAlphanumeric(runes[i-1]) && isAlphanumeric(runes[i+1])
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
