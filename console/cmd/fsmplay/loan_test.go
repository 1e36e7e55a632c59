package main

import (
	"go/format"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/gen"
	"github.com/fsmkit/fsmkit/internal/testkit/long"
	"github.com/fsmkit/fsmkit/internal/testkit/scratch"
	"github.com/fsmkit/fsmkit/spec"
)

const loanSpec = `machine: loan
doc: A book that is lent.
imports: [time]
types:
  Desk: [front, back]
  Terms: {length: {type: time.Duration, doc: How long it is lent for.}, desk: Desk}
  Slot: {from: time.Time, span: time.Duration, desk: Desk}
data:
  reader: string
  renewals: int
  terms: Terms
  slots: '[]Slot'
initial: shelved
states:
  shelved: {doc: It is in the library.}
  lent: {timeout: [{after: data.terms.Length, event: warn}, {after: 30d, event: lose}]}
  lost: {final: true}
events:
  lend: {doc: The desk hands it over., args: {terms: Terms, note: string}}
  book: {args: {slots: '[]Slot'}}
  renew:
  collect:
  dust:
  warn:
  lose:
transitions:
  - {from: shelved, event: lend, to: lent, set: {terms: event.terms, reader: data.reader + event.note}}
  - {from: shelved, event: book, set: {slots: event.slots}}
  - {from: shelved, event: collect, to: lent, guard: 'data.slots[0].Span > 0'}
  - {from: shelved, event: dust, ignore: true}
  - {from: lent, event: lend, ignore: true}
  - {from: lent, event: renew, set: {renewals: data.renewals + 1}}
  - {from: lent, event: warn, set: {}}
  - {from: lent, event: lose, to: lost}
`

// edited returns the spec with some pairs of texts replaced.
func edited(t *testing.T, pairs ...string) []byte {
	text := loanSpec
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatal("the spec lacks", pairs[i])
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return []byte(text)
}

func startLoan(t *testing.T) (s session, file string) {
	long.Only(t)
	t.Parallel()
	file = filepath.Join(scratch.Module(t), "loan", "loan.yaml")
	scratch.Write(t, file, []byte(loanSpec))
	scratch.Write(t, filepath.Join(filepath.Dir(file), "doc.go"), []byte("package loan\n"))
	return start(t, file), file
}

func (s session) refused(form url.Values, want string) {
	s.t.Helper()
	if page := s.fire(form); !strings.Contains(page, want) {
		s.t.Fatalf("the page lacks %q:\n%s", want, page)
	}
}

func lend() url.Values {
	return url.Values{"event": {"lend"}, ".terms.length": {"1d12h"}, ".terms.desk": {"back"}, ".note": {"`!`"}}
}

func TestAnAuthorsSession(t *testing.T) {
	s, file := startLoan(t)
	for _, text := range []string{"A book that is lent.", "It is in the library.", "The desk hands it over.", "How long it is lent for.", `value="back"`, "Desk: front, back"} {
		s.see(text)
	}
	s.see(`id="event-collect".*?loan.yaml:29: panic: runtime error: index out of range`)

	s.fire(url.Values{"event": {"dust"}})
	s.see(`<b>dust</b> <span class="tag">ignored`)

	s.refused(url.Values{"event": {"book"}, ".slots": {`[{"span": 90}]`}}, "slots.0.span must be a duration")
	s.refused(url.Values{"event": {"book"}, ".slots": {`[{"from": "soon"}]`}}, "slots.0.from must be a date")
	s.refused(url.Values{"event": {"book"}, ".slots": {"[\n{from}]"}}, "line 2, column 2")
	s.refused(url.Values{"event": {"lend"}, ".terms.length": {"90"}}, "terms.length must be a duration")
	s.fire(url.Values{"event": {"book"}, ".slots": {`[{"from": "2030-01-31 09:00", "span": "1d", "desk": "front"}]`}})
	s.see(`id="data".*"2030-01-31T09:00:00Z",\s+"span": "24h0m0s"`)

	s.send("start", url.Values{".reader": {"ann"}})
	form := lend()
	s.fire(form)
	if page := s.read(http.PostForm(s.address+"fire", form)); strings.Contains(page, "note bad") || strings.Count(page, "<b>lend</b></span>\n") != 1 {
		t.Fatalf("after a form was sent twice, the page is:\n%s", page)
	}
	s.fire(url.Values{"event": {"renew"}})
	s.fire(url.Values{"event": {"renew"}})

	scratch.Write(t, file, edited(t,
		"reader: string", "member: {type: string, was: reader}", "reader: data.reader + event.note", "member: data.member + event.remark",
		"note: string", "remark: {type: string, was: note}", "length: {", "term: {was: length, ", "terms.Length", "terms.Term",
		"front, back]", "front, {name: rear, was: back}]", "data.renewals + 1}}", "data.renewals + 1}, guard: data.renewals < 0}"))
	s.see("id=\"data\".*<dt>member</dt><dd><code>ann`!`.*\"term\": \"36h0m0s\", \"desk\": \"rear\"")
	s.see(`2 events wait`)
	s.send("back", url.Values{})
	s.see(`1 event waits`)
	s.send("skip", url.Values{})
	s.isIn("lent")
	if page := s.read(http.Get(s.address)); strings.Contains(page, "The replay stopped") {
		t.Error("an event still waits")
	}
}

func TestACopiedTestFailsOnceTheSpecIsBroken(t *testing.T) {
	s, file := startLoan(t)
	tests := map[string][]byte{}
	copyTest := func() {
		text := []byte(s.see(`id="test-text".*?>(.*?)</pre>`))
		if formatted, err := format.Source(text); err != nil || string(formatted) != string(text) {
			t.Fatalf("the test is not formatted: %v\n%s", err, text)
		}
		tests[s.see(`id="test-file">(.*?)<`)] = text
	}
	copyTest()
	s.send("start", url.Values{".reader": {"ann"}})
	s.fire(lend())
	s.fire(url.Values{"event": {"renew"}})
	s.send("timeout", url.Values{"state": {"lent"}, "event": {"warn"}})
	s.see(`1 d 12 h later`)
	copyTest()

	module, edits := filepath.Dir(filepath.Dir(file)), map[string][]string{
		"same":     nil,
		"set":      {"data.renewals + 1", "data.renewals + 2"},
		"ignore":   {"event: warn, set: {}", "event: warn, ignore: true"},
		"timeout":  {", {after: 30d, event: lose}", ""},
		"duration": {"30d", "31d"},
		"initial":  {"initial: shelved", "initial: lent", "event: lose, to: lost", "event: lose, to: shelved", "  lost: {final: true}\n", ""},
	}
	for name, pairs := range edits {
		dir := filepath.Join(module, "edited", name)
		scratch.Write(t, filepath.Join(dir, "doc.go"), []byte("package loan\n"))
		machine, findings := spec.Parse("loan.yaml", edited(t, pairs...))
		files, more, err := gen.Generate(gen.Options{Dir: dir}, machine)
		if err != nil || len(files) == 0 {
			t.Fatal(name, err, findings, more)
		}
		scratch.Write(t, files[0].Path, files[0].Content)
		for base, text := range tests {
			scratch.Write(t, filepath.Join(dir, base), text)
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "./edited/...")
	cmd.Dir = module
	out, _ := cmd.CombinedOutput() // all but one should fail
	for name := range edits {
		want := "FAIL\tscratch/edited/" + name + "\t"
		if name == "same" {
			want = "ok  \tscratch/edited/same\t"
		}
		if !strings.Contains(string(out), want) || len(tests) != 2 {
			t.Fatalf("%d tests were copied, and their output lacks %q:\n%s", len(tests), want, out)
		}
	}
}
