package yamltree

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

// The limits on a spec, which docs/limits.md states. Values and text are
// counted after aliases are expanded.
const (
	MaxBytes  = 8 << 20
	MaxValues = 1_000_000
	MaxText   = 32 << 20
	maxDepth  = 100
)

// Load returns the tree of a spec, or nil if it has reported why there is none.
func Load(name string, src []byte, report *source.Report) *Node {
	if len(src) > MaxBytes {
		report.Errorf(source.NewFile(name, "").At(1, 1), source.Limit, "the file is larger than %d MiB", MaxBytes>>20)
		return nil
	}
	// Nop leaves invalid UTF-8 for the parser to refuse. Neither decoder can fail.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(src))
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
