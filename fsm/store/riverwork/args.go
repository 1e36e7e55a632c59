package riverwork

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// The JSON of the types in this file is stored in River's table, so it only gains keys.
// Machines and arguments are kept as JSON inside a string, because jsonb would rewrite
// their numbers and refuse a NUL.

// The kinds of job.
const (
	workKind   = "fsmkit.work"
	noticeKind = "fsmkit.notice"
	// These tell a parent that a child has ended, and children that their parent's visit has.
	parentKind   = "fsmkit.parent"
	childrenKind = "fsmkit.children"
	// This deletes the jobs that were still to end when their entry was purged.
	eraseKind = "fsmkit.erase"
)

// jobArgs is the arguments of a job of any kind.
type jobArgs struct {
	Table     string `json:"table"`
	Namespace string `json:"namespace,omitzero"`
	ID        string `json:"id"`
	// Name is that of the notice, of the child, or of the state as it was then.
	Name           string            `json:"name"`
	IdempotencyKey string            `json:"idempotency_key"`
	Attempts       int               `json:"attempts,omitzero"`
	Timeout        time.Duration     `json:"timeout,omitzero"`
	Trace          map[string]string `json:"trace,omitzero"`

	// Seq tells the entry from a later one under its key, and Version is where the visit began.
	Seq     int64  `json:"seq,omitzero"`
	Version uint64 `json:"version,omitzero"`

	// These are the move that a notice is of.
	storedEvent
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`

	// These are the parent of a child that has ended, which is After.
	ParentID string          `json:"parent_id,omitzero"`
	Parent   *backend.Parent `json:"parent,omitzero"`
}

func (a *jobArgs) key() core.Key { return core.Key{Namespace: a.Namespace, ID: a.ID} }

func (a *jobArgs) target() core.Target { return core.Target{Key: a.key(), Seq: a.Seq} }

// River tells kinds apart by their Go types.
type (
	workArgs     struct{ jobArgs }
	noticeArgs   struct{ jobArgs }
	parentArgs   struct{ jobArgs }
	childrenArgs struct{ jobArgs }
	eraseArgs    struct{ jobArgs }
)

func (workArgs) Kind() string     { return workKind }
func (noticeArgs) Kind() string   { return noticeKind }
func (parentArgs) Kind() string   { return parentKind }
func (childrenArgs) Kind() string { return childrenKind }
func (eraseArgs) Kind() string    { return eraseKind }

// anyArgs is one of those types.
type anyArgs interface {
	river.JobArgs
	plain() *jobArgs
}

func (a jobArgs) plain() *jobArgs { return &a }

func riverArgs(kind string, args jobArgs) river.JobArgs {
	switch kind {
	case workKind:
		return workArgs{args}
	case noticeKind:
		return noticeArgs{args}
	case parentKind:
		return parentArgs{args}
	case childrenKind:
		return childrenArgs{args}
	default:
		return eraseArgs{args}
	}
}

func argsOf(row *rivertype.JobRow) (*jobArgs, error) {
	args := new(jobArgs)
	return args, json.Unmarshal(row.EncodedArgs, args)
}

// A newJob is one that a transaction is going to add.
type newJob struct {
	follower    *follower
	kind, queue string
	args        jobArgs
	encoded     []byte
	// entry, if set, is as the transaction leaves it.
	entry *backend.Entry
	// id is set once it has been added, if a runner needs it.
	id int64
}

func (f *follower) newJob(ctx context.Context, kind string, key core.Key, name string, options *Options) *newJob {
	job := &newJob{follower: f, kind: kind, queue: options.Queue, args: jobArgs{
		Table: f.tables.Table, Namespace: key.Namespace, ID: key.ID, Name: name, Attempts: options.Attempts, Timeout: options.Timeout,
		// It is random, because a provider may remember keys from before the database was made anew.
		IdempotencyKey: rand.Text(),
	}}
	if tracer := f.store.Tracer.Load(); tracer != nil {
		job.args.Trace = tracer.Save(ctx)
	}
	return job
}

func (j *newJob) maxAttempts() int { return cmp.Or(j.args.Attempts, river.MaxAttemptsDefault) }

func (j *newJob) encodedArgs() []byte {
	if j.encoded == nil {
		j.encoded, _ = json.Marshal(&j.args) // it holds only strings and numbers
	}
	return j.encoded
}

// metadata is what the attempts at a job leave for the next.
type metadata struct {
	// Result is an event that could not be fired yet. Failure is the text of the last attempt's error,
	// while the failure event is still to be fired.
	Result  storedEvent `json:"fsmkit_result,omitzero"`
	Failure string      `json:"fsmkit_failure,omitzero"`
	// Fired is a hash of the event that the job was completed with.
	Fired string `json:"fsmkit_fired,omitzero"`
	// Ended is the attempt that ended the job without completing it. Any later one is an operator's retry.
	Ended int `json:"fsmkit_ended,omitzero"`
	// Snoozes is River's.
	Snoozes int `json:"snoozes,omitzero"`
}

// The keys of the metadata.
const (
	resultKey  = "fsmkit_result"
	failureKey = "fsmkit_failure"
	endedKey   = "fsmkit_ended"
)

func metadataOf(row *rivertype.JobRow) (m metadata, err error) {
	err = json.Unmarshal(row.Metadata, &m)
	return m, err
}

// A storedEvent is zero for a nil event.
type storedEvent struct {
	Event string `json:"event,omitzero"`
	Args  string `json:"args,omitzero"`
}

func (f *follower) saveEvent(e fsmimpl.AnyEvent) (_ storedEvent, err error) {
	if e == nil {
		return storedEvent{}, nil
	}
	defer fsmimpl.Rescue(&err)
	name, args, err := f.def.MarshalEvent(e)
	return storedEvent{Event: name, Args: string(args)}, err
}

func (f *follower) loadEvent(stored storedEvent) (fsmimpl.AnyEvent, error) {
	if stored.Event == "" {
		return nil, nil
	}
	return f.def.DecodeEvent(stored.Event, stored.Args)
}

// saveMachine returns nothing for nil.
func (f *follower) saveMachine(m fsmimpl.AnyMachine) (string, error) {
	if m == nil {
		return "", nil
	}
	return f.def.Encode(m)
}

func (f *follower) loadMachine(encoded string) (fsmimpl.AnyMachine, error) {
	if encoded == "" {
		return nil, nil
	}
	return f.def.Decode(encoded)
}
