package yamltree

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// The parser follows YAML 1.1 in two places where editors follow 1.2: it refuses
// the line "%YAML 1.2", and inside braces or brackets it ends a value at a "?".
var (
	versionLine = regexp.MustCompile(`\A((?:\s|#[^\r\n]*[\r\n]|%TAG[^\r\n]*)*%YAML[ \t]+1\.)2\b`)
	// questionInText leaves out a "?" at the start of an item, which marks a key.
	questionInText = regexp.MustCompile(`[^\s{\[,:?-](?:[ \t]*\?)+`)
)

// hiddenQuestion takes the place of a "?" while the parser runs. Unicode keeps
// this character for a program's own use, and it is one column wide.
const hiddenQuestion = "\ufdd0"

// parse returns the documents that are not empty, up to the second. It rewrites
// the text for YAML 1.2 only if the parser has refused it, so what parses as it
// is keeps its meaning.
func parse(text string) ([]*yaml.Node, error) {
	documents, err := parseAsIs(text)
	if err == nil {
		return documents, nil
	}
	rewritten := questionInText.ReplaceAllStringFunc(versionLine.ReplaceAllString(text, "${1}1"), func(match string) string {
		return strings.ReplaceAll(match, "?", hiddenQuestion)
	})
	if rewritten == text {
		return nil, err
	}
	documents, err = parseAsIs(rewritten)
	restoreQuestions(documents)
	return documents, err
}

func restoreQuestions(nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Value = strings.ReplaceAll(n.Value, hiddenQuestion, "?")
		restoreQuestions(n.Content)
	}
}

func parseAsIs(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) < 2; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" {
			documents = append(documents, root)
		}
	}
	return documents, nil
}
