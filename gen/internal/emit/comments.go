package emit

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

const commentWidth = 77

// comment returns text as line comments that stand above a declaration.
func comment(text string) jen.Code {
	out := jen.Null()
	for _, line := range commentLines(text) {
		out.Comment(line).Line()
	}
	return out
}

// commentLines makes comments of text. Whatever it holds, it stays a comment and
// is no directive.
func commentLines(text string) []string {
	var comments []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		for _, part := range wrap(strings.TrimRightFunc(plain(line), unicode.IsSpace)) {
			comments = append(comments, "// "+harmless(part))
		}
	}
	return comments
}

// rowComment says which row the code below it is for, in the spec's own form.
// It has no row or line number, which would change with every row above it.
func rowComment(row *model.Row) jen.Code {
	from := "any"
	if !row.Any {
		from = yamlList(row.From, func(s *model.State) string { return s.Text })
	}
	text := "from: " + from
	if !row.Auto {
		text += ", event: " + yamlList(row.Events, func(e *model.Event) string { return e.Text })
	}
	flag := func(key string, set bool) {
		if set {
			text += ", " + key + ": true"
		}
	}
	flag("auto", row.Auto && !row.Done)
	flag("done", row.Done)
	if row.To != nil {
		text += ", to: " + yamlList(row.Targets(), func(s *model.State) string { return s.Text })
	}
	flag("local", row.Local)
	flag("ignore", row.Ignore)
	flag("defer", row.Defer)
	return jen.Comment("// Row {" + plain(text) + "}")
}

// mostNamed is the most states or events that a comment lists.
const mostNamed = 8

func yamlList[T any](items []T, name func(T) string) string {
	if len(items) == 1 {
		return name(items[0])
	}
	var texts []string
	for _, item := range items[:min(len(items), mostNamed)] {
		texts = append(texts, name(item))
	}
	if len(items) > mostNamed {
		texts = append(texts, "…")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// plain replaces what Go source cannot hold, or an editor would not show.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\t' {
			return r
		}
		return ' '
	}, text)
}

// harmless quotes a line that gofmt or go vet would take for a build constraint
// even after "// ".
func harmless(line string) string {
	if text := strings.TrimSpace(line); strings.HasPrefix(text, "+build") || strings.HasPrefix(text, "go:") {
		return strconv.Quote(text)
	}
	return line
}

// wrap breaks a line that is too long, unless it is indented like code.
func wrap(line string) []string {
	var parts []string
	for len(line) > commentWidth && !unicode.IsSpace(rune(line[0])) {
		cut := strings.LastIndexByte(line[:commentWidth+1], ' ')
		if cut < 0 {
			break
		}
		parts, line = append(parts, line[:cut]), strings.TrimLeft(line[cut:], " ")
	}
	return append(parts, line)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// stateNames returns "a", "a or b", "a, b or c", or a count if there are many.
func stateNames(states []*model.State) string {
	if len(states) > mostNamed {
		return strconv.Itoa(len(states)) + " states"
	}
	texts := make([]string, len(states))
	for i, s := range states {
		texts[i] = s.Text
	}
	if last := len(texts) - 1; last > 0 {
		return strings.Join(texts[:last], ", ") + " or " + texts[last]
	}
	return strings.Join(texts, "")
}
