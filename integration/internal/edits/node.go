package edits

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// A node is part of a spec. One that is missing is empty, and edits to it are lost.
type node struct{ *yaml.Node }

// yamlf parses text that this package has written. Names go in with %q.
func yamlf(format string, args ...any) node {
	var document yaml.Node
	if err := yaml.Unmarshal(fmt.Appendf(nil, format, args...), &document); err != nil {
		panic(err)
	}
	return node{document.Content[0]}
}

func (n node) bytes() []byte {
	text, err := yaml.Marshal(n.Node)
	if err != nil {
		panic(err)
	}
	return text
}

func (n node) index(key string) int {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (n node) has(key string) bool { return n.index(key) >= 0 }

func (n node) get(key string) node {
	if i := n.index(key); i >= 0 {
		return node{n.Content[i+1]}
	}
	return node{&yaml.Node{}}
}

func (n node) set(key string, value node) {
	if i := n.index(key); i >= 0 {
		n.Content[i+1] = value.Node
	} else {
		n.Content = append(n.Content, yamlf("%q", key).Node, value.Node)
	}
}

func (n node) remove(keys ...string) {
	for _, key := range keys {
		if i := n.index(key); i >= 0 {
			n.Content = slices.Delete(n.Content, i, i+2)
		}
	}
}

func (n node) setFlag(key string, on bool) {
	if n.remove(key); on {
		n.set(key, yamlf("true"))
	}
}

// mapAt returns the map under key, which it adds if need be.
func (n node) mapAt(key string) node {
	if !n.has(key) {
		n.set(key, yamlf("{}"))
	}
	return n.get(key)
}

// list returns what is under a key that takes one item or several.
func (n node) list(key string) (items []node) {
	if value := n.get(key); n.has(key) && value.Kind != yaml.SequenceNode {
		return []node{value}
	}
	for _, item := range n.get(key).Content {
		items = append(items, node{item})
	}
	return items
}

func (n node) setList(key string, items []node) {
	list := yamlf("[]")
	for _, item := range items {
		list.Content = append(list.Content, item.Node)
	}
	if list.Style = 0; len(items) == 0 {
		n.remove(key)
	} else {
		n.set(key, list)
	}
}

func (n node) push(key string, items ...node) { n.setList(key, append(n.list(key), items...)) }

// drop takes the items that pass a test out of a list.
func (n node) drop(key string, test func(node) bool) {
	if slices.ContainsFunc(n.list(key), test) {
		n.setList(key, slices.DeleteFunc(n.list(key), test))
	}
}

// walk visits n and all that is in it.
func (n node) walk(visit func(node)) {
	visit(n)
	for _, child := range n.Content {
		node{child}.walk(visit)
	}
}

func (n node) setText(text string) { *n.Node = *yamlf("%q", text).Node }

func is(text string) func(node) bool {
	return func(n node) bool { return n.Kind == yaml.ScalarNode && n.Value == text }
}
