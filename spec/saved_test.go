package spec_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/fsmkit/fsmkit/spec"
)

func utf16File(order binary.AppendByteOrder, text string) []byte {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}

// A finding has the same place and excerpt however the file was saved. The lost
// "!" is the one that can only be seen in the source text.
func TestFindingsDoNotDependOnHowTheFileWasSaved(t *testing.T) {
	const text = doorHead + "data: {é: bool}\ntransitions:\n" +
		"  - {doc: Prévu 🚪, from: closed, event: open, to: open, guard: ! data.é}\n" +
		"  - {from: open, event: close, to: closed}\n"
	const want = `door.yaml:6:64: YAML reads a leading ! as a tag and drops it; quote the value: '! data.é' [needs-quotes]
      - {doc: Prévu 🚪, from: closed, event: open, to: open, guard: ! data.é}
                                                                   ^`
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, src := range map[string][]byte{
		"clean":           []byte(text),
		"CRLF":            []byte(crlf),
		"CR":              []byte(strings.ReplaceAll(text, "\n", "\r")),
		"byte-order mark": []byte("\ufeff" + crlf),
		"UTF-16LE":        utf16File(binary.LittleEndian, crlf),
		"UTF-16BE":        utf16File(binary.BigEndian, text),
		"trailing ---":    []byte(text + "---\n"),
	} {
		if _, findings := spec.Parse("door.yaml", src); len(findings) != 1 || findings[0].String() != want {
			t.Errorf("%s: got %v, want\n%s", name, findings, want)
		}
	}
}

func TestAnotherEncodingIsNamed(t *testing.T) {
	_, findings := spec.Parse("door.yaml", []byte(doorHead+"doc: Pr\xe9vu\n"))
	if len(findings) != 1 || findings[0].Line != 4 || findings[0].Column != 8 || !strings.Contains(findings[0].Message, "UTF-8") {
		t.Errorf("got %v, want one finding about UTF-8 at 4:8", findings)
	}
}

func TestPastedTextIsNamed(t *testing.T) {
	for src, want := range map[string]string{
		"```yaml\n" + doorHead + "```\n":                           "remove the Markdown fence",
		strings.Replace(doorHead, ": ", ":\u00a0", 1):              "line 1 has U+00A0",
		"machine: m\nstates: [Pr\u00e9vu]\ninitial: Pre\u0301vu\n": `are "Pre\u0301vu" and "Pr\u00e9vu"`,
	} {
		if _, findings := spec.Parse("door.yaml", []byte(src)); len(findings) != 1 || !strings.Contains(findings[0].Message, want) {
			t.Errorf("got %v, want %q", findings, want)
		}
	}
}
