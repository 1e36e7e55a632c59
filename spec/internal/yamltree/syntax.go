package yamltree

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fsmkit/fsmkit/internal/compiler/goexpr"
	"github.com/fsmkit/fsmkit/internal/compiler/source"
)

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// searchBudget is the most text that is parsed again to place a syntax error.
const searchBudget = 8 << 20

// explain reports a syntax error. The parser gives no column, and often names
// the line where the enclosing block began, so the place is found by parsing
// less and less of the file.
func explain(err error, text string, file *source.File, report *source.Report) {
	if !utf8.ValidString(text) {
		report.Errorf(firstInvalid(file), source.Syntax, "the file is not valid UTF-8; save it as UTF-8")
		return
	}
	parts := yamlError.FindStringSubmatch(err.Error())
	named, _ := strconv.Atoi(parts[1])
	message := parts[2]
	if strings.Contains(message, "exceeded max depth") {
		report.Errorf(file.At(named, 1), source.Limit, "the spec is nested more than %d levels deep", maxDepth)
		return
	}
	s := &search{file: file, failure: err.Error(), budget: searchBudget}
	line := s.failingLine(min(max(named, 1), file.Lines()))
	if at, value, ok := s.unquotedValue(line); ok {
		report.Errorf(at, source.NeedsQuotes, "invalid YAML: %s; Go types and expressions may need quotes: %s", message, Quote(value))
		return
	}
	indent := max(slices.IndexFunc(file.Line(line), func(r rune) bool { return r != ' ' && r != '\t' }), 0)
	report.Errorf(file.At(line, indent+1), source.Syntax, "invalid YAML: %s; %s", message, advice(file, line, indent, message))
}

// advice names the likeliest cause of a syntax error on a line.
func advice(file *source.File, line, indent int, message string) string {
	text := file.Line(line)
	for _, near := range []int{line, line - 1} {
		if i := slices.IndexFunc(file.Line(near), source.IsOddSpace); i >= 0 {
			return fmt.Sprintf("line %d has %U, which is not an ordinary space", near, file.Line(near)[i])
		}
	}
	switch {
	case slices.Contains(text[:indent], '\t'):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(string(text), "```"):
		return "remove the Markdown fence"
	case strings.Contains(message, "control characters"):
		return "remove them, or save the file as UTF-8"
	default:
		return "check the indentation, and note that Go types and expressions may need quotes"
	}
}

func firstInvalid(file *source.File) source.Pos {
	for n := 1; n <= file.Lines(); n++ {
		if i := slices.Index(file.Line(n), utf8.RuneError); i >= 0 {
			return file.At(n, i+1)
		}
	}
	return file.At(1, 1)
}

type search struct {
	file    *source.File
	failure string
	budget  int
}

// try parses the lines before line n followed by last. It returns the error's
// text, and false if the budget is spent.
func (s *search) try(n int, last string) (failure string, ok bool) {
	if s.budget < 0 {
		return "", false
	}
	var text strings.Builder
	for i := 1; i < n; i++ {
		text.WriteString(string(s.file.Line(i)) + "\n")
	}
	text.WriteString(last + "\n")
	if s.budget -= text.Len(); s.budget < 0 {
		return "", false
	}
	if _, err := parse(text.String()); err != nil {
		return err.Error(), true
	}
	return "", true
}

// failingLine returns the first line, from the one that the parser named, at
// which the file can be cut and still fail in the same way.
func (s *search) failingLine(named int) int {
	line := named + sort.Search(s.file.Lines()-named+1, func(i int) bool {
		failure, ok := s.try(named+i, string(s.file.Line(named+i)))
		return !ok || failure == s.failure
	})
	if s.budget < 0 || line > s.file.Lines() {
		return named
	}
	return line
}

var valueStart = regexp.MustCompile(`(?:: +|^ *- +)`)

// unquotedValue looks on a line for Go source whose quoting mends the error.
func (s *search) unquotedValue(n int) (at source.Pos, value string, ok bool) {
	line := string(s.file.Line(n))
	var partial source.Pos
	var partialValue string
	for _, match := range valueStart.FindAllStringIndex(line, 32) {
		before := line[:match[1]]
		at = s.file.At(n, utf8.RuneCountInString(before)+1)
		value, _ = goText(at, strings.ContainsAny(before, "{["))
		if _, err := goexpr.Parse(value); err != nil {
			continue
		}
		failure, ok := s.try(n, before+Quote(value)+strings.TrimPrefix(line[len(before):], value))
		if ok && failure == "" {
			return at, value, true
		}
		// The line may have two such values, and then neither mends it alone.
		if _, err := parse("{key: " + value + "}"); err != nil && partialValue == "" && strings.ContainsAny(before, "{[") {
			partial, partialValue = at, value
		}
	}
	return partial, partialValue, partialValue != ""
}
