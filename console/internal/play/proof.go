package play

import (
	"encoding/json"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/gen"
)

// A proofFile is the output of "fsmgen prove --json", as it was last read.
type proofFile struct {
	path, stamp string
	proofs      []gen.Proof
	err         error
}

// readProof accepts a byte-order mark and UTF-16, since that is how PowerShell saves a command's output.
func readProof(path string) proofFile {
	file := proofFile{path: path, stamp: stamp(path)}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err == nil {
		err = json.Unmarshal(text, &file.proofs)
	}
	if err != nil {
		file.err = fmt.Errorf("%s is not the output of fsmgen prove --json: %w", path, err)
	}
	return file
}

// counterexamples returns the results of a machine that have one.
func (f proofFile) counterexamples(machine string) []gen.ProofResult {
	var results []gen.ProofResult
	for _, proof := range f.proofs {
		for _, result := range proof.Results {
			if proof.Machine == machine && result.Counterexample != nil {
				results = append(results, result)
			}
		}
	}
	return results
}

// scriptOf returns the script that plays a result's counterexample.
func scriptOf(result gen.ProofResult) inspect.Script {
	script := inspect.Script{Start: startTime(), Title: titleOf(result), JSON: result.Counterexample.Data}
	for _, event := range result.Counterexample.Events {
		script.Steps = append(script.Steps, inspect.Step{Event: event.Event, JSON: event.Args})
	}
	return script
}

func titleOf(result gen.ProofResult) string {
	return fmt.Sprintln(result.Check, result.Subject, result.Line, result.Column)
}
