package yamltree

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// Quote returns text as a YAML scalar that keeps every character.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge"}

// changedByYAML reports, as an error, a value that YAML accepts but reads as
// other Go than was written.
func (b *builder) changedByYAML(n *Node) bool {
	start := afterAnchor(n)
	oddTag := n.raw.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, n.raw.Tag)
	if oddTag || n.raw.Kind == yaml.ScalarNode && n.raw.Value != "" && hasEmptyTag(n) {
		whole, _ := goText(start, n.flow)
		b.report.Errorf(start, source.NeedsQuotes, "YAML reads a leading ! as a tag and drops it; quote the value: %s", Quote(whole))
		return true
	}
	if n.raw.Kind != yaml.ScalarNode || n.raw.Style != 0 || !strings.ContainsAny(n.raw.Value, "(\"'`") {
		return false
	}
	whole, balanced := goText(start, n.flow)
	lost, cut := strings.CutPrefix(whole, n.raw.Value)
	lost = strings.TrimSpace(lost)
	if !balanced || !cut || lost == "" || lost[0] != ',' && lost[0] != '#' {
		return false
	}
	b.report.Errorf(start, source.NeedsQuotes, "YAML ends this value at the %q; quote it: %s", lost[:1], Quote(whole))
	return true
}

// hasEmptyTag reports whether n starts with a lone "!". The parser leaves no
// trace of one, so this looks at the source.
func hasEmptyTag(n *Node) bool {
	rest := afterAnchor(n).Rest()
	return n.raw.Style&yaml.TaggedStyle == 0 && len(rest) > 0 && rest[0] == '!'
}

// afterAnchor returns where n starts, not counting "&name" and the spaces,
// comments and line breaks that may follow that.
func afterAnchor(n *Node) source.Pos {
	at := n.Pos
	if rest := at.Rest(); n.raw.Anchor == "" || len(rest) == 0 || rest[0] != '&' {
		return at
	}
	at.Column += len(n.raw.Anchor) + 1
	if n.raw.Kind == yaml.ScalarNode && n.raw.Value == "" && n.raw.Style == 0 {
		return at // what follows belongs to the next node
	}
	for ; at.Line <= at.File.Lines(); at.Line, at.Column = at.Line+1, 1 {
		rest := at.Rest()
		if i := slices.IndexFunc(rest, func(r rune) bool { return r != ' ' && r != '\t' }); i >= 0 && rest[i] != '#' {
			at.Column += i
			return at
		}
	}
	return n.Pos
}

// warnOfKeptColon warns of the "c:" in {a: , c:, b: }. YAML 1.2, and so an editor,
// reads the key c there, but the parser keeps the colon. It is no error because
// a spec may have come to rely on that name.
func (b *builder) warnOfKeptColon(key *Node) {
	name, hasColon := strings.CutSuffix(key.Text, ":")
	if !hasColon || !key.flow || key.raw.Style != 0 {
		return
	}
	rest := key.TextPos.Rest()
	if end := utf8.RuneCountInString(key.Text); end < len(rest) && (rest[end] == ',' || rest[end] == '}') {
		b.report.Warnf(key.Pos, source.MissingSpace, `YAML reads the colon as part of the name %q; put a space after it to mean %q, or else quote the name`, key.Text, name)
	}
}

// lookahead bounds the search for the end of a value on a very long line.
const lookahead = 500

// goText returns the value that the author meant to start at a place: the rest
// of the line, up to a comment or the end of a flow item that stands outside
// Go's brackets and strings. It also says whether those were all closed.
func goText(at source.Pos, flow bool) (text string, balanced bool) {
	line := at.Rest()
	line = line[:min(len(line), lookahead)]
	var quote rune
	depth, end := 0, 0
scan:
	for ; end < len(line); end++ {
		switch r := line[end]; {
		case quote != 0 && r == '\\' && quote != '`':
			end++
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '`' || r == '\'' && isRuneLiteral(line[end:]):
			quote = r
		case strings.ContainsRune("([{", r):
			depth++
		case depth > 0 && strings.ContainsRune(")]}", r):
			depth--
		case depth == 0 && flow && strings.ContainsRune(",]}", r),
			depth == 0 && r == '#' && end > 0 && unicode.IsSpace(line[end-1]):
			break scan
		}
	}
	return strings.TrimSpace(string(line[:min(end, len(line))])), depth == 0 && quote == 0
}

// isRuneLiteral tells 'x' and '\n' from an apostrophe.
func isRuneLiteral(text []rune) bool {
	return len(text) > 2 && (text[1] == '\\' || text[2] == '\'')
}

var numberSign = regexp.MustCompile(`^ +#\d`)

// CutAtNumber reports whether prose such as "see ticket #12" has lost its end to
// a comment, and returns all of it. The node may be nil.
func (n *Node) CutAtNumber() (whole string, cut bool) {
	if n == nil || n.Kind != Scalar || n.Quoted {
		return "", false
	}
	line := n.TextPos.Rest()
	whole = strings.TrimSpace(string(line[:min(len(line), lookahead)]))
	rest, ok := strings.CutPrefix(whole, n.Text)
	return whole, ok && numberSign.MatchString(rest)
}
