package diagram

import (
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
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
	fallbacks := newFallbackFinder(m)
	var w writer
	line := func(cells []string) { w.linef("| %s |", strings.Join(cells, " | ")) }
	line(header)
	line(slices.Repeat([]string{"---"}, len(header)))
	initial := model.Enter(m.Root).WithoutRecords()
	for _, leaf := range m.Root.Leaves() {
		cells := []string{stateCell(leaf, slices.Contains(initial, leaf))}
		for _, event := range m.EventsAndAuto() {
			cells = append(cells, eventCell(leaf.Cell(event), fallbacks))
		}
		if timed {
			cells = append(cells, timeoutCell(leaf))
		}
		line(cells)
	}
	return w.Bytes()
}

func stateCell(leaf *model.State, initial bool) string {
	text := "**" + markdownEscape(leaf.Text) + "**"
	for s := leaf.Parent; !s.IsRoot(); s = s.Parent {
		text = markdownEscape(stateTitle(s)) + " / " + text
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

func eventCell(cell *model.Cell, fallbacks *fallbackFinder) string {
	if cell == nil {
		return ""
	}
	routes := slices.DeleteFunc(slices.Clone(cell.Routes), func(r *model.Route) bool { return r.Row.Done && !canBeDone(r.Source, cell.State) })
	lines := make([]string, len(routes))
	for i, fallback := range fallbacks.among(cell.Event, routes) {
		route := routes[i]
		var parts []string
		if fallback {
			parts = append(parts, "else")
		}
		if route.Row.Done {
			parts = append(parts, "["+isDone(route.Source)+"]")
		}
		for _, guard := range route.Row.Guards {
			parts = append(parts, "["+guardText(guard)+"]")
		}
		if route.To != nil {
			parts = append(parts, "→ "+entryText(route.Entry), remark(route))
		} else {
			parts = append(parts, effect(route.Row))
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
	return joinNames(ends, func(s *model.State) string {
		if s.IsHistory() {
			return historyMark(s) + " " + s.Text + " (by default " + entryText(s.Default()) + ")"
		}
		return s.Text
	})
}

func timeoutCell(leaf *model.State) string {
	var lines []string
	for s := range leaf.Lineage() {
		for _, t := range s.Timeouts {
			line := strings.Join(timeoutParts(s, t, strings.TrimSpace), " ")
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
