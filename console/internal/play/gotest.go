package play

import (
	"crypto/sha256"
	_ "embed" // for the template
	"fmt"
	"go/format"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
)

//go:embed gotest.txt
var testText string

var testFile = template.Must(template.New("").Funcs(template.FuncMap{
	"literal": literal,
	"instant": func(at time.Time) string { return strconv.Quote(at.UTC().Format(time.RFC3339Nano)) },
}).Parse(testText))

// goTest returns a test file, and a name for it. The test calls the constructor, makes the
// moves of an outcome, and checks the whole machine and its deadlines after each.
func goTest(n names, began time.Time, outcome inspect.Outcome) (text, file string) {
	var out strings.Builder
	// The template has no function that can fail.
	_ = testFile.Execute(&out, map[string]any{
		"Package": n.Package, "Type": n.Type, "Began": began, "Start": outcome.Start, "Moves": outcome.Moves,
	})
	source, err := format.Source([]byte(out.String()))
	if err != nil {
		return err.Error(), ""
	}
	// So two tests have one name only if they are the same.
	hash := fmt.Sprintf("%.3x", sha256.Sum256(source))
	return strings.Replace(string(source), "Scenario(t ", "Scenario_"+hash+"(t ", 1), fmt.Sprintf("%s_scenario_%s_test.go", strings.ToLower(n.Type), hash)
}

// literal returns text as a Go string, a raw one if it can be.
func literal(text string) string {
	if strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
