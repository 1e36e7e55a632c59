package storeimpl

import (
	"context"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// Jobs shows what package riverwork does for a store, to a package that does not import River.
// One store's Jobs are always equal.
type Jobs interface {
	// HasWork reports whether this process has declared work for a state.
	HasWork(state uint16) bool
	// ChildrenIn returns the Jobs of the store that has a state's children, and ParentOf those of the
	// store that has an entry's parent. Each returns nil if this process has declared none.
	ChildrenIn(state uint16) Jobs
	ParentOf(ctx context.Context, key store.Key) (Jobs, error)
	// Job returns the job of an entry's visit to a state that has work. It returns [store.ErrNotFound]
	// if the entry is not in such a state.
	Job(ctx context.Context, key store.Key, state uint16) (Job, error)
	// RetryNow has that job tried at once, and adds it again if it is missing. It returns an error that matches
	// fsm.ErrInvalid unless [JobStatus.CanRetry].
	RetryNow(ctx context.Context, key store.Key, state uint16) error
}

// A Job is the work of one visit. One that is done or missing has only its status.
type Job struct {
	Status JobStatus
	// ID is River's.
	ID int64
	// Attempts counts those that have begun, of as many as MaxAttempts.
	Attempts, MaxAttempts int
	// LastError is that of the latest attempt that failed, which began at LastErrorAt.
	LastError   string
	LastErrorAt time.Time
	// NextTry is set for a job that is waiting. It may be in the past.
	NextTry time.Time
}

const (
	// JobActor is the actor of every event that a job fires.
	JobActor = "riverwork"
	// GaveUp comes before the last error in the reason of the record of a job that has given up.
	GaveUp = ", gave up: "
)

// A JobStatus says where a job is.
type JobStatus string

// The statuses of a job.
const (
	JobWaiting JobStatus = "waiting"
	JobRunning JobStatus = "running"
	JobDone    JobStatus = "done"
	// JobStopped means that someone has cancelled it, or that it has given up with no event that the machine took.
	JobStopped JobStatus = "stopped"
	// JobMissing means that it has not been added yet, or that River no longer has it. A visit from before
	// the tables were migrated may have had its work done.
	JobMissing JobStatus = "missing"
)

// CanRetry reports whether a job with this status can be retried.
func (s JobStatus) CanRetry() bool { return s != JobRunning && s != JobDone }

// JobsOf returns the jobs of a SQL store, or of otelstore's wrapper of one. It returns nil for any other store,
// and until they have been attached.
func JobsOf(s any) Jobs {
	c := core.Of(s)
	if c == nil {
		return nil
	}
	jobs, _ := c.Follower().(Jobs)
	return jobs
}
