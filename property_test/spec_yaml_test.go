package property_test

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// The encoder quotes only what cannot stand bare, so 404 and Null stay bare.
func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func named[T fmt.Stringer](item T) *yaml.Node { return scalar(item.String()) }

func sequence(items []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func oneOrList(items []*yaml.Node) *yaml.Node {
	if len(items) == 1 {
		return items[0]
	}
	return sequence(items)
}

type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func (m mapping) add(key string, value *yaml.Node) { m.Content = append(m.Content, scalar(key), value) }

// addAny leaves out a list or a map that is empty.
func (m mapping) addAny(key string, value *yaml.Node) {
	if len(value.Content) > 0 || value.Value != "" {
		m.add(key, value)
	}
}

func (m mapping) addFlag(key string, on bool) {
	if on {
		m.add(key, scalar("true"))
	}
}

// mappingFor begins the definition of something that has a name.
func mappingFor(n name) mapping {
	m := newMapping()
	if n.explicit {
		m.add("go", scalar(n.goName))
	}
	return m
}

func (m *machine) yaml() ([]byte, error) {
	top := newMapping()
	top.add("machine", named(m.name))
	top.Content = append(top.Content, mappingFor(m.name).Content...)
	top.addFlag("views", m.views)
	m.root.write(top)
	events, invariants := newMapping(), newMapping()
	for _, e := range m.events {
		body := mappingFor(e.name)
		body.addAny("args", fieldsNode(e.args))
		events.add(e.text, body.Node)
	}
	top.add("events", events.Node)
	top.add("transitions", sequence(mapped(m.rows, (*row).node)))
	for _, i := range m.invariants {
		invariants.add(i.name, scalar(i.text))
	}
	top.addAny("invariants", invariants.Node)

	var imports []*yaml.Node
	if mentions(top.Node, "time.Second") {
		imports = append(imports, scalar("time"))
	}
	if mentions(top.Node, "driver.Note") {
		imports = append(imports, scalar(driverPath))
	}
	top.addAny("imports", sequence(imports))
	return yaml.Marshal(top.Node)
}

func mentions(n *yaml.Node, text string) bool {
	return strings.Contains(n.Value, text) || slices.ContainsFunc(n.Content, func(n *yaml.Node) bool { return mentions(n, text) })
}

func (s *state) write(body mapping) {
	body.addFlag("final", s.final)
	body.addAny("data", fieldsNode(s.fields))
	if s.timeout != nil {
		t := newMapping()
		t.Style = yaml.FlowStyle
		t.add("after", scalar(s.timeout.after.text))
		t.add("event", named(s.timeout.event))
		t.addAny("reset_on", sequence(mapped(s.timeout.resetOn, named)))
		body.add("timeout", t.Node)
	}
	if s.initial == nil {
		return
	}
	body.add("initial", named(s.initial))
	children := newMapping()
	for _, child := range s.children {
		m := mappingFor(child.name)
		child.write(m)
		children.add(child.text, m.Node)
	}
	body.add("states", children.Node)
}

func fieldsNode(fields []field) *yaml.Node {
	all := newMapping()
	for _, f := range fields {
		m := mappingFor(f.name)
		m.addFlag("optional", f.optional)
		m.addFlag("transient", f.transient)
		if len(m.Content) == 0 {
			all.add(f.text, scalar(string(f.kind)))
			continue
		}
		m.Style = yaml.FlowStyle
		m.add("type", scalar(string(f.kind)))
		all.add(f.text, m.Node)
	}
	return all.Node
}

func (r *row) node() *yaml.Node {
	m := newMapping()
	if len(r.guards)+len(r.set) < 2 {
		m.Style = yaml.FlowStyle
	}
	if r.from == nil {
		m.add("from", scalar("any"))
	}
	m.addAny("from", oneOrList(mapped(r.from, named)))
	m.add("event", oneOrList(mapped(r.events, named)))
	if r.to != nil {
		m.add("to", named(r.to))
	}
	m.addAny("guard", oneOrList(mapped(r.guards, guard.node)))
	set := newMapping()
	for _, a := range r.set {
		set.add(a.field.text, scalar(a.value.text))
	}
	m.addAny("set", set.Node)
	m.addFlag("ignore", r.ignore)
	return m.Node
}

func (g guard) node() *yaml.Node {
	if g.reason == "" {
		return scalar(g.text)
	}
	m := newMapping()
	m.add("if", scalar(g.text))
	m.add("else", scalar(g.reason))
	return m.Node
}
