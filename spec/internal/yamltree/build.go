package yamltree

import (
	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// A builder converts yaml.v3's nodes. It builds an anchored node once, and
// charges its whole size at every alias, so that a file which would expand
// beyond the limits is refused without being expanded.
type builder struct {
	file     *source.File
	report   *source.Report
	anchored map[*yaml.Node]*built // nil while it is being built
	total    size
	stopped  bool
}

type built struct {
	node *Node
	size size
}

type size struct{ values, text, depth int }

func build(root *yaml.Node, file *source.File, report *source.Report) *Node {
	b := &builder{file: file, report: report, anchored: map[*yaml.Node]*built{}}
	node := b.node(root, false, 1)
	if b.stopped {
		return nil
	}
	return node
}

func (b *builder) node(raw *yaml.Node, flow bool, depth int) *Node {
	n := &Node{Kind: Bad, Pos: b.file.At(raw.Line, raw.Column), raw: raw, flow: flow}
	if raw.Kind == yaml.AliasNode {
		return b.alias(n, depth)
	}
	before := b.total
	b.total.depth = 0
	if raw.Anchor != "" {
		b.anchored[raw] = nil
	}
	if b.charge(n.Pos, size{1, len(raw.Value), depth}) && !b.changedByYAML(n) {
		b.fill(n, depth)
	}
	if raw.Anchor != "" {
		b.anchored[raw] = &built{n, size{b.total.values - before.values, b.total.text - before.text, b.total.depth - depth}}
	}
	b.total.depth = max(b.total.depth, before.depth)
	return n
}

func (b *builder) fill(n *Node, depth int) {
	switch n.raw.Kind {
	case yaml.SequenceNode:
		n.Kind, n.Items = List, b.children(n, 1, depth)
	case yaml.MappingNode:
		n.Kind, n.Entries = Map, b.entries(b.children(n, 2, depth))
	default:
		n.Kind, n.Text, n.TextPos = Scalar, n.raw.Value, afterAnchor(n)
		n.Quoted = n.raw.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
		if n.Quoted {
			n.TextPos.Column++
		} else if n.raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			n.TextPos = b.file.At(n.TextPos.Line+1, 1)
		}
	}
}

func (b *builder) alias(n *Node, depth int) *Node {
	target, seen := b.anchored[n.raw.Alias]
	switch {
	case !seen:
		// The anchor is inside a value whose error has been reported.
	case target == nil:
		b.report.Errorf(n.Pos, source.Limit, "the alias *%s is inside its own anchor, so it never ends", n.raw.Value)
		b.stopped = true
	case b.charge(n.Pos, size{target.size.values, target.size.text, depth + target.size.depth}):
		return target.node
	}
	return n
}

// charge adds s to the size so far, and reports whether that is within the limits.
func (b *builder) charge(at source.Pos, s size) bool {
	if b.stopped {
		return false
	}
	b.total = size{b.total.values + s.values, b.total.text + s.text, max(b.total.depth, s.depth)}
	switch {
	case b.total.values > MaxValues:
		b.report.Errorf(at, source.Limit, "the spec has more than %d values, with its aliases expanded", MaxValues)
	case b.total.text > MaxText:
		b.report.Errorf(at, source.Limit, "the spec has more than %d MiB of text, with its aliases expanded", MaxText>>20)
	case b.total.depth > maxDepth:
		b.report.Errorf(at, source.Limit, "the spec is nested more than %d levels deep", maxDepth)
	default:
		return true
	}
	b.stopped = true
	return false
}

// children builds the content of a list or a map, which comes in groups of
// stride nodes. If YAML split a value at a comma, it leaves out the later pieces.
func (b *builder) children(parent *Node, stride, depth int) []*Node {
	flow := parent.raw.Style&yaml.FlowStyle != 0
	var nodes []*Node
	var skipUntil source.Pos
	for content := parent.raw.Content; len(content) >= stride && !b.stopped; content = content[stride:] {
		if b.file.At(content[0].Line, content[0].Column).Before(skipUntil) {
			continue
		}
		for _, raw := range content[:stride] {
			nodes = append(nodes, b.node(raw, flow, depth+1))
		}
		if last := nodes[len(nodes)-1]; last.Kind == Bad && flow {
			skipUntil = afterAnchor(last)
			whole, _ := goText(skipUntil, flow)
			skipUntil.Column += len([]rune(whole))
		}
	}
	return nodes
}

// entries pairs keys with values, and then adds what "<<" merges in.
func (b *builder) entries(nodes []*Node) []Entry {
	var entries []Entry
	var merged []*Node
	first := map[string]*Node{}
	for ; len(nodes) > 0; nodes = nodes[2:] {
		key, value := nodes[0], nodes[1]
		switch earlier := first[key.Text]; {
		case key.Kind == Bad:
		case key.Kind != Scalar:
			b.report.Errorf(key.Pos, source.BadValue, "a key must be a name, not a list or a map")
		case key.raw.Tag == "!!merge" && value.Kind == List:
			merged = append(merged, value.Items...)
		case key.raw.Tag == "!!merge":
			merged = append(merged, value)
		case earlier != nil:
			b.report.Errorf(key.Pos, source.DuplicateKey, "duplicate key %q; the first is at %s", key.Text, earlier.Pos)
		default:
			b.warnOfKeptColon(key)
			first[key.Text] = key
			entries = append(entries, Entry{key, value})
		}
	}
	for _, from := range merged {
		if from.Kind != Map && from.Kind != Bad {
			b.report.Errorf(from.Pos, source.BadValue, "<< merges a map or a list of maps")
		}
		for _, entry := range from.Entries {
			if first[entry.Key.Text] == nil {
				first[entry.Key.Text] = entry.Key
				entries = append(entries, entry)
			}
		}
	}
	return entries
}
