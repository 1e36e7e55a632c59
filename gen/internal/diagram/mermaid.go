package diagram

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// mermaidConfig keeps Mermaid from wrapping lines again. Version 11 reads the
// first key, and version 13 the second.
const mermaidConfig = `---
config:
  flowchart: {wrappingWidth: 400}
  state: {wrappingWidth: 400}
---
`

// Mermaid returns a state diagram. It sets no colours, so that it suits both
// light and dark pages.
func Mermaid(m *model.Machine) []byte {
	// In Mermaid 11 one loop can send other arrows round the whole picture.
	w := mermaidWriter{writer: &writer{}, picture: draw(m, arrowKinds{frames: true})}
	if w.crossesFrames() {
		// It also loses arrows that end on a frame which others lead through.
		w.picture = draw(m, arrowKinds{})
	}
	w.WriteString(mermaidConfig)
	w.linef("stateDiagram-v2")
	w.indented(func() {
		w.contents(w.of(m.Root))
		// Inside a parent's braces, an arrow would pull both its ends in there.
		for _, a := range w.arrows {
			w.linef("%s --> %s: %s", a.from.id, a.to.id, mermaidText(a.label))
		}
		for _, s := range m.States {
			if s.Final {
				w.linef("%s --> [*]", w.of(s).id)
			}
		}
		w.dashGroups()
	})
	return w.Bytes()
}

type mermaidWriter struct {
	*writer
	*picture
}

func (w mermaidWriter) contents(parent *box) {
	if w.frames || parent.state.IsRoot() {
		w.linef("[*] --> %s", w.entry(cmp.Or(parent.state.Initial, parent.state.Children[0])).id)
	}
	for _, b := range parent.inside {
		w.box(b)
	}
}

func (w mermaidWriter) box(b *box) {
	label := mermaidText(b.title)
	if b.isParent() {
		w.linef(`state "%s" as %s {`, label, b.id)
		w.indented(func() { w.contents(b) })
		w.linef("}")
		return
	}
	if b.isGroup() {
		label = "<i>" + label + "</i>"
	} else {
		label = "<b>" + label + "</b>"
	}
	if body := b.body(); len(body) > 0 {
		label += "<br>" + mermaidText(body)
	}
	w.linef(`state "%s" as %s`, setApart.Replace(label), b.id)
}

// setApart puts hair spaces beside *, _, \ and $. In a box whose label has a
// tag, Mermaid 11 decodes entities before it looks for Markdown and formulas.
var setApart = strings.NewReplacer(
	"#42;", "#8202;#42;#8202;", "#95;", "#8202;#95;#8202;", "#92;", "#92;#8202;", "#36;", "#36;#8202;",
)

func (w mermaidWriter) dashGroups() {
	if len(w.groups) == 0 {
		return
	}
	ids := make([]string, len(w.groups))
	for i := range ids {
		ids[i] = groupID(i)
	}
	w.linef("classDef several fill:none,stroke-dasharray:4 3")
	w.linef("class %s several", strings.Join(ids, ","))
}

func mermaidText(lines []string) string { return joinEscaped(lines, mermaidEscape, "<br>") }

// mermaidEscape writes as a numeric entity whatever could mean something to
// Mermaid's grammar, or to the Markdown and HTML in its labels.
func mermaidEscape(line string) string {
	var out strings.Builder
	// "fa:fa-user" is an icon even when it is escaped; a hair space keeps it text.
	runes := []rune(strings.ReplaceAll(line, ":fa-", ":\u200afa-"))
	for i, r := range runes {
		if isPlainInMermaid(runes, i) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

func isPlainInMermaid(runes []rune, i int) bool {
	switch r := runes[i]; r {
	case ' ':
		// "direction LR" is a statement wherever it stands in a line.
		return !strings.HasSuffix(strings.ToLower(string(runes[:i])), "direction")
	case '_', '-':
		return isInsideWord(runes, i)
	case '.', ')':
		// "1." and "1)" start a list.
		return strings.TrimFunc(string(runes[:i]), unicode.IsDigit) != ""
	case '[':
		// "[[fork]]" is a kind of state.
		return i == 0 || runes[i-1] != '['
	case '(':
		// "[text](target)" is a link.
		return i == 0 || runes[i-1] != ']'
	case '=':
		// A line of these underlines a heading.
		return i > 0
	default:
		return isAlphanumeric(r) || strings.ContainsRune("],/!?'…", r)
	}
}
