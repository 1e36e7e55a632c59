package edits

import (
	"regexp"
	"slices"
)

// A name is changed by adding "_", which leaves its Go name as it is.
var nameEdits = []Edit{
	{Name: "rename a state", among: (*editor).statesAndHistories, apply: func(e *editor, s thing) { e.rename([]thing{s}, e.stateMentions()) }},
	{Name: "rename an event", among: (*editor).events, apply: func(e *editor, event thing) { e.rename([]thing{event}, e.eventMentions()) }},
	{Name: "rename an enum value", among: (*editor).enumValues, apply: func(e *editor, v thing) { e.rename([]thing{v}, nil) }},
	{Name: "rename a field", among: (*editor).fields, apply: func(e *editor, f thing) {
		e.replace(`\b((data|event)\.`+f.name()+`)\b`, "${1}_")
		var assigned []node
		for _, assignment := range inMap("set", e.rows()...) {
			assigned = append(assigned, assignment.key)
		}
		e.rename(e.namesakes(f), assigned)
	}},
	{Name: "announce new names", among: (*editor).machine, apply: func(e *editor, _ thing) {
		chosen := map[string]bool{}
		for _, t := range e.named() {
			if _, ok := chosen[t.name()]; !ok {
				chosen[t.name()] = e.chance(50)
			}
			if t.body.drop("was", is(t.name()+"_")); chosen[t.name()] {
				t.body.push("was", yamlf("%q", t.name()+"_"))
			}
		}
	}},
	{Name: "drop former names", among: having("was", (*editor).named), apply: func(_ *editor, t thing) { t.body.remove("was") }},
}

func (e *editor) statesAndHistories() []thing { return below(e.machine()[0]) }

func (e *editor) named() []thing {
	return slices.Concat(e.statesAndHistories(), e.events(), e.fields(), e.enumValues())
}

// rename takes all the declarations of one name, and may forget "was".
func (e *editor) rename(things []thing, mentions []node) {
	former, keeps := things[0].name(), e.chance(80)
	redirect(mentions, former, former+"_")
	for _, t := range things {
		t.key.setText(former + "_")
		if t.body.drop("was", is(t.name())); keeps {
			t.body.push("was", yamlf("%q", former))
		}
	}
}

// merge removes a thing, and may give its names to another.
func (e *editor) merge(gone, heir thing, mentions []node) {
	if gone.body == heir.body {
		return
	}
	gone.delete()
	if redirect(mentions, gone.name(), heir.name()); e.chance(80) {
		heir.body.push("was", append(gone.body.list("was"), yamlf("%q", gone.name()))...)
	}
}

func redirect(mentions []node, from, to string) {
	for _, mention := range mentions {
		if is(from)(mention) {
			mention.setText(to)
		}
	}
}

// replace edits the text of every expression.
func (e *editor) replace(pattern, with string) {
	re := regexp.MustCompile(pattern)
	e.top.walk(func(n node) {
		if re.MatchString(n.Value) {
			n.setText(re.ReplaceAllString(n.Value, with))
		}
	})
}

func statesIn(row node) []node {
	mentions := append(row.list("from"), row.list("to")...)
	for _, guard := range row.list("guard") {
		mentions = append(mentions, guard.get("in"), guard.get("not_in"))
	}
	return mentions
}

func (e *editor) stateMentions() (mentions []node) {
	for _, row := range e.rows() {
		mentions = append(mentions, statesIn(row.body)...)
	}
	for _, s := range append(e.machine(), e.statesAndHistories()...) {
		mentions = append(mentions, s.body.get("initial"), s.body.get("backfill"))
	}
	return mentions
}

func (e *editor) eventMentions() (mentions []node) {
	for _, t := range append(e.rows(), e.timeouts()...) {
		mentions = slices.Concat(mentions, t.body.list("event"), t.body.list("reset_on"))
	}
	return mentions
}
