// Package yamltree turns the bytes of a spec into a tree of text with
// positions. It expands aliases and merge keys, enforces the limits on size,
// and catches the places where YAML silently changes Go source. It knows no
// spec key, and imports yaml.v3, golang.org/x/text and internal packages.
package yamltree

import (
	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A Kind is the shape of a node.
type Kind int

// The shapes of a node. A Bad node has had its error reported.
const (
	Scalar Kind = iota
	List
	Map
	Bad
)

// A Node is a scalar, a list or a map. An alias is the node that it names.
type Node struct {
	Kind Kind
	Pos  source.Pos
	// Text is a scalar's content, whatever type YAML would give it, and TextPos
	// is where that starts.
	Text    string
	TextPos source.Pos
	// Quoted reports that a scalar was in quotes.
	Quoted  bool
	Items   []*Node
	Entries []Entry

	raw *yaml.Node
	// flow reports that the node stands inside braces or brackets.
	flow bool
}

// An Entry is one key of a map. Keys are scalars, and unique.
type Entry struct{ Key, Value *Node }

// IsEmpty reports whether nothing at all was written for the node.
func (n *Node) IsEmpty() bool { return n.Kind == Scalar && n.Text == "" && !n.Quoted }

// IsNull reports whether the node is empty, or one of YAML's words for that.
func (n *Node) IsNull() bool { return n.Kind == Scalar && n.raw.Tag == "!!null" }

// Bool returns the value of true, false, yes, no, on or off.
func (n *Node) Bool() (value, ok bool) {
	ok = n.Kind == Scalar && !n.IsNull() && n.raw.Decode(&value) == nil
	return value, ok
}

// Anchored reports whether the node starts with "&name".
func (n *Node) Anchored() bool { return n.raw.Anchor != "" }

// Negated reports whether a "!" stands before a list or a map. YAML takes it for
// an empty tag.
func (n *Node) Negated() bool { return (n.Kind == List || n.Kind == Map) && hasEmptyTag(n) }

// Written returns the node's source on its first line, read as Go would read it.
func (n *Node) Written() string {
	text, _ := goText(n.Pos, n.flow)
	return text
}
