package edits

import "slices"

var timeoutEdits = []Edit{
	{Name: "add a timeout", among: (*editor).machineAndStates, apply: (*editor).addTimeout},
	{Name: "add a timeout to a list", among: having("timeout", (*editor).machineAndStates), apply: (*editor).addTimeout},
	{Name: "remove a timeout", among: (*editor).timeouts, apply: func(_ *editor, t thing) { t.delete() }},
	{Name: "reverse a list of timeouts", among: having("timeout", (*editor).machineAndStates), apply: func(_ *editor, s thing) {
		if timeouts := s.body.list("timeout"); len(timeouts) > 1 {
			slices.Reverse(timeouts)
			s.body.setList("timeout", timeouts)
		}
	}},
	{Name: "move a timeout", among: (*editor).timeouts, apply: func(e *editor, t thing) {
		t.delete()
		pick(e, append(inMap("states", *t.owner), e.machine()...)).body.push("timeout", t.body)
	}},
	{Name: "change a timeout's time", among: (*editor).timeouts, apply: func(e *editor, t thing) {
		t.body.remove("at")
		t.body.set("after", e.duration())
	}},
	{Name: "reset a timeout on an event", among: having("after", (*editor).timeouts), apply: func(e *editor, t thing) {
		t.body.push("reset_on", yamlf("%q", pick(e, e.events()).name()))
	}},
}

// duration returns one that passes during a check, or one that does not.
func (e *editor) duration() node { return yamlf("%s", pick(e, []string{"2s", "8s", "1h"})) }

func (e *editor) addTimeout(s thing) {
	event, from := e.someEvent(), "any"
	if s.owner != nil {
		from = s.name()
	}
	timeout := yamlf("{event: %q}", event)
	if timeout.set("after", e.duration()); e.chance(30) {
		timeout.push("reset_on", yamlf("%q", pick(e, e.events()).name()))
	}
	s.body.push("timeout", timeout)
	e.top.push("transitions", yamlf("{from: %q, event: %q, set: {}}", from, event))
}
