package pages

import (
	"slices"
	"time"
)

// Play is what the simulator adds to an entry's page.
type Play struct {
	File string
	// Doc is the spec's text about the machine.
	Doc string
	// Seen is as in the entry.
	Seen string
	// Building means that the files have changed and are being compiled.
	Building bool
	Findings []Finding
	// Failure is what the go command or the program printed, if either failed.
	Failure string
	// Proof is nil unless the simulator was given one.
	Proof *Proof
	// Stale means that the machine on the page is not that of the files, so it cannot be moved.
	Stale bool

	// Started means that there is a machine. If not, Refusal is about Start's data.
	Started bool
	Start   Form
	Refusal string
	// Steps is the number that apply, and Waiting names those after them, which do not.
	Steps   int
	Waiting []string
	// WaitingArgs has the arguments of the first of those, if it is from a counterexample.
	WaitingArgs string
	Why         string
	Elapsed     time.Duration
	// Test is a Go file, and TestFile a name for it.
	Test, TestFile string
}

// HasData reports whether any starting data has been typed.
func (p Play) HasData() bool {
	return slices.ContainsFunc(p.Start.Fields(), func(f Field) bool { return f.Text != "" })
}

// A Proof is a file that fsmgen prove wrote.
type Proof struct {
	File string
	// Failure says why it could not be read.
	Failure         string
	Counterexamples []Counterexample
}

// A Counterexample is a way to break one check.
type Counterexample struct {
	Check, Message, Place string
	Events                int
	// Open means that it is the one being played.
	Open bool
}

// A Finding is an error or a warning, with the lines around its place.
type Finding struct {
	File          string
	Line, Column  int
	Warning       bool
	Rule, Message string
	Source        []SourceLine
}

// A SourceLine is split at the column of a finding, if it has one.
type SourceLine struct {
	Number            int
	Before, At, After string
	Marked            bool
}
