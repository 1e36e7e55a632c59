package riverwork

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/riverwork/internal/jobtable"
)

// Plan implements [core.Follower].
func (f *follower) Plan(ctx context.Context, entry *backend.Entry, change *backend.Change) error {
	if change != nil {
		jobs, err := f.planTelling(ctx, entry.Key, change)
		for _, n := range f.notices {
			more, failure := f.planNotice(ctx, n, entry.Key, change)
			jobs, err = append(jobs, more...), errors.Join(err, failure)
		}
		if err != nil {
			return fmt.Errorf("riverwork: adding the jobs of %v: %w", entry.Key, err)
		}
		if len(jobs) > 0 {
			change.Jobs = jobs
		}
		if change.Kind == backend.Removal {
			return nil
		}
	}
	f.planWork(ctx, entry, change)
	_, err := f.planChildren(ctx, entry, change)
	return err
}

// planWork is the one rule for work: every visit to a state that has work gets one job, as soon as a
// process that has the work changes the entry. It reports whether it has planned any.
func (f *follower) planWork(ctx context.Context, entry *backend.Entry, change *backend.Change) (planned bool) {
	for i, visit := range entry.Visits {
		w := f.works[visit.State]
		if w == nil || visit.Jobs != nil && visit.Jobs.Work != "" {
			continue
		}
		switch {
		case begins(change, visit) || !w.shared.HasInherited(visit) && !f.mayBeRenamed(entry, visit):
			job := f.newWork(ctx, entry.Key, visit)
			amendVisit(entry, i, func(jobs *backend.VisitJobs) { jobs.Work, jobs.NewWork = job.args.IdempotencyKey, job })
			planned = true
		case change == nil && f.mayBeRenamed(entry, visit) && entry.Stored.UnknownJobs[0].Done:
			// The upgrade drops the visit under the old name, so this one takes over its note.
			amendVisit(entry, i, func(jobs *backend.VisitJobs) { *jobs = *entry.Stored.UnknownJobs[0] })
			planned = true
		}
	}
	return planned
}

func (f *follower) newWork(ctx context.Context, key core.Key, visit backend.Visit) *newJob {
	job := f.newJob(ctx, workKind, key, f.def.StateName(visit.State), &f.works[visit.State].options)
	job.args.Version = visit.Version
	return job
}

// begins reports whether a change, which may be nil, enters the state of a visit.
func begins(change *backend.Change, visit backend.Visit) bool {
	return change != nil && slices.Contains(change.Move.Entered, visit.State)
}

// mayBeRenamed reports whether a visit may be to a parent that was renamed without "was". That looks like a new
// state, beside the visit under the old name, and must not get its jobs again.
func (f *follower) mayBeRenamed(entry *backend.Entry, visit backend.Visit) bool {
	return !f.def.IsLeaf(visit.State) && len(entry.Stored.UnknownJobs) > 0
}

// amendVisit changes the jobs of one of an entry's visits. What the entry points to is shared, so it makes copies.
func amendVisit(entry *backend.Entry, i int, amend func(*backend.VisitJobs)) {
	var jobs backend.VisitJobs
	if old := entry.Visits[i].Jobs; old != nil {
		jobs = *old
	}
	amend(&jobs)
	entry.Visits = slices.Clone(entry.Visits)
	entry.Visits[i].Jobs = &jobs
}

// A plan is all that one transaction has to do for its changes.
type plan struct {
	jobs     []*newJob
	children []*newChildren
	purged   []core.Target
}

// add adds the jobs of an entry. entry is as the transaction leaves it, if that is known.
func (p *plan) add(seq int64, entry *backend.Entry, jobs ...*newJob) {
	for _, job := range jobs {
		job.args.Seq, job.entry = seq, entry
	}
	p.jobs = append(p.jobs, jobs...)
}

// addEdit adds what has been planned for an edit.
func (p *plan) addEdit(edit *backend.Edit) {
	target, entry := core.Target{Key: edit.Key, Seq: edit.Seq}, &edit.Entry
	if edit.Removed {
		entry = nil
	}
	addVisits := func(visits []backend.Visit) {
		for _, visit := range visits {
			if visit.Jobs == nil {
				continue
			}
			if job, isNew := visit.Jobs.NewWork.(*newJob); isNew {
				p.add(edit.Seq, entry, job)
			}
			if children, isNew := visit.Jobs.NewChildren.(*newChildren); isNew {
				children.parent = target
				p.children = append(p.children, children)
			}
		}
	}
	for _, change := range edit.Changes {
		planned, _ := change.Jobs.([]*newJob)
		p.add(edit.Seq, nil, planned...)
		addVisits(change.Ended)
		if change.Purged {
			p.purged = append(p.purged, target)
		}
	}
	if !edit.Removed {
		addVisits(edit.Visits)
	}
}

// Write implements [core.Follower].
func (f *follower) Write(ctx context.Context, w *core.Writing) error {
	var p plan
	if len(w.Owed) > 0 {
		if err := f.planOwed(ctx, w, &p); err != nil {
			return fmt.Errorf("riverwork: adding the jobs that another process has left: %w", err)
		}
	}
	for _, edit := range w.Edits {
		p.addEdit(edit)
	}
	if len(p.jobs)+len(p.children)+len(p.purged)+len(w.Notes) == 0 {
		return nil
	}
	l := f.link.Load()
	advance, waiting := l.newAdvance(w, &p)
	if advance != nil && !f.onSQLite() {
		w.Carry(l.table.Statement(advance))
		advance = nil
	}
	if advance == nil && len(waiting)+len(p.children)+len(p.purged) == 0 {
		return nil
	}
	return w.Call(func(ctx context.Context, tx *sql.Tx) error {
		if advance != nil {
			if err := l.table.Advance(ctx, tx, advance); err != nil {
				return err
			}
		}
		for _, children := range p.children {
			if err := children.create(ctx, w, tx); err != nil {
				return err
			}
		}
		if err := f.insertWaiting(ctx, w, tx, waiting); err != nil {
			return err
		}
		for _, target := range p.purged {
			if err := f.erase(ctx, w, tx, target); err != nil {
				return err
			}
		}
		return nil
	})
}

// newAdvance returns what completes the jobs whose results are in a transaction, and adds those of its new jobs that
// this process will start at the commit. That is nil if there are none of either. It also returns the other new jobs.
//
// This is what fires each result only once. If one's job has ended, the transaction fails, and its calls are
// made again one by one.
func (l *link) newAdvance(w *core.Writing, p *plan) (_ *jobtable.Advance, waiting []*newJob) {
	a, waiting := &jobtable.Advance{Client: l.client.ID(), IDs: map[string]int64{}}, p.jobs
	for _, note := range w.Notes {
		a.Ended = append(a.Ended, note.(jobtable.Completion))
	}
	// The commit of another's transaction may never be heard of, and a purge has to find its entry's jobs in
	// the table. So those jobs are added as waiting, and taken afterwards.
	if l.runner != nil && !w.IsJoined() && len(p.purged) == 0 {
		waiting = l.runner.startAtCommit(w, a, p.jobs)
	}
	if len(a.Ended)+len(a.Started) == 0 {
		return nil, waiting
	}
	return a, waiting
}

// insertWaiting adds jobs for whichever process first has a worker.
func (f *follower) insertWaiting(ctx context.Context, w *core.Writing, tx *sql.Tx, jobs []*newJob) error {
	if len(jobs) == 0 {
		return nil
	}
	l := f.link.Load()
	params := make([]river.InsertManyParams, len(jobs))
	for i, job := range jobs {
		params[i] = river.InsertManyParams{Args: riverArgs(job.kind, job.args), InsertOpts: &river.InsertOpts{Queue: job.queue, MaxAttempts: job.maxAttempts()}}
	}
	if f.onSQLite() {
		// To interrupt SQLite would roll back the whole transaction, which may be the user's.
		ctx = context.WithoutCancel(ctx)
	}
	results, err := l.client.InsertManyTx(ctx, tx, params)
	if err != nil {
		return fmt.Errorf("riverwork: adding jobs: %w", err)
	}
	if l.runner == nil {
		return nil
	}
	ids := make(map[string]int64, len(results))
	for _, result := range results {
		if args, err := argsOf(result.Job); err == nil {
			ids[args.IdempotencyKey] = result.Job.ID
		}
	}
	for _, job := range jobs {
		job.id = ids[job.args.IdempotencyKey]
	}
	w.AfterCommit(func(committed bool) {
		if committed {
			l.runner.offer(jobs)
		}
	})
	return nil
}
