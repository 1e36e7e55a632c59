package edits

import (
	"slices"
)

var stateEdits = []Edit{
	{Name: "add a state", among: having("initial", (*editor).machineAndStates), apply: func(e *editor, parent thing) {
		name := e.newName("added")
		if parent.body.get("states").set(name, yamlf("{}")); e.chance(50) {
			e.addRow(pick(e, e.leaves()), name)
		}
	}},
	{Name: "merge two states", Merges: true, among: (*editor).leaves, apply: func(e *editor, s thing) {
		heir := pick(e, inMap("states", *s.owner))
		for _, f := range inMap("data", s) {
			if !heir.body.get("data").has(f.name()) && e.chance(80) {
				f.body.setFlag("optional", true)
				heir.body.mapAt("data").set(f.name(), f.body)
			}
		}
		e.merge(s, heir, e.stateMentions())
	}},
	{Name: "split a state", among: (*editor).leaves, apply: (*editor).split},
	{Name: "change whether a state is final", among: (*editor).leaves, apply: func(e *editor, s thing) {
		s.body.setFlag("final", !s.body.has("final"))
		e.top.drop("transitions", func(row node) bool { return slices.ContainsFunc(row.list("from"), is(s.name())) })
	}},
	{Name: "change an initial state", among: having("initial", (*editor).machineAndStates), apply: func(e *editor, parent thing) {
		parent.body.get("initial").setText(pick(e, inMap("states", parent)).name())
	}},
	{Name: "move a state", among: (*editor).states, apply: func(e *editor, s thing) {
		s.delete()
		pick(e, e.machineAndStates()).body.mapAt("states").set(s.name(), s.body)
	}},
	{Name: "put a state last", among: (*editor).states, apply: func(_ *editor, s thing) {
		s.delete()
		s.owner.body.get("states").set(s.name(), s.body)
	}},
	{Name: "wrap a state in a parent", among: (*editor).states, apply: func(e *editor, s thing) {
		name, parent := e.newName("outer"), yamlf("{initial: %q}", s.name())
		s.delete()
		parent.mapAt("states").set(s.name(), s.body)
		s.owner.body.get("states").set(name, parent)
		redirect(s.owner.body.list("initial"), s.name(), name)
	}},
	{Name: "give a leaf a child", among: (*editor).leaves, apply: func(e *editor, s thing) {
		name := e.newName("inner")
		s.body.set("initial", yamlf("%s", name))
		s.body.set("states", yamlf("{%s: {}}", name))
	}},
	{Name: "add a region", among: having("states", (*editor).states), apply: (*editor).addRegion},
	{Name: "remove a region", among: (*editor).regions, apply: func(e *editor, region thing) {
		for _, s := range append(below(region), region) {
			e.top.drop("transitions", func(row node) bool { return slices.ContainsFunc(statesIn(row), is(s.name())) })
			e.retireMaintained(s)
			for _, f := range inMap("data", s) {
				region.owner.body.mapAt("data").set(f.name(), yamlf("{type: %q, retired: true}", f.body.get("type").Value))
			}
		}
		region.delete()
	}},
	{Name: "add a history", among: having("states", (*editor).states), apply: func(e *editor, parent thing) {
		name := e.newName("back")
		parent.body.get("states").set(name, yamlf("{history: %s}", pick(e, []string{"shallow", "deep"})))
		e.addRow(pick(e, e.leaves()), name)
	}},
	{Name: "change a history's depth", among: (*editor).histories, apply: func(e *editor, h thing) {
		h.body.get("history").setText(pick(e, []string{"shallow", "deep"}))
	}},
	{Name: "remove a history", among: (*editor).histories, apply: func(e *editor, h thing) {
		h.delete()
		redirect(e.stateMentions(), h.name(), pick(e, inMap("states", *h.owner)).name())
		e.retireMaintained(h)
	}},
}

func (e *editor) regions() []thing {
	return inMap("states", having("parallel", (*editor).states)(e)...)
}

// retireMaintained may declare a retired field for what a region or a history has stored.
func (e *editor) retireMaintained(s thing) {
	if !s.body.has("history") && (!s.owner.body.has("parallel") || !s.body.has("initial")) || e.chance(15) {
		return
	}
	field := yamlf("{type: any, retired: true}")
	field.setList("was", s.body.list("was"))
	e.top.mapAt("data").set(s.name(), field)
}

// split gives a leaf's name to a copy of it under a condition, and otherwise to the leaf.
func (e *editor) split(s thing) {
	former, twin := s.name(), yamlf("%s", s.body.bytes())
	twin.remove("go")
	if e.chance(25) {
		twin.remove(pick(e, []string{"data", "timeout"}))
	}
	twin.set("was", yamlf("[{name: %q, if: %q}]", former, e.condition()))
	e.rename([]thing{s}, e.stateMentions())
	name := e.newName("twin")
	s.owner.body.get("states").set(name, twin)
	for _, row := range e.rows() {
		if slices.ContainsFunc(row.body.list("from"), is(s.name())) {
			row.body.push("from", yamlf("%s", name))
		}
	}
}

func (e *editor) addRegion(parent thing) {
	if !parent.body.has("parallel") {
		first := yamlf("{initial: %q}", parent.body.get("initial").Value)
		first.set("states", parent.body.get("states"))
		parent.body.remove("initial", "states")
		parent.body.setFlag("parallel", true)
		parent.body.mapAt("states").set(e.newName("first"), first)
	}
	name := e.newName("region")
	region := yamlf("{initial: %[1]s_a, states: {%[1]s_a: {}, %[1]s_b: {}}}", name)
	if e.chance(80) {
		region.set("backfill", yamlf("%s_%s", name, pick(e, []string{"a", "b"})))
	}
	parent.body.get("states").set(name, region)
	e.addRow(thing{key: yamlf("%s_a", name)}, name+"_b")
}
