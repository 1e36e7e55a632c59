package pages

import "time"

// A Job is the work of an entry's visit to a state.
type Job struct {
	// Status is waiting, running, done, stopped, missing or unknown.
	Status, State         string
	ID                    int64
	Attempts, MaxAttempts int
	LastError             string
	FailedAt, NextTry     time.Time
	// Retry is where to send the form for that, or empty.
	Retry string
}

// A Family is an entry's children in one store.
type Family struct {
	// Machine names the store, and URL lists them. Both are empty if the console does not show it.
	Machine, URL string
	// States has the numbers of the parent's states that have such children.
	States      []int
	Counted     bool
	Total, Live int
	Counts      []StateCount
}
