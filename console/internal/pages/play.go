package pages

import "time"

// Play is what the simulator adds to an entry's page.
type Play struct {
	File string
	// Seen is as in the entry.
	Seen string
	// Building means that the files have changed and are being compiled.
	Building bool
	Findings []Finding
	// Failure is what the go command or the program printed, if either failed.
	Failure string
	// Stale means that the machine on the page is not that of the files, so it cannot be moved.
	Stale bool

	// Started means that there is a machine. If not, Refusal is about Start's data.
	Started bool
	Start   Form
	Refusal string
	// Steps is the number that apply, and Waiting names those after them, which do not.
	Steps   int
	Waiting []string
	Why     string
	Elapsed time.Duration
	Test    string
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
