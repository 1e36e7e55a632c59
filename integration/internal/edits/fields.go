package edits

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// constants has a value other than zero for each type that a new field can have.
var constants = map[string]string{"int": "2", "int64": "3", "string": `"a"`, "bool": "true"}

var fieldEdits = []Edit{
	{Name: "add a field to the machine", among: (*editor).machine, apply: func(e *editor, m thing) { e.addField(m.body.mapAt("data")) }},
	{Name: "add a field to a state", among: (*editor).states, apply: func(e *editor, s thing) {
		e.addField(s.body.mapAt("data")).setFlag("optional", true)
	}},
	{Name: "add an argument", among: (*editor).events, apply: func(e *editor, event thing) {
		e.addField(event.body.mapAt("args")).setFlag("optional", e.chance(50))
	}},
	{Name: "add a member or an enum value", among: func(e *editor) []thing { return inMap("types", e.machine()...) }, apply: func(e *editor, t thing) {
		if t.body.Kind == yaml.MappingNode {
			e.addField(t.body)
		} else {
			e.top.get("types").push(t.name(), yamlf("{name: extra}"))
		}
	}},
	{Name: "merge two enum values", Merges: true, among: (*editor).enumValues, apply: func(e *editor, v thing) {
		e.replace(`\b(Size\d+)(Small|NoFit|ExtraLarge|Extra)\b`, `$1("")`)
		e.merge(v, pick(e, e.enumValues()), nil)
	}},
	{Name: "remove a field", among: (*editor).data, apply: func(e *editor, f thing) {
		e.forget(f)
		f.delete()
	}},
	{Name: "retire a field", among: (*editor).fields, apply: func(e *editor, f thing) {
		if f.list == "data" || f.list == "args" || strings.HasPrefix(f.name(), "added") {
			e.forget(f)
			f.body.remove("optional", "transient", "omit_zero", "index")
			f.body.setFlag("retired", true)
		}
	}},
	{Name: "retype a field", among: (*editor).data, apply: func(e *editor, f thing) {
		if strings.HasPrefix(f.name(), "added") {
			e.forget(f)
			f.body.remove("backfill")
			f.body.get("type").setText(pickKey(e, constants))
		}
	}},
	{Name: "move a field", among: (*editor).data, apply: func(e *editor, f thing) {
		to := pick(e, e.machineAndStates())
		if f.owner.owner != nil && e.chance(60) {
			to = *f.owner.owner
		}
		f.delete()
		f.body.setFlag("optional", to.owner != nil)
		to.body.mapAt("data").set(f.name(), f.body)
	}},
	{Name: "change how a field is saved", among: (*editor).fields, apply: func(e *editor, f thing) {
		key := pick(e, []string{"omit_zero", "omit_zero", "optional", "transient"})
		on := !f.body.has(key)
		for _, other := range where(e.namesakes(f), func(other thing) bool { return other.list == f.list }) {
			other.body.setFlag(key, on)
		}
	}},
	{Name: "change a backfill", among: (*editor).fields, apply: func(_ *editor, f thing) {
		if value, ok := constants[f.body.get("type").Value]; ok && !f.body.has("backfill") {
			f.body.remove("omit_zero")
			f.body.set("backfill", yamlf("%q", value))
		} else {
			f.body.remove("backfill")
		}
	}},
	{Name: "change an index", among: (*editor).simpleFields, apply: func(_ *editor, f thing) { f.body.setFlag("index", !f.body.has("index")) }},
	{Name: "add an invariant", among: (*editor).simpleFields, apply: func(e *editor, _ thing) {
		e.top.mapAt("invariants").set(e.newName("holds"), yamlf("%q", e.condition()))
	}},
	{Name: "remove an invariant", among: func(e *editor) []thing { return inMap("invariants", e.machine()...) }, apply: func(_ *editor, i thing) { i.delete() }},
}

func (e *editor) namesakes(f thing) []thing {
	return where(e.fields(), func(other thing) bool { return other.name() == f.name() })
}

// simpleFields returns those of the machine's own that have a constant.
func (e *editor) simpleFields() []thing {
	return where(inMap("data", e.machine()...), func(f thing) bool { return constants[f.body.get("type").Value] != "" && !f.body.has("retired") })
}

func (e *editor) addField(fields node) node {
	goType := pickKey(e, constants)
	field := yamlf("{type: %s}", goType)
	switch e.IntN(5) {
	case 0, 1:
		field.setFlag("omit_zero", true)
	case 2, 3:
		field.set("backfill", yamlf("%q", constants[goType]))
	}
	fields.set(e.newName("added"), field)
	return field
}

// forget takes a field out of the rows, and has zero read in its place.
func (e *editor) forget(f thing) {
	spelling := strings.ReplaceAll(f.name(), "_", "_?")
	if f.body.has("go") {
		spelling += "|" + f.body.get("go").Value
	}
	e.replace(`\b(data|event)\.(?i:`+spelling+`)\b`, "(*new("+f.body.get("type").Value+"))")
	for _, assignment := range inMap("set", e.rows()...) {
		if assignment.name() == f.name() {
			assignment.delete()
		}
	}
}

// condition returns one on the machine's own fields.
func (e *editor) condition() string {
	fields := e.simpleFields()
	if len(fields) == 0 {
		return "true"
	}
	f := pick(e, fields)
	if goType := f.body.get("type").Value; !strings.HasPrefix(goType, "int") {
		return fmt.Sprintf("data.%s %s %s", f.name(), pick(e, []string{"==", "!="}), constants[goType])
	}
	return fmt.Sprintf("data.%s %s %d", f.name(), pick(e, []string{"<", ">=", "!="}), e.IntN(4))
}
