package riverwork

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
	"github.com/fsmkit/fsmkit/fsm/store/internal/tables"
)

// These begin the names by which other processes know the jobs. They are stored.
const (
	workPrefix     = "work of "
	childrenPrefix = "children of "
	noticePrefix   = "notice "
	parentsPrefix  = "parents in "
	purgeName      = "purge"
)

// sharedJobs returns what other processes are told of the jobs.
func (f *follower) sharedJobs() (jobs []tables.Job) {
	ofState := func(prefix string, cause tables.Cause, state *fsmimpl.State) {
		job := tables.Job{Name: prefix + state.Name, For: cause, State: state.Name}
		for _, was := range state.Was {
			job.Was = append(job.Was, prefix+was)
		}
		jobs = append(jobs, job)
	}
	for _, s := range f.def.AllStates() {
		if f.works[s] != nil {
			ofState(workPrefix, tables.ForWork, &f.def.States[s])
		}
		if f.familyIn(s) != nil {
			ofState(childrenPrefix, tables.ForChildren, &f.def.States[s])
		}
	}
	for _, n := range f.notices {
		jobs = append(jobs, tables.Job{Name: noticePrefix + n.name, For: n.cause, State: f.def.States[n.state].Name})
	}
	for _, fam := range f.parents {
		jobs = append(jobs, tables.Job{Name: parentsPrefix + fam.parent.tables.Table, For: tables.ForEnds})
	}
	if len(jobs) > 0 {
		jobs = append(jobs, tables.Job{Name: purgeName, For: tables.ForPurges})
	}
	return jobs
}

// planOwed is Plan for the changes of processes that lacked some of the jobs.
func (f *follower) planOwed(ctx context.Context, w *core.Writing, p *plan) (err error) {
	defer fsmimpl.Rescue(&err)
	// The latest come first, because only the latest entry into a state can be of the visit that lasts.
	version := func(owed backend.Owed) int64 {
		if owed.Change == nil {
			return -1
		}
		return int64(owed.Change.Record.Version)
	}
	slices.SortStableFunc(w.Owed, func(a, b backend.Owed) int { return cmp.Compare(version(b), version(a)) })
	edits := make(map[int64]*backend.Edit, len(w.Edits))
	for _, edit := range w.Edits {
		edits[edit.Seq] = edit
	}
	for _, owed := range w.Owed {
		edit := edits[owed.Seq]
		if edit != nil && owed.Change != nil {
			renewVisits(edit, owed.Change)
		}
		if owed.Unreadable != nil {
			err := fmt.Errorf("riverwork: %q is put off for a change of %v that this spec cannot read: %w", owed.Name, owed.Key, owed.Unreadable)
			go f.store.Report(f.store.Life, err) // no lock may be held for that
		} else if err := f.planOneOwed(ctx, owed, edit, p); err != nil {
			return err
		}
		if edit != nil && f.planWork(ctx, &edit.Entry, owed.Change) {
			edit.Touched = true
		}
	}
	return nil
}

// renewVisits begins anew those visits whose parent state a change has entered again, in a spec that lacked it.
func renewVisits(edit *backend.Edit, change *backend.Change) {
	for i, visit := range edit.Visits {
		if begins(change, visit) && visit.Version < change.Record.Version {
			edit.Visits, edit.Touched = slices.Clone(edit.Visits), true
			edit.Visits[i] = backend.Visit{State: visit.State, Since: edit.Updated, Version: change.Record.Version}
		}
	}
}

// planOneOwed plans all but work. edit is nil if the entry has gone.
func (f *follower) planOneOwed(ctx context.Context, owed backend.Owed, edit *backend.Edit, p *plan) error {
	target, change := core.Target{Key: owed.Key, Seq: owed.Seq}, owed.Change
	if change == nil {
		if edit == nil {
			return nil
		}
		planned, err := f.planChildren(ctx, &edit.Entry, nil)
		edit.Touched = edit.Touched || planned
		return err
	}
	if name, isNotice := strings.CutPrefix(owed.Name, noticePrefix); isNotice {
		jobs, err := f.planNotice(ctx, f.noticeNamed(name), owed.Key, change)
		p.add(owed.Seq, nil, jobs...)
		return err
	}
	if owed.Name == parentsPrefix+cmp.Or(change.Parent, new(backend.Parent)).Table {
		job, err := f.planEnd(ctx, owed.Key, change)
		p.add(owed.Seq, nil, job)
		return err
	}
	if owed.Name == purgeName {
		p.purged = append(p.purged, target)
	}
	if strings.HasPrefix(owed.Name, childrenPrefix) {
		for _, fam := range f.families {
			if err := fam.planOwed(ctx, target, change, edit, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// planOwed plans what a change calls for in this family. To do so twice is harmless.
func (fam *family) planOwed(ctx context.Context, target core.Target, change *backend.Change, edit *backend.Edit, p *plan) error {
	for _, visit := range change.Ended {
		if visit.State == fam.state && visit.Jobs.Children {
			p.add(target.Seq, nil, fam.planCancel(ctx, target.Key, visit.Version))
		}
	}
	if edit == nil || !slices.Contains(change.Move.Entered, fam.state) || !fam.parent.def.IsIn(change.Move.After, fam.state) {
		return nil
	}
	i := slices.IndexFunc(edit.Visits, func(visit backend.Visit) bool { return visit.State == fam.state })
	hasChildren := i >= 0 && edit.Visits[i].Jobs != nil && edit.Visits[i].Jobs.Children
	if hasChildren && edit.Visits[i].Version == change.Record.Version {
		return nil
	}
	children, err := fam.plan(ctx, change.Move.After, change.Record.Version)
	if err != nil {
		return err
	}
	if i >= 0 && !hasChildren {
		amendVisit(&edit.Entry, i, func(jobs *backend.VisitJobs) { jobs.Children, jobs.NewChildren = true, children })
		edit.Visits[i].Version, edit.Touched = children.version, true
		return nil
	}
	// The visit has ended, and the parent may be waiting for its children to end too.
	children.parent, children.mayExist = target, true
	p.children = append(p.children, children)
	p.add(target.Seq, nil, fam.planCancel(ctx, target.Key, children.version))
	return nil
}
