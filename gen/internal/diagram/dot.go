package diagram

import (
	"fmt"
	"html"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
)

// DOT returns a graph for Graphviz's dot.
func DOT(m *model.Machine) []byte {
	p := draw(m, abilities{frameNotes: true, loops: true})
	w := dotWriter{&writer{}, newFlow(p.of(m.Root), p.arrows)}
	w.linef("digraph machine {")
	w.indented(func() {
		w.linef(`graph [label=<<b>%s</b>>, labelloc=t, fontname=Helvetica, compound=true, newrank=true, nodesep=0.4, pad=0.2]`, dotEscape(m.Text))
		w.linef(`node [shape=box, style="rounded,filled", fillcolor="#f3f5f9", fontname=Helvetica, fontsize=12]`)
		w.linef(`edge [color="#555555", arrowsize=0.8, fontname=Helvetica, fontsize=10]`)
		w.contents(p.of(m.Root))
		for _, a := range p.arrows {
			w.edge(a)
		}
	})
	w.linef("}")
	return w.Bytes()
}

type dotWriter struct {
	*writer
	*flow
}

func (w dotWriter) contents(frame *box) {
	for _, b := range frame.inside {
		switch b.kind {
		case frameBox:
			w.cluster(b)
		case leafBox:
			w.leaf(b)
		case groupBox:
			w.linef(`%s [label=<%s>, style="rounded,dashed"]`, b.id, dotLabel(b))
		case historyBox:
			w.linef(`%s [label=<<b>%s</b><br/><font point-size="9">%s</font>>, shape=ellipse, width=0.6, height=0.6, margin=0]`, b.id, historyMark(b.state), dotText(b.title))
		case startBox:
			w.linef(`%s [shape=point, width=0.15, fillcolor=black]`, b.id)
		case forkBox:
			w.linef(`%s [label="", style=filled, width=0.8, height=0.06, fillcolor=black]`, b.id)
		}
	}
}

func (w dotWriter) cluster(b *box) {
	style := "rounded"
	if b.isRegion() {
		style = `"rounded,dashed"`
	}
	w.linef("subgraph cluster_%s {", b.id)
	w.indented(func() {
		w.linef(`graph [%s, label=<%s>, labeljust=l, fontsize=12, style=%s, color="#888888", margin=14]`, svgID(b), dotLabel(b), style)
		w.contents(b)
	})
	w.linef("}")
}

func (w dotWriter) leaf(b *box) {
	look := ""
	switch {
	case b.isRegion():
		look = `, style="rounded,dashed,filled"`
	case b.state.Final:
		look = ", peripheries=2"
	}
	w.linef("%s [%s, label=<%s>%s]", b.id, svgID(b), dotLabel(b), look)
}

// svgID returns the attribute by which programs find a state in an SVG. Its form is a promise.
func svgID(b *box) string { return fmt.Sprintf(`id="state-%d"`, b.state.Index) }

func (w dotWriter) edge(a *arrow) {
	var attributes []string
	if len(a.label) > 0 {
		// The table is for its padding, which keeps the text off the line.
		attributes = append(attributes, `label=<<table border="0"><tr><td>`+dotText(a.label)+`</td></tr></table>>`)
	}
	// Graphviz puts an edge's tail above its head. Between leaves, it finds the
	// edges to turn round by itself.
	tail, head := a.from, a.to
	if w.upward[a] && (tail.kind == frameBox || head.kind == frameBox || tail.frame != head.frame) {
		tail, head, attributes = head, tail, append(attributes, "dir=back")
	}
	if tail.kind == frameBox {
		attributes = append(attributes, "ltail=cluster_"+tail.id)
	}
	if head.kind == frameBox {
		attributes = append(attributes, "lhead=cluster_"+head.id)
	}
	from, to := w.bottom(tail), tops(head)
	if a.from.kind == startBox {
		attributes = append(attributes, "weight=5")
	}
	line := from.id + " -> " + to[len(to)/2].id
	if len(attributes) > 0 {
		line += " [" + strings.Join(attributes, ", ") + "]"
	}
	w.linef("%s", line)
	// These keep every region below the tail, and so side by side.
	for i, other := range to {
		if i != len(to)/2 {
			w.linef("%s -> %s [style=invis, weight=3]", from.id, other.id)
		}
	}
}

// dotLabel returns the title of a box, above its notes.
func dotLabel(b *box) string {
	title := "<b>" + dotText(b.title) + "</b>"
	if b.kind == groupBox {
		title = "<i>" + dotText(b.title) + "</i>"
	}
	body := b.body()
	if len(body) == 0 {
		return title
	}
	return fmt.Sprintf(`<table border="0"><tr><td>%s</td></tr><hr/><tr><td balign="left"><font point-size="10">%s</font></td></tr></table>`, title, dotText(body))
}

func dotText(lines []string) string { return joinEscaped(lines, dotEscape, "<br/>") }

// dotEscape doubles backslashes because Graphviz expands \N and its kin even in
// HTML labels, and hides "]" because the label's parser chokes on it.
func dotEscape(line string) string {
	return strings.NewReplacer(`\`, `\\`, "]", "&#93;").Replace(html.EscapeString(line))
}
