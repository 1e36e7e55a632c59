package diagram

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/outline"
	"github.com/fsmkit/fsmkit/internal/picture"
)

// Table returns a Markdown table with a line for each leaf and a column for
// each event. A cell lists its rows in the order that they are tried, and
// unlike a picture it shortens nothing.
func Table(m *model.Machine) []byte {
	timed := slices.ContainsFunc(m.RootAndStates(), func(s *model.State) bool { return len(s.Timeouts) > 0 })
	header := []string{"State"}
	for _, event := range m.Events {
		header = append(header, markdownEscape(event.Text))
	}
	if m.Auto != nil {
		header = append(header, "Automatic")
	}
	if timed {
		header = append(header, "Timeouts")
	}
	table, fallbacks := outline.Table(m), outline.NewFallbackFinder(m)
	var w writer
	line := func(cells []string) { w.linef("| %s |", strings.Join(cells, " | ")) }
	line(header)
	line(slices.Repeat([]string{"---"}, len(header)))
	initial := model.Enter(m.Root).WithoutRecords()
	for _, leaf := range m.Root.Leaves() {
		cells := []string{stateCell(table, leaf, slices.Contains(initial, leaf))}
		for _, event := range m.EventsAndAuto() {
			cells = append(cells, eventCell(table, leaf.Cell(event), fallbacks))
		}
		if timed {
			cells = append(cells, timeoutCell(table, leaf))
		}
		line(cells)
	}
	return w.Bytes()
}

func stateCell(table *fsmimpl.Table, leaf *model.State, initial bool) string {
	text := "**" + markdownEscape(leaf.Text) + "**"
	for s := leaf.Parent; !s.IsRoot(); s = s.Parent {
		text = markdownEscape(picture.StateTitle(table.States[s.Index])) + " / " + text
	}
	if initial {
		text += " (initial)"
	}
	switch {
	case leaf.Finishes():
		text += " (final)"
	case leaf.Final:
		text += " (final in " + markdownEscape(leaf.Parent.Text) + ")"
	}
	return text
}

func eventCell(table *fsmimpl.Table, cell *model.Cell, fallbacks *outline.FallbackFinder) string {
	if cell == nil {
		return ""
	}
	routes := slices.DeleteFunc(slices.Clone(cell.Routes), func(r *model.Route) bool { return r.Row.Done && !canBeDone(r.Source, cell.State) })
	lines := make([]string, len(routes))
	for i, fallback := range fallbacks.Among(cell.Event, routes) {
		route := routes[i]
		row := &table.Transitions[route.Row.Number-1]
		var parts []string
		if fallback {
			parts = append(parts, "else")
		}
		if route.Row.Done {
			parts = append(parts, "["+route.Source.Text+" is done]")
		}
		for _, guard := range row.Guards {
			parts = append(parts, "["+picture.GuardText(table, guard)+"]")
		}
		if route.To != nil {
			parts = append(parts, "→ "+entryText(route.Entry), picture.Remark(table, row, uint16(route.Source.Index)))
		} else {
			parts = append(parts, picture.Effect(row))
		}
		lines[i] = strings.TrimSuffix(strings.Join(parts, " "), " ")
	}
	return joinEscaped(lines, markdownEscape, "<br>")
}

// canBeDone reports whether s can be done while a leaf inside it is active.
func canBeDone(s, leaf *model.State) bool {
	return leaf.Final && (leaf.Parent == s || leaf.Parent.IsRegion() && leaf.Parent.Inside(s) && leaf.Parent.Anchor() == s.Anchor())
}

// entryText names the leaves that are entered, and the histories that decide the rest.
func entryText(entry model.Entry) string {
	ends := slices.DeleteFunc(slices.Concat(entry.Entered, entry.Resumed), func(s *model.State) bool { return len(s.Children) > 0 })
	slices.SortStableFunc(ends, model.FileOrder)
	names := make([]string, len(ends))
	for i, s := range ends {
		names[i] = s.Text
		if s.IsHistory() {
			names[i] = picture.HistoryMark(s.History == model.Deep) + " " + s.Text + " (by default " + entryText(s.Default()) + ")"
		}
	}
	return strings.Join(names, ", ")
}

func timeoutCell(table *fsmimpl.Table, leaf *model.State) string {
	var lines []string
	for s := range leaf.Lineage() {
		for _, t := range table.States[s.Index].Timeouts {
			line := strings.Join(picture.TimeoutParts(t, strings.TrimSpace), " ")
			if s != leaf && !s.IsRoot() {
				line = "in " + s.Text + ", " + line
			}
			if !leaf.Finishes() {
				lines = append(lines, line)
			}
		}
	}
	return joinEscaped(lines, markdownEscape, "<br>")
}

// markdownEscape puts a backslash before what could start inline markup or end
// a cell.
func markdownEscape(line string) string {
	var out strings.Builder
	runes := []rune(line)
	for i, r := range runes {
		if strings.ContainsRune("\\`*[<&|~$", r) || r == '_' && !isInsideWord(runes, i) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
