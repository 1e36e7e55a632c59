package diagram

import (
	"fmt"
	"html"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/internal/picture"
)

// DOT returns a graph for Graphviz's dot.
func DOT(table *fsmimpl.Table) []byte {
	p := picture.Draw(table, picture.Abilities{FrameNotes: true, Loops: true})
	w := dotWriter{&writer{}, p.Flow()}
	w.linef("digraph machine {")
	w.indented(func() {
		w.linef(`graph [label=<<b>%s</b>>, labelloc=t, fontname=Helvetica, compound=true, newrank=true, nodesep=0.4, pad=0.2]`, dotEscape(table.Name))
		w.linef(`node [shape=box, style="rounded,filled", fillcolor="#f3f5f9", fontname=Helvetica, fontsize=12]`)
		w.linef(`edge [color="#555555", arrowsize=0.8, fontname=Helvetica, fontsize=10]`)
		w.contents(p.Root)
		for _, a := range p.Arrows {
			w.edge(a)
		}
	})
	w.linef("}")
	return w.Bytes()
}

type dotWriter struct {
	*writer
	*picture.Flow
}

func (w dotWriter) contents(frame *picture.Box) {
	for _, b := range frame.Inside {
		switch b.Kind {
		case picture.Frame:
			w.cluster(b)
		case picture.Leaf:
			w.leaf(b)
		case picture.Group:
			w.linef(`%s [label=<%s>, style="rounded,dashed"]`, b.ID, dotLabel(b))
		case picture.History:
			w.linef(`%s [label=<<b>%s</b><br/><font point-size="9">%s</font>>, shape=ellipse, width=0.6, height=0.6, margin=0]`, b.ID, picture.HistoryMark(b.Deep), dotText(b.Title))
		case picture.Start:
			w.linef(`%s [shape=point, width=0.15, fillcolor=black]`, b.ID)
		case picture.Fork:
			w.linef(`%s [label="", style=filled, width=0.8, height=0.06, fillcolor=black]`, b.ID)
		}
	}
}

func (w dotWriter) cluster(b *picture.Box) {
	style := "rounded"
	if b.IsRegion() {
		style = `"rounded,dashed"`
	}
	w.linef("subgraph cluster_%s {", b.ID)
	w.indented(func() {
		w.linef(`graph [%s, label=<%s>, labeljust=l, fontsize=12, style=%s, color="#888888", margin=14]`, svgID(b), dotLabel(b), style)
		w.contents(b)
	})
	w.linef("}")
}

func (w dotWriter) leaf(b *picture.Box) {
	look := ""
	switch {
	case b.IsRegion():
		look = `, style="rounded,dashed,filled"`
	case b.Final:
		look = ", peripheries=2"
	}
	w.linef("%s [%s, label=<%s>%s]", b.ID, svgID(b), dotLabel(b), look)
}

// svgID returns the attribute by which programs find a state in an SVG. Its form is a promise.
func svgID(b *picture.Box) string { return fmt.Sprintf(`id="state-%d"`, b.State) }

func (w dotWriter) edge(a *picture.Arrow) {
	var attributes []string
	if len(a.Label) > 0 {
		// The table is for its padding, which keeps the text off the line.
		attributes = append(attributes, `label=<<table border="0"><tr><td>`+dotText(a.Label)+`</td></tr></table>>`)
	}
	// Graphviz puts an edge's tail above its head. Between leaves, it finds the
	// edges to turn round by itself.
	tail, head := a.From, a.To
	if w.Upward(a) && (tail.Kind == picture.Frame || head.Kind == picture.Frame || tail.Frame != head.Frame) {
		tail, head, attributes = head, tail, append(attributes, "dir=back")
	}
	if tail.Kind == picture.Frame {
		attributes = append(attributes, "ltail=cluster_"+tail.ID)
	}
	if head.Kind == picture.Frame {
		attributes = append(attributes, "lhead=cluster_"+head.ID)
	}
	from, to := w.Bottom(tail), w.Tops(head)
	if a.From.Kind == picture.Start {
		attributes = append(attributes, "weight=5")
	}
	line := from.ID + " -> " + to[len(to)/2].ID
	if len(attributes) > 0 {
		line += " [" + strings.Join(attributes, ", ") + "]"
	}
	w.linef("%s", line)
	// These keep every region below the tail, and so side by side.
	for i, other := range to {
		if i != len(to)/2 {
			w.linef("%s -> %s [style=invis, weight=3]", from.ID, other.ID)
		}
	}
}

// dotLabel returns the title of a box, above its notes.
func dotLabel(b *picture.Box) string {
	title := "<b>" + dotText(b.Title) + "</b>"
	if b.Kind == picture.Group {
		title = "<i>" + dotText(b.Title) + "</i>"
	}
	body := b.Body()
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
