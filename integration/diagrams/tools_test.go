package diagrams_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/integration/internal/tools"
)

// A rendering is the text that a picture shows, or why there is no picture.
type rendering struct{ Shown, Error string }

// graphviz counts a warning as an error.
func graphviz(t *testing.T, sources []string) []rendering {
	t.Helper()
	tools.Need(t, "dot", "install Graphviz")
	results := make([]rendering, len(sources))
	for i, source := range sources {
		var svg []byte
		if svg, results[i].Error = runDot(t, source); results[i].Error == "" {
			results[i].Shown = svgText(t, svg)
		}
	}
	return results
}

func runDot(t *testing.T, source string) (svg []byte, warnings string) {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), &stderr
	svg, err := cmd.Output()
	if err != nil {
		stderr.WriteString(err.Error())
	}
	return svg, stderr.String()
}

func svgText(t *testing.T, svg []byte) string {
	t.Helper()
	var shown strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return shown.String()
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			var text string
			err = decoder.DecodeElement(&text, &start)
			shown.WriteString(text + "\n")
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, svg)
		}
	}
}

// node returns a renderer that runs render.js.
func node(renderer string) func(*testing.T, []string) []rendering {
	return func(t *testing.T, sources []string) (results []rendering) {
		t.Helper()
		tools.NeedNode(t)
		input, err := json.Marshal(sources)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "node", "render.js", renderer)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
		output, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(output, &results); err != nil || len(results) != len(sources) {
			t.Fatalf("%v in %s", err, output)
		}
		return results
	}
}
