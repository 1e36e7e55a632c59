package edits

import (
	"fmt"
	"regexp"
	"slices"
)

var rowEdits = []Edit{
	{Name: "add a row", among: (*editor).states, apply: func(e *editor, s thing) { e.addRow(s, pick(e, e.statesAndHistories()).name()) }},
	{Name: "remove a row", among: (*editor).rows, apply: func(_ *editor, row thing) { row.delete() }},
	{Name: "put a row last", among: (*editor).rows, apply: func(e *editor, row thing) {
		row.delete()
		e.top.push("transitions", row.body)
	}},
	{Name: "change a row's source", among: (*editor).rows, apply: func(e *editor, row thing) {
		row.body.push("from", yamlf("%q", pick(e, e.states()).name()))
		row.body.setList("from", row.body.list("from")[e.IntN(2):])
	}},
	{Name: "change a row's target", among: having("to", (*editor).rows), apply: func(e *editor, row thing) {
		row.body.set("to", yamlf("%q", pick(e, e.statesAndHistories()).name()))
	}},
	{Name: "change whether a row is local", among: having("to", (*editor).rows), apply: func(_ *editor, row thing) {
		row.body.setFlag("local", !row.body.has("local"))
	}},
	{Name: "add a guard", among: (*editor).rows, apply: func(e *editor, row thing) { row.body.push("guard", yamlf("%q", e.condition())) }},
	{Name: "remove a guard", among: having("guard", (*editor).rows), apply: func(_ *editor, row thing) {
		row.body.setList("guard", row.body.list("guard")[1:])
	}},
	{Name: "change a bound", among: (*editor).bounds, apply: func(e *editor, t thing) {
		t.body.setText(bound.ReplaceAllString(t.body.Value, fmt.Sprint("${1}", e.IntN(6))))
	}},
	{Name: "set a field", among: (*editor).simpleFields, apply: func(e *editor, f thing) {
		pick(e, e.rows()).body.mapAt("set").set(f.name(), yamlf("%q", constants[f.body.get("type").Value]))
	}},
	{Name: "hold or ignore an event", among: (*editor).states, apply: func(e *editor, s thing) {
		e.top.push("transitions", yamlf("{from: %q, event: %q, %s: true}", s.name(), e.someEvent(), pick(e, []string{"defer", "ignore"})))
	}},
	{Name: "hold no events", among: having("defer", (*editor).rows), apply: func(e *editor, _ thing) {
		if e.top.drop("transitions", func(row node) bool { return row.has("defer") }); e.chance(70) {
			e.top.mapAt("data").set("deferred", yamlf("{type: any, retired: true}"))
		}
	}},
	{Name: "remove an event", among: (*editor).events, apply: func(e *editor, event thing) {
		event.delete()
		for _, t := range append(e.rows(), e.timeouts()...) {
			if t.body.drop("reset_on", is(event.name())); slices.ContainsFunc(t.body.list("event"), is(event.name())) {
				t.delete()
			}
		}
	}},
	{Name: "change whether an event is internal", among: (*editor).events, apply: func(_ *editor, event thing) {
		event.body.setFlag("internal", !event.body.has("internal"))
	}},
}

var bound = regexp.MustCompile(`((?:<|>=) )\d+`)

// bounds returns the guards and invariants that compare with a number.
func (e *editor) bounds() (found []thing) {
	for _, t := range append(inList("guard", e.rows()...), inMap("invariants", e.machine()...)...) {
		t.body.walk(func(n node) {
			if bound.MatchString(n.Value) {
				found = append(found, thing{body: n})
			}
		})
	}
	return found
}

// someEvent returns the name of one that the spec has, or adds one.
func (e *editor) someEvent() string {
	if events := e.events(); len(events) > 0 && e.chance(50) {
		return pick(e, events).name()
	}
	name := e.newName("do")
	e.top.get("events").set(name, yamlf("{}"))
	return name
}

func (e *editor) addRow(from thing, to string) {
	row := yamlf("{from: %q, event: %q, to: %q}", from.name(), e.someEvent(), to)
	if e.chance(30) {
		row.push("guard", yamlf("%q", e.condition()))
	}
	rows := e.top.list("transitions")
	e.top.setList("transitions", slices.Insert(rows, e.IntN(len(rows)+1), row))
}
