package diagram

import (
	"fmt"
	"maps"
	"slices"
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
	p := draw(m, mermaidAbilities(m))
	w := mermaidWriter{writer: &writer{}, starts: map[*box]*box{}, classes: map[string][]string{}}
	for _, a := range p.arrows {
		if a.from.kind == startBox {
			w.starts[a.from] = a.to
		}
	}
	w.WriteString(mermaidConfig)
	w.linef("stateDiagram-v2")
	w.indented(func() {
		w.contents(p.of(m.Root))
		// Inside a parent's braces, an arrow would pull both its ends in there.
		for _, a := range p.arrows {
			switch {
			case a.from.kind == startBox:
			case len(a.label) == 0:
				w.linef("%s --> %s", a.from.id, a.to.id)
			default:
				w.linef("%s --> %s: %s", a.from.id, a.to.id, mermaidText(a.label))
			}
		}
		for _, class := range slices.Sorted(maps.Keys(w.classes)) {
			w.linef("classDef %s %s", class, mermaidStyles[class])
			w.linef("class %s %s", strings.Join(w.classes[class], ","), class)
		}
	})
	return w.Bytes()
}

// mermaidAbilities keeps to what Mermaid 11 lays out. There, one loop can send other
// arrows round the whole picture. Arrows at a frame that others lead through are
// drawn as stubs, and two between the same ends hide each other. A parallel state
// keeps its stubs where it can, since an arrow to each region is worse.
func mermaidAbilities(m *model.Machine) abilities {
	p := draw(m, abilities{})
	crossed := map[*box]bool{}
	for _, a := range p.arrows {
		outer := commonFrame(a.from, a.to)
		for _, end := range []*box{a.from, a.to} {
			for frame := end.frame; frame != outer; frame = frame.frame {
				crossed[frame] = true
			}
		}
	}
	can := abilities{noneTo: map[*model.State]bool{}, noneFrom: map[*model.State]bool{}}
	for frame := range crossed {
		twoWay := slices.ContainsFunc(p.arrows, func(a *arrow) bool { return a.from == frame && p.between[[2]*box{a.to, frame}] != nil })
		can.noneTo[frame.state], can.noneFrom[frame.state] = !frame.state.Parallel, !frame.state.Parallel || twoWay
	}
	return can
}

// mermaidStyles has the look of each class of box. Mermaid has no history, and its
// own regions have no names and leave no room for one.
var mermaidStyles = map[string]string{
	"several": "fill:none,stroke-dasharray:4 3",
	"region":  "stroke-dasharray:8 4",
	"history": "rx:30px,ry:30px",
}

type mermaidWriter struct {
	*writer
	// starts has the box that each start points at.
	starts map[*box]*box
	// classes has the ids of the boxes written so far, by their class.
	classes map[string][]string
}

func (w mermaidWriter) contents(frame *box) {
	// A fork is an ordinary state if an arrow names it first.
	for _, b := range frame.inside {
		if b.kind == forkBox {
			w.linef("state %s <<fork>>", b.id)
		}
	}
	for _, b := range frame.inside {
		w.box(b)
	}
	for _, b := range frame.inside {
		if b.kind == leafBox && b.state.Final {
			w.linef("%s --> [*]", b.id)
		}
	}
}

func (w mermaidWriter) box(b *box) {
	title := mermaidText(b.title)
	if b.isRegion() {
		w.classify(b, "region")
	}
	switch b.kind {
	case startBox:
		w.linef("[*] --> %s", w.starts[b].id)
	case forkBox:
	case frameBox:
		w.linef(`state "%s" as %s {`, title, b.id)
		w.indented(func() { w.contents(b) })
		w.linef("}")
	case leafBox:
		w.state(b, "<b>"+title+"</b>")
	case groupBox:
		w.classify(b, "several")
		w.state(b, "<i>"+title+"</i>")
	case historyBox:
		w.classify(b, "history")
		w.state(b, "<b>"+mermaidEscape(historyMark(b.state))+"</b><br>"+title)
	}
}

func (w mermaidWriter) classify(b *box, class string) {
	w.classes[class] = append(w.classes[class], b.id)
}

func (w mermaidWriter) state(b *box, label string) {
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
