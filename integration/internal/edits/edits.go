// Package edits changes a random spec at random, well or badly. It works on the YAML and
// imports nothing of the compiler, so a result may be invalid.
package edits

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gopkg.in/yaml.v3"
)

// An Edit is one kind of change, to one of the things that its selector finds.
type Edit struct {
	Name string
	// Merges means that it can give several things one name.
	Merges bool

	among func(*editor) []thing
	apply func(*editor, thing)
}

// All lists the edits.
var All = slices.Concat(nameEdits, stateEdits, fieldEdits, rowEdits, timeoutEdits)

// Apply returns the edited spec, or nil if there was nothing to edit.
func (e Edit) Apply(dice *rand.Rand, spec []byte) []byte {
	ed := &editor{dice, yamlf("%s", spec)}
	ed.spellOut()
	things, before := e.among(ed), ed.top.bytes()
	if len(things) == 0 {
		return nil
	}
	e.apply(ed, pick(ed, things))
	if after := ed.top.bytes(); !slices.Equal(before, after) {
		return after
	}
	return nil
}

// Plain returns a spec without its claims, which diff ignores and most edits would break.
func Plain(spec []byte) []byte {
	top := yamlf("%s", spec)
	top.remove("claims", "views")
	return top.bytes()
}

type editor struct {
	*rand.Rand
	top node
}

func (e *editor) chance(percent int) bool { return e.IntN(100) < percent }

func (e *editor) newName(prefix string) string { return fmt.Sprint(prefix, e.IntN(10_000)) }

func pick[T any](e *editor, items []T) T { return items[e.IntN(len(items))] }

func pickKey[T any](e *editor, items map[string]T) string {
	return pick(e, slices.Sorted(maps.Keys(items)))
}

// A thing is what a spec declares, or a row or a timeout, which have no key.
type thing struct {
	key, body node
	// owner has the thing under the key list.
	owner *thing
	list  string
}

func (t thing) name() string { return t.key.Value }

func (t thing) delete() {
	if t.owner.body.get(t.list).Kind == yaml.MappingNode && t.key.Node != nil {
		t.owner.body.get(t.list).remove(t.name())
	} else {
		t.owner.body.drop(t.list, func(n node) bool { return n == t.body })
	}
}

// inMap returns the things that the owners have in a map.
func inMap(list string, owners ...thing) (things []thing) {
	for _, owner := range owners {
		if all := owner.body.get(list); all.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(all.Content, 2) {
				things = append(things, thing{node{pair[0]}, node{pair[1]}, &owner, list})
			}
		}
	}
	return things
}

// inList returns the things that the owners have in a list.
func inList(list string, owners ...thing) (things []thing) {
	for _, owner := range owners {
		for _, body := range owner.body.list(list) {
			things = append(things, thing{body: body, owner: &owner, list: list})
		}
	}
	return things
}

func where(things []thing, test func(thing) bool) []thing {
	return slices.DeleteFunc(slices.Clone(things), func(t thing) bool { return !test(t) })
}

func having(key string, among func(*editor) []thing) func(*editor) []thing {
	return func(e *editor) []thing { return where(among(e), func(t thing) bool { return t.body.has(key) }) }
}

// below returns the states and histories inside a state.
func below(parent thing) (things []thing) {
	for _, child := range inMap("states", parent) {
		things = append(append(things, child), below(child)...)
	}
	return things
}

func (e *editor) machine() []thing { return []thing{{body: e.top}} }

func (e *editor) states() []thing {
	return where(below(e.machine()[0]), func(s thing) bool { return !s.body.has("history") })
}

func (e *editor) histories() []thing {
	return where(below(e.machine()[0]), func(s thing) bool { return s.body.has("history") })
}

func (e *editor) leaves() []thing {
	return where(e.states(), func(s thing) bool { return !s.body.has("states") })
}

func (e *editor) machineAndStates() []thing { return append(e.machine(), e.states()...) }
func (e *editor) events() []thing           { return inMap("events", e.machine()...) }
func (e *editor) rows() []thing             { return inList("transitions", e.machine()...) }
func (e *editor) timeouts() []thing         { return inList("timeout", e.machineAndStates()...) }
func (e *editor) data() []thing             { return inMap("data", e.machineAndStates()...) }

// fields returns the data, the arguments and the members of structs.
func (e *editor) fields() []thing {
	fields := append(e.data(), inMap("args", e.events()...)...)
	for _, t := range inMap("types", e.machine()...) {
		fields = append(fields, inMap(t.name(), thing{body: e.top.get("types")})...)
	}
	return fields
}

func (e *editor) enumValues() (values []thing) {
	for _, t := range inMap("types", e.machine()...) {
		if t.body.Kind == yaml.SequenceNode {
			values = append(values, inList(t.name(), thing{body: e.top.get("types")})...)
		}
	}
	for i, v := range values {
		values[i].key = v.body.get("name")
	}
	return values
}

// spellOut gives each field and enum value its long form.
func (e *editor) spellOut() {
	for key, things := range map[string][]thing{"type": e.fields(), "name": e.enumValues()} {
		for _, t := range things {
			if t.body.Kind == yaml.ScalarNode {
				*t.body.Node = *yamlf("{%s: %q}", key, t.body.Value).Node
			}
		}
	}
}
