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
	if at, value, ok := s.unquotedGo(line); ok {
		report.Errorf(at, source.NeedsQuotes, "invalid YAML: %s; Go types and expressions may need quotes: %s", message, Quote(value))
		return
	}
	at, advice := s.cause(line, message)
	report.Errorf(at, source.Syntax, "invalid YAML: %s; %s", message, advice)
}

// keyWithoutSpace matches "key:value" at the start of a line or of an item.
var keyWithoutSpace = regexp.MustCompile(`(?:^[ -]*|[{,] *)[\pL\d_]+:[^\s,}]`)

// cause returns the likeliest place of a syntax error on a line, and the mend.
func (s *search) cause(line int, message string) (at source.Pos, advice string) {
	runes := s.file.Line(line)
	text, indent := string(runes), max(slices.IndexFunc(runes, func(r rune) bool { return r != ' ' && r != '\t' }), 0)
	at = s.file.At(line, indent+1)
	for _, near := range []int{line, line - 1} {
		if i := slices.IndexFunc(s.file.Line(near), source.IsOddSpace); i >= 0 {
			return at, fmt.Sprintf("line %d has %U, which is not an ordinary space", near, s.file.Line(near)[i])
		}
	}
	switch {
	case slices.Contains(runes[:indent], '\t'):
		return at, "indent with spaces, not tabs"
	case strings.HasPrefix(text, "```"):
		return at, "remove the Markdown fence"
	case strings.Contains(message, "control characters"):
		return at, "remove them, or save the file as UTF-8"
	case strings.Contains(message, "incompatible YAML document"):
		return at, "the %YAML line must say 1.1 or 1.2, or be left out"
	case s.lacksDocumentStart(line):
		return at, `a %YAML line needs a line "---" after it`
	}
	if colon, ok := s.missingSpace(line); ok {
		return colon, `put a space after this ":"`
	}
	if c, ok := s.unquotedText(line); ok && c.flow {
		return c.at, "add a comma or, if this is one value, quote it: " + Quote(c.text)
	} else if ok {
		return c.at, "if this is one value, quote it: " + Quote(c.text)
	}
	return at, "check the indentation, and note that Go types and expressions may need quotes"
}

// lacksDocumentStart reports whether a %YAML line has had no "---" by line n.
func (s *search) lacksDocumentStart(n int) bool {
	for ; n >= 1; n-- {
		if line := string(s.file.Line(n)); strings.HasPrefix(line, "---") {
			return false
		} else if strings.HasPrefix(line, "%YAML") {
			return true
		}
	}
	return false
}

// missingSpace looks on line n and the one before for a colon that mends the
// error if a space is put after it.
func (s *search) missingSpace(n int) (at source.Pos, ok bool) {
	for _, near := range []int{n, n - 1} {
		line := string(s.file.Line(near))
		for _, match := range keyWithoutSpace.FindAllStringIndex(line, maxCandidates) {
			colon := match[0] + strings.IndexByte(line[match[0]:], ':')
			if failure, ok := s.try(n, near, line[:colon+1]+" "+line[colon+1:]); ok && failure == "" {
				return s.file.At(near, utf8.RuneCountInString(line[:colon])+1), true
			}
		}
	}
	return at, false
}

func firstInvalid(file *source.File) source.Pos {
	for n := 1; n <= file.Lines(); n++ {
		if i := slices.Index(file.Line(n), utf8.RuneError); i >= 0 {
			return file.At(n, i+1)
		}
	}
	return file.At(1, 1)
}

// A search looks for the cause of a syntax error by parsing changed copies of
// the file.
type search struct {
	file    *source.File
	failure string
	// budget is how many more bytes it may parse.
	budget int
}

// try parses the file up to and including line last, with line n replaced. It
// returns the error's text, and false if the budget is spent.
func (s *search) try(last, n int, replacement string) (failure string, ok bool) {
	if s.budget < 0 {
		return "", false
	}
	var text strings.Builder
	for i := 1; i <= last; i++ {
		if i == n {
			text.WriteString(replacement + "\n")
		} else {
			text.WriteString(string(s.file.Line(i)) + "\n")
		}
	}
	s.budget -= text.Len()
	if s.budget < 0 {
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
		failure, ok := s.try(named+i, 0, "")
		return !ok || failure == s.failure
	})
	if s.budget < 0 || line > s.file.Lines() {
		return named
	}
	return line
}

var valueStart = regexp.MustCompile(`(?:: +|^ *- +)`)

// maxCandidates is how many places on one line are tried.
const maxCandidates = 32

// A candidate is text on a line that may have been meant as one value.
type candidate struct {
	at   source.Pos
	text string
	// flow is whether it seems to stand inside braces or brackets.
	flow bool
}

func (s *search) candidates(n int) []candidate {
	line := string(s.file.Line(n))
	var all []candidate
	for _, match := range valueStart.FindAllStringIndex(line, maxCandidates) {
		before := line[:match[1]]
		c := candidate{at: s.file.At(n, utf8.RuneCountInString(before)+1), flow: strings.ContainsAny(before, "{[")}
		c.text, _ = goText(c.at, c.flow)
		all = append(all, c)
	}
	return all
}

// quotingMends reports whether the file parses as far as c's line with c quoted.
func (s *search) quotingMends(c candidate) bool {
	before, rest := s.file.Line(c.at.Line)[:c.at.Column-1], string(c.at.Rest())
	failure, ok := s.try(c.at.Line, c.at.Line, string(before)+Quote(c.text)+strings.TrimPrefix(rest, c.text))
	return ok && failure == ""
}

// unquotedGo looks on a line for Go source whose quoting mends the error.
func (s *search) unquotedGo(n int) (at source.Pos, value string, ok bool) {
	var partial candidate
	for _, c := range s.candidates(n) {
		if _, err := goexpr.Parse(c.text); err != nil {
			continue
		}
		if s.quotingMends(c) {
			return c.at, c.text, true
		}
		// The line may have two such values, and then neither mends it alone.
		if _, err := parse("{key: " + c.text + "}"); err != nil && partial.text == "" && c.flow {
			partial = c
		}
	}
	return partial.at, partial.text, partial.text != ""
}

// unquotedText looks on a line for the shortest text whose quoting mends the
// error, such as a sentence with a colon in it.
func (s *search) unquotedText(n int) (candidate, bool) {
	for _, c := range slices.Backward(s.candidates(n)) {
		// Quoting also mends a list or a map that is wrong inside.
		if c.text != "" && !strings.ContainsAny(c.text[:1], "{[") && s.quotingMends(c) {
			return c, true
		}
	}
	return candidate{}, false
}
