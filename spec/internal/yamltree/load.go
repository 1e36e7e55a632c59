package yamltree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf16"

	"gopkg.in/yaml.v3"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// The limits on a spec, which docs/limits.md states. Values and text are
// counted after aliases are expanded.
const (
	MaxBytes  = 8 << 20
	maxValues = 1_000_000
	maxText   = 32 << 20
	maxDepth  = 100
)

// Load returns the tree of a spec, or nil if it has reported why there is none.
func Load(name string, src []byte, report *source.Report) *Node {
	if len(src) > MaxBytes {
		report.Errorf(source.NewFile(name, "").At(1, 1), source.Limit, "the file is larger than %d MiB", MaxBytes>>20)
		return nil
	}
	text := decode(src)
	file := source.NewFile(name, text)
	documents, err := parse(text)
	switch {
	case err != nil:
		explain(err, text, file, report)
	case len(documents) == 0:
		report.Errorf(file.At(1, 1), source.MissingKey, "the spec is empty; it needs machine, initial, states and transitions")
	case len(documents) > 1:
		report.Errorf(file.At(documents[1].Line, documents[1].Column), source.Syntax, "a second YAML document starts here; a file holds one machine")
	default:
		return build(documents[0], file, report)
	}
	return nil
}

// decode returns the text that the YAML parser would see. It reads UTF-16 too,
// but keeps the result to itself, and findings need the source lines.
func decode(src []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(src, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(src, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(src), "\ufeff")
	}
	units := make([]uint16, len(src)/2)
	_, _ = binary.Decode(src, order, units) // src is long enough by construction
	return string(utf16.Decode(units[1:]))
}

// parse returns the documents that are not empty, up to the second.
func parse(text string) ([]*yaml.Node, error) {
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
