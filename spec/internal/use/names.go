package use

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// A renaming says what the names of a used spec become.
type renaming struct {
	// prefixes has the name of the state that uses it, and then that state's former names.
	prefixes []string
	goPrefix string
	// sharedEvents has the names that the key "events" gives.
	sharedEvents map[string]string
	// fields has the data fields by their names and their Go names, but for the held events.
	fields map[string]*model.Field
	// generated has the new name of each Go type and constant that is named after the machine.
	generated map[string]string
}

func (w *writer) chooseNames(name, body *node) {
	w.prefixes, w.goPrefix = []string{name.Text}, goNameOf(name, body)
	for _, former := range body.Get("was").OneOrMore() {
		if former.Kind == yamltree.Scalar {
			w.prefixes = append(w.prefixes, former.Text)
		}
	}
	w.sharedEvents = map[string]string{}
	for _, renamed := range members(body.Get("events")) {
		w.sharedEvents[renamed.Key.Text] = renamed.Value.Text
	}

	fields := slices.DeleteFunc(w.m.DataFields(), func(field *model.Field) bool { return field == w.m.Deferred })
	for _, s := range w.m.RootAndStates() {
		fields = append(fields, s.Retired...)
	}
	w.fields = map[string]*model.Field{}
	for _, field := range fields {
		w.fields[field.Go] = cmp.Or(w.fields[field.Go], field)
		w.fields[field.Text] = field
	}

	inner, outer := w.m.Go, w.goName
	w.generated = map[string]string{inner + "State": outer + "State", inner + "Event": outer + "Event"}
	for _, s := range w.m.States {
		w.generated[inner+"State"+s.Go] = outer + "State" + w.goPrefix + s.Go
	}
	for _, history := range w.m.Histories {
		w.generated[inner+history.Go+"Record"] = outer + w.goPrefix + history.Go + "Record"
	}
	for _, event := range w.m.Events {
		goName := w.goPrefix + event.Go
		if shared, ok := w.sharedEvents[event.Text]; ok {
			goName = cmp.Or(textOf(w.root.Get("events").Get(shared).Get("go")), goname.Exported(shared))
		}
		w.generated[inner+"Event"+event.Go] = outer + "Event" + goName
	}
}

func (w *writer) prefixed(name string) string { return w.prefixes[0] + "_" + name }

func (w *writer) eventName(name string) string { return cmp.Or(w.sharedEvents[name], w.prefixed(name)) }

// prefixAll renames the states in a name or a list of names.
func (w *writer) prefixAll(names *node) {
	for _, name := range names.OneOrMore() {
		*name = *w.scalar(name.Pos, w.prefixed(name.Text))
	}
}

func (w *writer) renameEvents(names *node) {
	for _, name := range names.OneOrMore() {
		*name = *w.scalar(name.Pos, w.eventName(name.Text))
	}
}

// choices renames states that may each have a condition.
func (w *writer) choices(list *node) {
	for _, choice := range list.OneOrMore() {
		w.prefixAll(cmp.Or(choice.Get("name"), choice))
		w.rewrite(choice.Get("if"), w.fields)
	}
}

// declare renames a state, a field or an event, with its former names and its Go name.
func (w *writer) declare(name, body *node) entry {
	text, goName := w.prefixed(name.Text), w.goPrefix+goNameOf(name, body)
	body = body.With("was", w.formerNames(name, body))
	if goName != goname.Exported(text) {
		body = body.With("go", w.scalar(name.Pos, goName))
	} else {
		body = body.With("go", nil)
	}
	return entry{Key: w.scalar(name.Pos, text), Value: body}
}

// formerNames returns a list of all that something was called, or nil. If the state that
// uses the spec has been renamed, so has every name with its prefix. name is nil if it has none.
func (w *writer) formerNames(name, body *node) *node {
	var all []*node
	for _, former := range body.Get("was").OneOrMore() {
		w.rewrite(former.Get("if"), w.fields)
		text := cmp.Or(former.Get("name"), former).Text
		for _, prefix := range w.prefixes {
			renamed := w.scalar(former.Pos, prefix+"_"+text)
			if former.Kind == yamltree.Map {
				renamed = former.With("name", renamed)
			}
			all = append(all, renamed)
		}
	}
	if name != nil {
		for _, prefix := range w.prefixes[1:] {
			all = append(all, w.scalar(name.Pos, prefix+"_"+name.Text))
		}
	}
	if len(all) == 0 {
		return nil
	}
	return yamltree.NewList(all[0].Pos, all...)
}

// rewrite renames the fields and the generated names in a Go expression or type, if n is one.
func (w *writer) rewrite(n *node, fields map[string]*model.Field) {
	if n == nil || w.full() {
		return
	}
	text := strings.TrimSpace(n.Text)
	expr, err := goexpr.Parse(text)
	if err != nil {
		return // a duration, such as 1h30m
	}
	renamed := map[*ast.Ident]string{}
	for _, id := range expr.Identifiers() {
		if name, ok := w.generated[id.Name]; ok && expr.IsFree(id) {
			renamed[id] = name
		}
	}
	for _, read := range expr.Reads(goexpr.Data) {
		switch field := fields[read.Name]; {
		case field == nil:
		case read.Name == field.Text && token.IsIdentifier(w.prefixed(field.Text)):
			renamed[read.Node.Sel] = w.prefixed(field.Text)
		default:
			renamed[read.Node.Sel] = w.goPrefix + field.Go
		}
	}
	var out strings.Builder
	done := 0
	for visited := range ast.Preorder(expr.Node) {
		if id, ok := visited.(*ast.Ident); ok && renamed[id] != "" {
			out.WriteString(text[done:expr.Offset(id.Pos())] + renamed[id])
			done = expr.Offset(id.End())
		}
	}
	n.TextPos.Rewritten(text)
	n.Text = out.String() + text[done:]
	w.text += len(n.Text) - len(text)
}
