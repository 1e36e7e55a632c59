package spec_test

import (
	"bytes"
	"fmt"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fsmkit/fsmkit/internal/testkit/golden"
	"github.com/fsmkit/fsmkit/spec"
)

const doorHead = "machine: door\ninitial: closed\nstates: [closed, open]\n"

const orderHead = `machine: order
data: {n: int, when: time.Time}
initial: open
states:
  open:
    parallel: true
    states:
      payment: {initial: unpaid, states: {unpaid: , paid: {final: true, data: {receipt: {type: string, optional: true}}}}}
      shipping: {initial: packing, states: [packing, shipped]}
      resume: {history: deep}
  on_hold:
  closed: {final: true}
`

// faultySpecs returns those in an archive, with a head for each that has none.
func faultySpecs(t testing.TB, name, head string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		if !bytes.Contains(file.Data, []byte("machine:")) || file.Name == "second_document.yaml" {
			archive.Files[i].Data = append([]byte(head), file.Data...)
		}
	}
	return archive.Files
}

func TestFindings(t *testing.T) { checkFindings(t, "findings", doorHead) }

func TestFindingsInCharts(t *testing.T) { checkFindings(t, "charts", orderHead) }

func checkFindings(t *testing.T, name, head string) {
	var got bytes.Buffer
	for _, file := range faultySpecs(t, name, head) {
		_, findings := spec.Parse(file.Name, file.Data)
		if len(findings) == 0 {
			t.Errorf("%s has no findings", file.Name)
		}
		for _, finding := range findings {
			fmt.Fprintln(&got, finding)
		}
		fmt.Fprintln(&got)
	}
	golden.Check(t, "testdata/"+name+".golden", got.Bytes())
}
