package randomspec

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/testkit/driver"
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

func flowMapping() mapping {
	m := newMapping()
	m.Style = yaml.FlowStyle
	return m
}

// definition begins the map for something that has a name.
func (m *Machine) definition(n name) mapping {
	body := newMapping()
	if n.explicit {
		body.add("go", scalar(n.goName))
	}
	if slices.Contains(m.renamed, n.text) {
		body.add("was", sequence([]*yaml.Node{scalar(driver.Former(n.text))}))
	}
	return body
}

// YAML returns the spec. It ends with the claims, one to a line.
func (m *Machine) YAML() []byte {
	top := newMapping()
	top.add("machine", named(m.name))
	top.Content = append(top.Content, m.definition(m.name).Content...)
	top.addFlag("views", m.views)
	m.writeState(m.root, top)
	events := newMapping()
	for _, e := range m.events {
		body := m.definition(e.name)
		body.addAny("args", m.fieldsNode(e.args))
		events.add(e.text, body.Node)
	}
	top.add("events", events.Node)
	top.add("transitions", sequence(mapped(m.rows, (*row).node)))
	top.addAny("invariants", m.invariantsNode(nil))
	if mentions(top.Node, kindEnum.goType(m.suffix())) || mentions(top.Node, kindStruct.goType(m.suffix())) {
		top.add("types", m.typesNode())
	}

	var imports []*yaml.Node
	if mentions(top.Node, "time.Second") || mentions(top.Node, string(kindTime)) {
		imports = append(imports, scalar("time"))
	}
	if mentions(top.Node, "driver.Note") || mentions(top.Node, "driver.Instant") {
		imports = append(imports, scalar(driverPath))
	}
	top.addAny("imports", sequence(imports))
	top.addAny("claims", sequence(mapped(m.claims, m.claimNode)))
	src, err := yaml.Marshal(top.Node)
	if err != nil {
		panic(err)
	}
	return src
}

// invariantsNode has those of a state, or for nil the machine's own.
func (m *Machine) invariantsNode(s *state) *yaml.Node {
	invariants := newMapping()
	for _, i := range m.invariants {
		if i.state == s {
			invariants.add(i.name, scalar(i.text))
		}
	}
	return invariants.Node
}

func mentions(n *yaml.Node, text string) bool {
	return strings.Contains(n.Value, text) || slices.ContainsFunc(n.Content, func(n *yaml.Node) bool { return mentions(n, text) })
}

func (m *Machine) typesNode() *yaml.Node {
	types := newMapping()
	types.add(kindEnum.goType(m.suffix()), sequence(mapped(sizes, func(size name) *yaml.Node {
		item := m.definition(size)
		if len(item.Content) == 0 {
			return named(size)
		}
		item.add("name", named(size))
		return item.Node
	})))
	types.add(kindStruct.goType(m.suffix()), m.fieldsNode([]field{
		{name: derived("count", "Count"), kind: kindInt}, {name: derived("size", "Size"), kind: kindEnum},
	}))
	return types.Node
}

func (m *Machine) writeState(s *state, body mapping) {
	body.addFlag("final", s.final)
	body.addFlag("parallel", s.parallel)
	body.addAny("history", scalar(s.history))
	body.addAny("data", m.fieldsNode(s.fields))
	body.addAny("timeout", oneOrList(mapped(s.timeouts, (*timeout).node)))
	body.addAny("invariants", m.invariantsNode(s))
	if s.initial != nil {
		body.add("initial", named(s.initial))
	}
	children := newMapping()
	// Histories come first, last, or among the others.
	for _, child := range slices.Insert(slices.Clone(s.children), s.order%(len(s.children)+1), s.histories...) {
		definition := m.definition(child.name)
		m.writeState(child, definition)
		children.add(child.text, definition.Node)
	}
	body.addAny("states", children.Node)
}

func (t *timeout) node() *yaml.Node {
	m := flowMapping()
	if t.at {
		m.add("at", scalar(t.time.text))
	} else {
		m.add("after", scalar(t.time.text))
	}
	m.add("event", named(t.event))
	m.addAny("reset_on", sequence(mapped(t.resetOn, named)))
	return m.Node
}

func (m *Machine) fieldsNode(fields []field) *yaml.Node {
	all := newMapping()
	for _, f := range fields {
		body, goType := m.definition(f.name), scalar(f.kind.goType(m.suffix()))
		if f.kind == kindInt && m.integer != "" {
			goType = scalar(m.integer)
		}
		body.addFlag("optional", f.optional)
		body.addFlag("transient", f.transient)
		if f.start != nil {
			body.add("start", scalar(f.start.text))
		}
		if len(body.Content) == 0 {
			all.add(f.text, goType)
			continue
		}
		body.Style = yaml.FlowStyle
		body.add("type", goType)
		all.add(f.text, body.Node)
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
	m.addAny("event", oneOrList(mapped(r.events, named)))
	m.addFlag("auto", r.automatic() && !r.done)
	m.addFlag("done", r.done)
	m.addAny("to", oneOrList(mapped(r.to, named)))
	m.addFlag("local", r.local)
	m.addAny("guard", oneOrList(mapped(r.guards, guard.node)))
	set := newMapping()
	for _, a := range r.set {
		set.add(a.field.text, scalar(a.value.text))
	}
	m.addAny("set", set.Node)
	m.addFlag("ignore", r.ignore)
	m.addFlag("defer", r.defers)
	return m.Node
}

func (g guard) node() *yaml.Node {
	m := newMapping()
	switch {
	case g.key != "":
		m.add(g.key, named(g.state))
	case g.reason == "":
		return scalar(g.text)
	default:
		m.add("if", scalar(g.text))
	}
	m.addAny("else", scalar(g.reason))
	return m.Node
}

func (m *Machine) claimNode(c claim) *yaml.Node {
	node := c.node()
	mapping{node}.addFlag("with_data", m.keys == SmallNumbers)
	return node
}

func (c claim) node() *yaml.Node {
	m := flowMapping()
	switch c.key {
	case never:
		m.add("from", named(c.a))
	case onlyThrough:
		m.add("to", named(c.a))
	case neverTogether:
		m.add(c.key, sequence(mapped([]*state{c.a, c.b}, named)))
		return m.Node
	}
	m.add(c.key, named(c.b))
	return m.Node
}
