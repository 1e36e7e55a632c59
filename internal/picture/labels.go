package picture

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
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
func (p *Picture) labelParts(row fsmimpl.Row, fallback bool) []string {
	parts := []string{row.Event}
	switch {
	case row.Done:
		parts[0] = "(" + p.table.StateName(row.Source) + " is done)"
	case row.Event == "":
		parts[0] = "(auto)"
	}
	if fallback {
		parts = append(parts, "[else]")
	}
	for _, guard := range row.Guards {
		parts = append(parts, "["+shorten(GuardText(p.table, guard))+"]")
	}
	if row.To == 0 {
		parts = append(parts, "/ "+Effect(row.Transition))
	}
	return parts
}

// Remark tells what the ends of an arrow do not: whether a parent that has them
// both is left. It is silent on "any", whose one arrow stands for every state.
func Remark(table *fsmimpl.Table, row *fsmimpl.Transition, source uint16) string {
	if row.Local {
		return "(local)"
	}
	if row.To == 0 || row.Any {
		return ""
	}
	outermost := table.ChildWith(table.Within(row, source), source)
	if !table.IsLeaf(outermost) && table.In(row.To, outermost) {
		return "(re-enters " + table.StateName(outermost) + ")"
	}
	return ""
}

// HistoryMark returns the usual sign for a history state.
func HistoryMark(deep bool) string {
	if deep {
		return "H*"
	}
	return "H"
}

// noteLine fits a row without a target on one line, so that a state with many
// of them stays a small box. It gives up the fields set, and then the guards.
func noteLine(row fsmimpl.Row, parts []string, fallback bool) string {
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

// Effect says what a row without a target does.
func Effect(row *fsmimpl.Transition) string {
	switch {
	case row.Ignore:
		return "ignored"
	case row.Defer:
		return "defer"
	case len(row.Sets) == 0:
		return "stays"
	}
	return "sets " + strings.Join(row.Sets, ", ")
}

// TimeoutParts returns the phrases that describe a timeout. cut may shorten its expression.
func TimeoutParts(timeout fsmimpl.Timeout, cut func(string) string) []string {
	when := cut(oneLine(timeout.When))
	switch {
	case timeout.At:
		when = "at " + when
	case timeout.State == 0:
		when = "after " + when + " in all"
	default:
		when = "after " + when
	}
	parts := []string{when + ":", timeout.Event}
	if len(timeout.ResetOn) > 0 {
		parts = append(parts, "(reset by "+strings.Join(timeout.ResetOn, ", ")+")")
	}
	return parts
}

// GuardText returns a guard's condition on one line.
func GuardText(table *fsmimpl.Table, guard fsmimpl.Guard) string {
	// A state's name is not Go, so nothing in it is a comment.
	name, ok := strings.CutPrefix(strings.TrimPrefix(guard.If, "not "), "in ")
	if ok && stateNamed(table, name) != 0 {
		return guard.If
	}
	return oneLine(guard.If)
}

// StateTitle returns a state's name, and says if it is parallel.
func StateTitle(state fsmimpl.State) string {
	if state.Parallel {
		return state.Name + " (parallel)"
	}
	return state.Name
}

// anyState names what "any" stands for.
func anyState(table *fsmimpl.Table) string {
	switch {
	case slices.ContainsFunc(table.States, func(s fsmimpl.State) bool { return s.EndsParent }):
		// It covers that one, so it would be wrong to say "non-final".
		return "any state until finished"
	case slices.ContainsFunc(table.States, func(s fsmimpl.State) bool { return s.Final }):
		return "any non-final state"
	}
	return "any state"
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

// oneLine returns an expression on one line, without its comments and without
// the characters that XML forbids.
func oneLine(expr string) string {
	text := []byte(strings.ReplaceAll(expr, "\r", " "))
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, slices.Clone(text), nil, scanner.ScanComments)
	for pos, kind, literal := tokens.Scan(); kind != token.EOF; pos, kind, literal = tokens.Scan() {
		if kind == token.COMMENT {
			copy(text[file.Offset(pos):], strings.Repeat(" ", len(literal)))
		}
	}
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF }
	return strings.Join(strings.FieldsFunc(string(text), isBlank), " ")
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
