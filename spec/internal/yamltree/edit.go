package yamltree

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// NewScalar returns a scalar that was not written, and is reported at a place that led to it.
func NewScalar(at source.Pos, text string) *Node {
	return &Node{Kind: Scalar, Pos: at, Text: text, TextPos: at, raw: &yaml.Node{Kind: yaml.ScalarNode, Value: text}}
}

// NewList is like [NewScalar].
func NewList(at source.Pos, items ...*Node) *Node {
	return &Node{Kind: List, Pos: at, Items: items, raw: &yaml.Node{Kind: yaml.SequenceNode}}
}

// NewMap is like [NewScalar].
func NewMap(at source.Pos, entries ...Entry) *Node {
	return &Node{Kind: Map, Pos: at, Entries: entries, raw: &yaml.Node{Kind: yaml.MappingNode}}
}

// Get returns the value of a key. It returns nil if there is none, or n is nil or not a map.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, entry := range n.Entries {
			if entry.Key.Text == key {
				return entry.Value
			}
		}
	}
	return nil
}

// With returns a new map with the entries of n, in which key has that value or, for nil, none.
func (n *Node) With(key string, value *Node) *Node {
	entries := slices.DeleteFunc(slices.Clone(n.Entries), func(entry Entry) bool { return entry.Key.Text == key })
	if value != nil {
		entries = append(entries, Entry{NewScalar(value.Pos, key), value})
	}
	return NewMap(n.Pos, entries...)
}

// OneOrMore returns the items of a list, or else n alone. It returns none for nil.
func (n *Node) OneOrMore() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return n.Items
	default:
		return []*Node{n}
	}
}
