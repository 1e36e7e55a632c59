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
	if timed {
		header = append(header, "Timeouts")
	}
	fallbacks := newFallbackFinder(m)
	var w writer
	line := func(cells []string) { w.linef("| %s |", strings.Join(cells, " | ")) }
	line(header)
	line(slices.Repeat([]string{"---"}, len(header)))
	for _, leaf := range m.Root.Leaves() {
		cells := []string{stateCell(m, leaf)}
		for _, event := range m.Events {
			cells = append(cells, eventCell(leaf.Cell(event), fallbacks))
		}
		if timed {
			cells = append(cells, timeoutCell(leaf))
		}
		line(cells)
	}
	return w.Bytes()
}

func stateCell(m *model.Machine, leaf *model.State) string {
	text := "**" + markdownEscape(leaf.Text) + "**"
	for s := leaf.Parent; !s.IsRoot(); s = s.Parent {
		text = markdownEscape(s.Text) + " / " + text
	}
	if leaf == m.Root.InitialLeaf() {
		text += " (initial)"
	}
	if leaf.Final {
		text += " (final)"
	}
	return text
}

func eventCell(cell *model.Cell, fallbacks *fallbackFinder) string {
	if cell == nil {
		return ""
	}
	lines := make([]string, len(cell.Routes))
	for i, fallback := range fallbacks.among(cell.Event, cell.Routes) {
		route := cell.Routes[i]
		var parts []string
		if fallback {
			parts = append(parts, "else")
		}
		for _, guard := range route.Row.Guards {
			parts = append(parts, "["+guardText(guard)+"]")
		}
		if route.To != nil {
			parts = append(parts, "→ "+route.To.Text)
		} else {
			parts = append(parts, effect(route.Row))
		}
		lines[i] = strings.Join(parts, " ")
	}
	return joinEscaped(lines, markdownEscape, "<br>")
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
