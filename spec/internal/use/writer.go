package use

import (
	"cmp"
	"slices"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

// A writer writes out one use. It works on a copy of the used spec's tree, which is known to
// be well formed and shares no node, so it changes scalars in place.
type writer struct {
	*host
	m *model.Machine
	// at is the key "use", and files has the copy of each file for this use.
	at    source.Pos
	files map[*source.File]*source.File
	renaming
}

// writeOut returns the state that body stands for, and gives the host all else that the
// used spec has. It returns nil after an error.
func (h *host) writeOut(used *part, name, body *node) *node {
	w := &writer{host: h, m: used.machine, at: body.Get("use").Pos, files: map[*source.File]*source.File{}}
	w.chooseNames(name, body)
	if !w.checkKeys(body) {
		return nil
	}
	tree := w.copy(used.tree)
	var state *node
	if !w.full() {
		w.declarations(tree)
		w.writeRows(tree.Get("transitions"))
		w.writeClaims(tree.Get("claims"))
		state = w.merge(body, w.stateBody(tree))
	}
	if w.full() {
		w.Errorf(w.at, source.Limit, "with its uses written out, the spec has more than %d values or %d MiB of text", yamltree.MaxValues, yamltree.MaxText>>20)
		return nil
	}
	return state
}

// checkKeys checks the keys beside "use".
func (w *writer) checkKeys(body *node) (ok bool) {
	ok = true
	fail := func(at source.Pos, rule source.Rule, format string, args ...any) {
		w.Errorf(at, rule, format, args...)
		ok = false
	}
	for _, key := range []string{"with", "events", "data", "invariants", "states"} {
		if n := body.Get(key); !fits(n, yamltree.Map) {
			fail(n.Pos, source.BadValue, "beside use, %s is a map", key)
		}
	}
	if !ok {
		return false
	}
	var fields, events []string
	for _, field := range w.m.Root.Fields {
		fields = append(fields, field.Text)
	}
	for _, event := range w.m.Events {
		events = append(events, event.Text)
	}
	file := w.m.Pos.File.Name
	for _, given := range members(body.Get("with")) {
		if !slices.Contains(fields, given.Key.Text) {
			fail(given.Key.Pos, source.UnknownName, "the data of %s has no field %q%s", file, given.Key.Text, source.DidYouMean(given.Key.Text, fields))
		}
	}
	taken := map[string]bool{}
	for _, event := range events {
		if _, isRenamed := w.sharedEvents[event]; !isRenamed {
			taken[w.prefixed(event)] = true
		}
	}
	for _, renamed := range members(body.Get("events")) {
		switch name := renamed.Value; {
		case !slices.Contains(events, renamed.Key.Text):
			fail(renamed.Key.Pos, source.UnknownName, "%s has no event %q%s", file, renamed.Key.Text, source.DidYouMean(renamed.Key.Text, events))
		case name.Kind != yamltree.Scalar || name.Text == "":
			fail(name.Pos, source.BadValue, "want the name that the event %q is to have here, as in events: {%[1]s: %[1]s}", renamed.Key.Text)
		case taken[name.Text]:
			fail(name.Pos, source.DuplicateName, "two events of one use cannot both be %q", name.Text)
		}
		taken[renamed.Value.Text] = true
	}
	return ok
}

// copy returns a tree whose places also tell of this use. It stops at the limits.
func (w *writer) copy(n *node) *node {
	copied := *n
	copied.Pos, copied.TextPos, copied.Items, copied.Entries = w.place(n.Pos), w.place(n.TextPos), nil, nil
	w.values, w.text = w.values+1, w.text+len(n.Text)
	if w.full() {
		return &copied
	}
	for _, item := range n.Items {
		copied.Items = append(copied.Items, w.copy(item))
	}
	for _, e := range n.Entries {
		copied.Entries = append(copied.Entries, entry{Key: w.copy(e.Key), Value: w.copy(e.Value)})
	}
	return &copied
}

// place returns a place in the used spec, as this use has it.
func (w *writer) place(p source.Pos) source.Pos {
	if !p.IsValid() {
		return p
	}
	if w.files[p.File] == nil {
		w.files[p.File] = p.File.CopyFor(cmp.Or(w.place(p.File.UsedAt), w.at), w.prefixed(""))
	}
	p.File = w.files[p.File]
	return p
}

// scalar returns a new one, which counts towards the limits.
func (w *writer) scalar(at source.Pos, text string) *node {
	w.values, w.text = w.values+1, w.text+len(text)
	return yamltree.NewScalar(at, text)
}

// declarations gives the host the imports, types and events.
func (w *writer) declarations(tree *node) {
	for _, item := range items(tree.Get("imports")) {
		w.addImport(item)
	}
	for _, t := range members(tree.Get("types")) {
		w.goNamesIn(t.Value)
		w.addType(t)
	}
	bodies := map[string]*node{}
	for _, event := range members(tree.Get("events")) {
		bodies[event.Key.Text] = event.Value
	}
	for _, event := range w.m.Events {
		at := w.place(event.Pos)
		body := cmp.Or(bodies[event.Text], yamltree.NewMap(at))
		w.goNamesIn(body.Get("args"))
		if name, ok := w.sharedEvents[event.Text]; ok {
			w.addEvent(entry{Key: w.scalar(at, name), Value: body.With("go", nil).With("was", w.formerNames(nil, body))})
		} else {
			w.addEvent(w.declare(w.scalar(at, event.Text), body))
		}
	}
}

// goNamesIn rewrites the Go of arguments or of a struct's members, whose names stay as they are.
func (w *writer) goNamesIn(fields *node) {
	if fields == nil {
		return
	}
	for _, field := range fields.Entries {
		w.rewrite(cmp.Or(field.Value.Get("type"), field.Value), nil)
		w.rewrite(field.Value.Get("backfill"), nil)
	}
}

// stateBody renames what a state, or the used machine, has.
func (w *writer) stateBody(body *node) *node {
	w.prefixAll(body.Get("initial"))
	w.choices(body.Get("backfill"))
	for _, timeout := range body.Get("timeout").OneOrMore() {
		w.rewrite(cmp.Or(timeout.Get("after"), timeout.Get("at")), w.fields)
		w.renameEvents(timeout.Get("event"))
		w.renameEvents(timeout.Get("reset_on"))
	}
	for _, invariant := range members(body.Get("invariants")) {
		w.prefixAll(invariant.Key)
		w.rewrite(invariant.Value, w.fields)
	}
	if data := body.Get("data"); data != nil {
		for i, field := range data.Entries {
			data.Entries[i] = w.field(field)
		}
	}
	states := members(body.Get("states"))
	for i, state := range states {
		states[i] = w.declare(state.Key, w.stateBody(state.Value))
	}
	if len(states) == 0 {
		return body
	}
	return body.With("states", yamltree.NewMap(body.Get("states").Pos, states...))
}

func (w *writer) field(field entry) entry {
	body := field.Value
	if body.Kind != yamltree.Map {
		body = yamltree.NewMap(body.Pos).With("type", body)
	}
	for _, key := range []string{"type", "start", "backfill"} {
		w.rewrite(body.Get(key), w.fields)
	}
	// Only a machine's own fields can have an index.
	return w.declare(field.Key, body.With("index", nil))
}

// merge puts the used machine into the state that uses it, before what that has of its own.
func (w *writer) merge(own, used *node) *node {
	state := own.With("use", nil).With("with", nil).With("events", nil)
	for _, key := range []string{"doc", "initial"} {
		state = state.With(key, cmp.Or(own.Get(key), used.Get(key)))
	}
	for _, key := range []string{"data", "invariants", "states"} {
		state = state.With(key, yamltree.NewMap(w.at, slices.Concat(members(used.Get(key)), members(own.Get(key)))...))
	}
	fields := state.Get("data").Entries
	for _, given := range members(own.Get("with")) {
		i := slices.IndexFunc(fields, func(field entry) bool { return field.Key.Text == w.prefixed(given.Key.Text) })
		fields[i].Value = fields[i].Value.With("start", given.Value)
	}
	if timeouts := slices.Concat(used.Get("timeout").OneOrMore(), own.Get("timeout").OneOrMore()); len(timeouts) > 0 {
		state = state.With("timeout", yamltree.NewList(w.at, timeouts...))
	}
	return state
}

// writeClaims leaves out those with never. They speak of one visit, and the host may enter the state again.
func (w *writer) writeClaims(claims *node) {
	for _, claim := range items(claims) {
		if claim.Get("never") == nil {
			for _, key := range []string{"to", "only_through", "never_together"} {
				w.prefixAll(claim.Get(key))
			}
			w.claims = append(w.claims, claim)
		}
	}
}
