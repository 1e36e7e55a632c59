// Package read turns a YAML tree into the model of a spec, as it was written.
//
// It checks the shape of each value and binds each name to what it names. What
// the rows add up to is for packages resolve and analyse. It imports yamltree
// and internal/compiler.
package read

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/internal/compiler/model"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
	"github.com/fsmkit/fsmkit/spec/internal/yamltree"
)

type node = yamltree.Node

// A reader builds a model from a tree, and goes on after an error so that one
// run reports them all. Its methods accept nil for a key that is absent.
type reader struct {
	*source.Report
	m *model.Machine

	states *namespace[*model.State]
	events *namespace[*model.Event]
	fields *namespace[*model.Field]
	// statesFlawed is whether an error has left the tree of states other than it was meant.
	statesFlawed bool
	// eventsListed is whether the spec has an events key. If not, rows declare them.
	eventsListed bool
	// timeouts wait here until the rows have declared the events.
	timeouts map[*model.State]*node
	// invariantLists wait here so that they are read in the order of their states.
	invariantLists map[*model.State]*node
	// lastOwner has the last state to have declared each field.
	lastOwner map[*model.Field]*model.State
	// historyKeys wait here until all the states of the history's parent are known.
	historyKeys map[*model.State]record
	// namesakes wait here until every state's name is known.
	namesakes []*model.State
	// backfills are those of states, and wait for the same.
	backfills map[*model.State]*node
	// byFormerName has the state that takes each former name without a condition.
	byFormerName map[string]*model.State
	// retired has the first declaration of each data field that is retired everywhere.
	retired  map[string]*model.Field
	retiring []retiredField
}

func newReader(report *source.Report) *reader {
	return &reader{
		Report:         report,
		m:              &model.Machine{},
		states:         newNamespace[*model.State](report, "state"),
		events:         newNamespace[*model.Event](report, "event"),
		fields:         newNamespace[*model.Field](report, "field"),
		timeouts:       map[*model.State]*node{},
		invariantLists: map[*model.State]*node{},
		lastOwner:      map[*model.Field]*model.State{},
		historyKeys:    map[*model.State]record{},
		backfills:      map[*model.State]*node{},
		byFormerName:   map[string]*model.State{},
		retired:        map[string]*model.Field{},
	}
}

// A record is a map of some shape, by key.
type record struct {
	values map[string]*node
	shape  shape
	pos    source.Pos
	// flawed is whether an error has been reported about the map or its keys.
	flawed bool
}

func (rec record) get(key string) *node { return rec.values[key] }

// without returns rec as if it lacked a key.
func (rec record) without(key string) record {
	rec.values = maps.Clone(rec.values)
	delete(rec.values, key)
	return rec
}

// spaceAfterColon explains a key such as "from:open".
const spaceAfterColon = `YAML needs a space after the ":"`

// isRunTogether recognises {count:1}, which YAML reads as a key with no value.
func isRunTogether(entry yamltree.Entry) bool {
	return entry.Value.IsEmpty() && strings.Contains(strings.TrimSuffix(entry.Key.Text, ":"), ":")
}

// record reads a map with the keys of a shape. Null is an empty map.
func (r *reader) record(n *node, s shape) record {
	rec := record{values: map[string]*node{}, shape: s, pos: n.Pos}
	rec.flawed = n.Kind != yamltree.Map && !n.IsNull()
	entries := r.entries(n, s.noun+" is a map with the keys "+strings.Join(s.keys, ", "))
	for _, entry := range entries {
		if slices.Contains(s.keys, entry.Key.Text) {
			rec.values[entry.Key.Text] = entry.Value
		}
	}
	for i, entry := range entries {
		key := entry.Key.Text
		if slices.Contains(s.keys, key) {
			continue
		}
		rec.flawed = true
		if mend, ok := insteadOf[misplacedKey{s.noun, key}]; ok {
			r.Errorf(entry.Key.Pos, source.UnknownKey, "unknown key %q in %s; %s", key, s.noun, mend)
			if key == "regions" { // Read them, so that the rows find their states.
				rec.values["states"] = cmp.Or(rec.values["states"], entry.Value)
			}
		} else if before, _, _ := strings.Cut(key, ":"); slices.Contains(s.keys, before) {
			r.Errorf(entry.Key.Pos, source.UnknownKey, "unknown key %q in %s; %s", key, s.noun, spaceAfterColon)
			rec.values[before] = cmp.Or(rec.values[before], &node{Kind: yamltree.Bad, Pos: entry.Key.Pos})
		} else if meant, ok := source.Closest(key, s.keys); ok && rec.values[meant] == nil && !entry.Value.IsEmpty() {
			r.Errorf(entry.Key.Pos, source.UnknownKey, "unknown key %q in %s; did you mean %q?", key, s.noun, meant)
			rec.values[meant] = entry.Value
		} else if first, whole, ok := splitText(entries, i, s); ok {
			r.Errorf(first.Pos, source.NeedsQuotes, `YAML ends this value at the ","; quote it: %s`, yamltree.Quote(whole))
		} else {
			r.Errorf(entry.Key.Pos, source.UnknownKey, "unknown key %q in %s, whose keys are %s", key, s.noun, strings.Join(s.keys, ", "))
		}
	}
	return rec
}

// splitText recognises entry i as the tail of a sentence that YAML split at a
// comma, as in {else: too big, try again}, and returns the whole sentence.
func splitText(entries []yamltree.Entry, i int, s shape) (first *node, whole string, ok bool) {
	isTail := func(e yamltree.Entry) bool { return e.Value.IsEmpty() && !slices.Contains(s.keys, e.Key.Text) }
	const reach = 50
	start := i
	for start > max(i-reach, 0) && isTail(entries[start]) {
		start--
	}
	head := entries[start]
	if start == i || head.Key.Text != "else" && head.Key.Text != "doc" || head.Value.Quoted || head.Value.Pos.Line != entries[i].Key.Pos.Line {
		return nil, "", false
	}
	whole = head.Value.Text
	for _, entry := range entries[start+1 : min(start+reach, len(entries))] {
		if !isTail(entry) {
			break
		}
		whole += ", " + entry.Key.Text
	}
	return head.Value, whole, true
}

// require returns the value of a key that the record must have.
func (r *reader) require(rec record, key string) *node {
	if rec.get(key) == nil && (!rec.flawed || len(rec.values) > 0) {
		r.Errorf(rec.pos, source.MissingKey, "%s needs the key %q", rec.shape.noun, key)
	}
	return rec.get(key)
}

// is reports whether n is present and of a kind. If it is of another, want is
// the error.
func (r *reader) is(n *node, kind yamltree.Kind, want string) bool {
	if n == nil || n.Kind == yamltree.Bad {
		return false
	}
	if n.Kind != kind {
		r.Errorf(n.Pos, source.BadValue, "%s", want)
	}
	return n.Kind == kind
}

func (r *reader) entries(n *node, want string) []yamltree.Entry {
	if n == nil || n.IsNull() || !r.is(n, yamltree.Map, want) {
		return nil
	}
	return n.Entries
}

func (r *reader) items(n *node, want string) []*node {
	if n == nil || n.IsNull() || !r.is(n, yamltree.List, want) {
		return nil
	}
	return n.Items
}

// oneOrMore returns the items of a list, or else n alone.
func oneOrMore(n *node) []*node {
	switch {
	case n == nil:
		return nil
	case n.Kind == yamltree.List:
		return n.Items
	default:
		return []*node{n}
	}
}

// text reads prose.
func (r *reader) text(n *node, key string) string {
	if !r.is(n, yamltree.Scalar, key+" is text; put it in quotes if it starts with a bracket or has a colon") {
		return ""
	}
	return strings.TrimSpace(n.Text)
}

func (r *reader) flag(rec record, key string) bool {
	n := rec.get(key)
	if n == nil || n.Kind == yamltree.Bad {
		return false
	}
	value, ok := n.Bool()
	if !ok {
		r.Errorf(n.Pos, source.BadValue, "%s is true or false", key)
	}
	return value
}

// allow reads the warnings that a state or an event waives.
func (r *reader) allow(rec record, rules []source.Rule) []source.Rule {
	var known []string
	for _, rule := range rules {
		known = append(known, string(rule))
	}
	var allowed []source.Rule
	for _, item := range oneOrMore(rec.get("allow")) {
		if !r.is(item, yamltree.Scalar, "allow is a list of rules") {
			continue
		}
		if !slices.Contains(known, item.Text) {
			r.Errorf(item.Pos, source.UnknownName, "%s can allow %s, but not %q%s",
				rec.shape.noun, strings.Join(known, ", "), item.Text, source.DidYouMean(item.Text, known))
		}
		allowed = append(allowed, source.Rule(item.Text))
	}
	return allowed
}
