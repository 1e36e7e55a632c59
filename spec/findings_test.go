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

func faultySpecs(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/findings.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		if !bytes.Contains(file.Data, []byte("machine:")) || file.Name == "second_document.yaml" {
			archive.Files[i].Data = append([]byte(doorHead), file.Data...)
		}
	}
	return archive.Files
}

func TestFindings(t *testing.T) {
	var got bytes.Buffer
	for _, file := range faultySpecs(t) {
		_, findings := spec.Parse(file.Name, file.Data)
		if len(findings) == 0 {
			t.Errorf("%s has no findings", file.Name)
		}
		for _, finding := range findings {
			fmt.Fprintln(&got, finding)
		}
		fmt.Fprintln(&got)
	}
	golden.Check(t, "testdata/findings.golden", got.Bytes())
}
