package use

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/goname"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// A host is a spec whose uses are being written out. Nothing has checked its tree yet, and an
// alias may share a node. So no node of it is changed, and what is malformed is left to the reader.
type host struct {
	*expander
	*source.Report
	root   *node
	goName string

	// These are the spec's own, and then those of each use.
	imports, rows, claims []*node
	types, events         []entry
	// undeclared has the events that only the spec's rows name.
	undeclared map[string]bool
	// eventIndex has the place of each name in events.
	eventIndex map[string]int

	failed bool
}

// expand returns nil after an error in a use, without which the spec would only give more.
func (x *expander) expand(root *node, report *source.Report) *node {
	h := &host{
		expander: x, Report: report, root: root, goName: goNameOf(root.Get("machine"), root),
		imports: items(root.Get("imports")), rows: items(root.Get("transitions")), claims: items(root.Get("claims")),
		types: members(root.Get("types")), undeclared: map[string]bool{}, eventIndex: map[string]int{},
	}
	h.listEvents()
	expanded := h.inside(root)
	if h.failed {
		return nil
	}
	if expanded == root {
		return root
	}
	for key, all := range map[string]*node{
		"imports": yamltree.NewList(root.Pos, h.imports...), "transitions": yamltree.NewList(root.Pos, h.rows...), "claims": yamltree.NewList(root.Pos, h.claims...),
		"types": yamltree.NewMap(root.Pos, h.types...), "events": yamltree.NewMap(root.Pos, h.events...),
	} {
		if own := root.Get(key); fits(own, all.Kind) || key == "events" && own.Kind == yamltree.List {
			expanded = expanded.With(key, all)
		}
	}
	return expanded
}

// fits reports whether n is absent, null or of a kind.
func fits(n *node, kind yamltree.Kind) bool { return n == nil || n.IsNull() || n.Kind == kind }

func items(n *node) []*node {
	if n == nil {
		return nil
	}
	return slices.Clone(n.Items)
}

// members returns the entries of a map, or a list of names as if it were one.
func members(n *node) []entry {
	if n == nil {
		return nil
	}
	all := slices.Clone(n.Entries)
	for _, name := range n.Items {
		all = append(all, entry{Key: name, Value: yamltree.NewMap(name.Pos)})
	}
	return all
}

func textOf(n *node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

func goNameOf(name, body *node) string {
	return cmp.Or(textOf(body.Get("go")), goname.Exported(textOf(name)))
}

// inside returns a state, or the machine, with the uses inside it written out. That is body
// itself if there are none.
func (h *host) inside(body *node) *node {
	states := body.Get("states")
	if states == nil || states.Kind != yamltree.Map {
		return body
	}
	expanded := members(states)
	for i, state := range expanded {
		expanded[i].Value = h.state(state.Key, h.inside(state.Value))
	}
	if slices.Equal(expanded, states.Entries) {
		return body
	}
	return body.With("states", yamltree.NewMap(states.Pos, expanded...))
}

func (h *host) state(name, body *node) *node {
	if body.Get("use") == nil {
		for _, key := range []string{"with", "events"} {
			if n := body.Get(key); n != nil {
				h.Errorf(n.Pos, source.MissingKey, `a state has %s only beside "use", which names the spec that it is for`, key)
			}
		}
		return body
	}
	var written *node
	if used := h.load(body.Get("use"), h.Report); used != nil && !h.full() {
		written = h.writeOut(used, name, body)
	}
	h.failed = h.failed || written == nil
	return cmp.Or(written, body)
}

// listEvents starts with the spec's own events. A use may need to declare one, and then
// all must be listed.
func (h *host) listEvents() {
	h.events = members(h.root.Get("events"))
	if h.root.Get("events") == nil {
		for _, row := range h.rows {
			for _, name := range row.Get("event").OneOrMore() {
				if name.Kind == yamltree.Scalar && !h.undeclared[name.Text] {
					h.undeclared[name.Text] = true
					h.events = append(h.events, entry{Key: name, Value: yamltree.NewMap(name.Pos)})
				}
			}
		}
	}
	for i, event := range h.events {
		h.eventIndex[event.Key.Text] = i
	}
}

// addEvent declares an event of a use. If the name is taken, they are one event, whose first
// declaration must have the arguments of the later ones.
func (h *host) addEvent(event entry) {
	name := event.Key.Text
	i, shared := h.eventIndex[name]
	switch {
	case !shared:
		h.eventIndex[name], h.events = len(h.events), append(h.events, event)
		return
	case h.undeclared[name]:
		h.undeclared[name], h.events[i] = false, event
		return
	}
	first := h.events[i]
	for _, arg := range members(event.Value.Get("args")) {
		same := first.Value.Get("args").Get(arg.Key.Text)
		if isRetired(arg.Value) || same != nil && slices.Equal(strings.Fields(typeOf(same)), strings.Fields(typeOf(arg.Value))) {
			continue
		}
		h.Errorf(arg.Key.Pos, source.BadUse, "event %q is shared, and at %s it lacks the argument %s: %s; declare it under the outer spec's events, with the arguments of every use",
			name, first.Key.Pos, arg.Key.Text, typeOf(arg.Value))
		h.failed = true
	}
	if was := event.Value.Get("was"); was != nil && fits(first.Value, yamltree.Map) {
		h.events[i].Value = first.Value.With("was", yamltree.NewList(was.Pos, slices.Concat(first.Value.Get("was").OneOrMore(), was.OneOrMore())...))
	}
}

func typeOf(field *node) string { return cmp.Or(field.Get("type"), field).Text }

func isRetired(field *node) (retired bool) {
	if n := field.Get("retired"); n != nil {
		retired, _ = n.Bool()
	}
	return retired
}

func (h *host) addType(t entry) {
	i := slices.IndexFunc(h.types, func(other entry) bool { return other.Key.Text == t.Key.Text })
	if i < 0 {
		h.types = append(h.types, t)
	} else if !sameText(h.types[i].Value, t.Value) {
		h.Errorf(t.Key.Pos, source.DuplicateName, "another type %q is declared at %s; types get no prefix, so rename one", t.Key.Text, h.types[i].Key.Pos)
		h.failed = true
	}
}

func (h *host) addImport(item *node) {
	if !slices.ContainsFunc(h.imports, func(other *node) bool { return sameText(other, item) }) {
		h.imports = append(h.imports, item)
	}
}

func sameText(a, b *node) bool {
	sameEntry := func(a, b entry) bool { return a.Key.Text == b.Key.Text && sameText(a.Value, b.Value) }
	return a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, sameText) && slices.EqualFunc(a.Entries, b.Entries, sameEntry)
}
