package riverwork

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/fsmimpl"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/batch"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

const (
	maxChildren = 10_000
	// maxChildName and maxParentPart keep a child's id within the limit of a key.
	maxChildName  = 256
	maxParentPart = 240
	// maxGenerations is how deep children may be that are created with children of their own.
	maxGenerations = 16
)

// A family is the children that have been declared for a state.
type family struct {
	parent, child *follower
	state         uint16
	children      func(parent fsmimpl.AnyMachine) (map[string]fsmimpl.AnyMachine, error)
	ended         func(name string, child fsmimpl.AnyMachine) fsmimpl.AnyEvent
	cancel        func(child fsmimpl.AnyMachine) fsmimpl.AnyEvent
}

func (f *follower) familyIn(state uint16) *family {
	if i := slices.IndexFunc(f.families, func(fam *family) bool { return fam.state == state }); i >= 0 {
		return f.families[i]
	}
	return nil
}

// familyOf returns the family of a child of this store, or nil.
func (f *follower) familyOf(parent *backend.Parent) *family {
	i := slices.IndexFunc(f.parents, func(fam *family) bool {
		return fam.parent.tables.Table == parent.Table && fam.parent.hasHadName(fam.state, parent.State)
	})
	if i < 0 {
		return nil
	}
	return f.parents[i]
}

// newChildren are those of one visit, which a transaction is going to create.
type newChildren struct {
	*family
	// ctx has the values of the call that began the visit.
	ctx      context.Context
	parent   core.Target
	version  uint64
	machines map[string]fsmimpl.AnyMachine
	// mayExist means that another transaction may have created them.
	mayExist bool
}

// plan returns the children of a visit that began at a version, with the parent as m.
func (fam *family) plan(ctx context.Context, m fsmimpl.AnyMachine, version uint64) (_ *newChildren, err error) {
	what := "the children of " + fam.parent.def.StateName(fam.state)
	machines, err := fam.children(m)
	if err != nil {
		return nil, fmt.Errorf("riverwork: %s: %w", what, err)
	}
	if len(machines) > maxChildren {
		return nil, invalid("%s are %d, and the limit is %d", what, len(machines), maxChildren)
	}
	for name := range machines {
		if len(name) > maxChildName || name != storableText(name) {
			return nil, invalid("among %s, the name %.100q is not up to %d bytes of UTF-8 without NUL", what, name, maxChildName)
		}
	}
	return &newChildren{family: fam, ctx: ctx, version: version, machines: machines}, nil
}

// planChildren plans those of the visits that have none yet. An ordinary move does so only for the visits
// that it begins, so that no event is refused for the children of another.
func (f *follower) planChildren(ctx context.Context, entry *backend.Entry, change *backend.Change) (planned bool, err error) {
	for i, visit := range entry.Visits {
		fam := f.familyIn(visit.State)
		if fam == nil || visit.Jobs != nil && visit.Jobs.Children {
			continue
		}
		isUpgrade := change == nil || change.Kind == backend.Move && change.Move.Event == nil
		if !begins(change, visit) && (!isUpgrade || f.mayBeRenamed(entry, visit)) {
			continue
		}
		children, err := fam.plan(ctx, entry.Machine, visit.Version)
		if err != nil {
			return false, err
		}
		amendVisit(entry, i, func(jobs *backend.VisitJobs) { jobs.Children, jobs.NewChildren = true, children })
		planned = true
	}
	return planned, nil
}

// generationKey is that of how many creations of children a transaction is inside.
type generationKey struct{}

// create is a part of the transaction that begins the visit.
func (c *newChildren) create(within context.Context, w *core.Writing, tx *sql.Tx) error {
	parent := c.family.parent
	state := parent.def.StateName(c.state)
	generation, _ := c.ctx.Value(generationKey{}).(int)
	switch {
	case len(c.machines) == 0:
		return nil
	case c.child.link.Load() == nil:
		return fmt.Errorf("riverwork: the children of %s are in table %s, whose jobs have not been attached", state, c.child.tables.Table)
	case generation == maxGenerations:
		return invalid("one move creates more than %d generations of children", maxGenerations)
	}
	// The ids of one visit's children end alike, and unlike those of any other.
	visit := strconv.FormatInt(backend.Hash(parent.tables.Table, fmt.Sprint(c.parent.Seq, " ", c.version), state)>>22, 36)
	id := c.parent.Key.ID
	id = strings.ToValidUTF8(id[:min(len(id), maxParentPart)], "")
	var creations []core.Creation
	for _, name := range slices.Sorted(maps.Keys(c.machines)) {
		creations = append(creations, core.Creation{
			Key: core.Key{Namespace: c.parent.Key.Namespace, ID: id + "." + name + "." + visit}, Machine: c.machines[name],
			Parent: &backend.Parent{ID: c.parent.Key.ID, Table: parent.tables.Table, Seq: c.parent.Seq, State: state, Version: c.version, Name: name},
		})
	}
	// The context ends with the transaction, and has the values of the call that began the visit.
	ctx, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(c.ctx), generationKey{}, generation+1))
	defer context.AfterFunc(within, cancel)()
	err := c.child.store.CreateAll(ctx, w.Outer(tx), creations)
	if err == nil || c.mayExist && errors.Is(err, store.ErrDuplicate) {
		return nil
	}
	return fmt.Errorf("riverwork: creating the children of %v: %w", c.parent.Key, err)
}

var familyOptions = Options{Queue: ChildrenQueue}

// planTelling returns the jobs by which a change is told to the entry's parent and to its children.
func (f *follower) planTelling(ctx context.Context, key core.Key, change *backend.Change) (jobs []*newJob, err error) {
	for _, visit := range change.Ended {
		if fam := f.familyIn(visit.State); fam != nil && visit.Jobs.Children {
			jobs = append(jobs, fam.planCancel(ctx, key, visit.Version))
		}
	}
	if !change.EndsChild || !f.hasParentsIn(change.Parent.Table) {
		return jobs, nil
	}
	job, err := f.planEnd(ctx, key, change)
	return append(jobs, job), err
}

func (f *follower) hasParentsIn(table string) bool {
	return slices.ContainsFunc(f.parents, func(fam *family) bool { return fam.parent.tables.Table == table })
}

// planCancel returns the job that tells the children of a visit that it has ended.
func (fam *family) planCancel(ctx context.Context, key core.Key, version uint64) *newJob {
	job := fam.parent.newJob(ctx, childrenKind, key, fam.parent.def.StateName(fam.state), &familyOptions)
	job.args.Version = version
	return job
}

// planEnd returns the job that tells a parent that a child has ended.
func (f *follower) planEnd(ctx context.Context, key core.Key, change *backend.Change) (_ *newJob, err error) {
	job := f.newJob(ctx, parentKind, key, change.Parent.Name, &familyOptions)
	job.args.ParentID, job.args.Parent = change.Parent.ID, change.Parent
	last := change.Move.After
	if last == nil {
		last = change.Move.Before
	}
	job.args.After, err = f.saveMachine(last)
	return job, err
}

// tellParent is an attempt at the job of planEnd.
func (a *attempt) tellParent(ctx context.Context) error {
	fam := a.familyOf(a.args.Parent)
	if fam == nil || fam.parent.link.Load() == nil {
		return errNoHandler
	}
	child, err := a.loadMachine(a.args.After)
	if err != nil {
		return putOff(err)
	}
	event := fam.ended(a.args.Name, child)
	if event == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fireTimeout)
	defer cancel()
	parent := core.Target{Key: core.Key{Namespace: a.args.Namespace, ID: a.args.ParentID}, Seq: a.args.Parent.Seq}
	options := core.FireOptions{Reason: fmt.Sprintf("the end of the child %s, job %d", a.args.ID, a.row.ID)}
	switch err := a.fire(ctx, fam.parent, &core.Firing{Target: parent, Event: event, Options: options}); {
	case err == nil || isGone(err):
		return nil
	case isRefusal(err):
		return a.refused(ctx, fam.parent, parent.Key, event, err)
	default:
		return putOff(err)
	}
}

// tellChildren is an attempt at the job of planCancel. Each child keeps a note that it has been
// told, so the next attempt goes on where this one stops.
func (a *attempt) tellChildren(ctx context.Context) error {
	var families []*family // there are several if the state has been split
	for _, fam := range a.families {
		if a.hasHadName(fam.state, a.args.Name) && fam.child.link.Load() != nil {
			families = append(families, fam)
		}
	}
	if len(families) == 0 {
		return errNoHandler
	}
	var trouble error
	for _, fam := range families {
		err := fam.child.eachPage(ctx, core.Query{Parent: a.args.key()}, func(page []backend.Entry) error {
			page = slices.DeleteFunc(page, func(child backend.Entry) bool { return !a.isToBeTold(fam, &child) })
			if err := together(page, func(child backend.Entry) error { return a.tellChild(ctx, fam, &child) }); err != nil {
				trouble = putOff(err) // the others need not wait for it
			}
			return nil
		})
		if err != nil {
			return putOff(err)
		}
	}
	return trouble
}

func (a *attempt) isToBeTold(fam *family, child *backend.Entry) bool {
	parent := child.Parent
	return child.Finished == backend.Never && !parent.Told && parent.Seq == a.args.Seq && parent.Version == a.args.Version && fam.child.familyOf(parent) == fam
}

var errTold = errors.New("riverwork: the child has finished, or has been told")

func (a *attempt) tellChild(ctx context.Context, fam *family, child *backend.Entry) (err error) {
	defer fsmimpl.Rescue(&err)
	s, target := fam.child.store, core.Target{Key: child.Key, Seq: child.Seq}
	markTold := func(edit *backend.Edit) error {
		if !a.isToBeTold(fam, &edit.Entry) {
			return errTold
		}
		edit.Parent = new(*edit.Parent)
		edit.Parent.Told, edit.Touched = true, true
		return nil
	}
	if child.Machine == nil {
		child, err = s.Get(ctx, nil, target) // which says why it does not decode
	}
	for err == nil && a.isToBeTold(fam, child) {
		event, version := fam.cancel(child.Machine), child.Version
		if event == nil {
			return nil
		}
		options := core.FireOptions{Actor: actor, Reason: fmt.Sprintf("the parent has left %.200s, job %d", a.args.Name, a.row.ID), Version: &version}
		err = fam.child.fireEvent(ctx, &core.Firing{Target: target, Event: event, Options: options, Prepare: markTold})
		if isRefusal(err) && !isGone(err) {
			a.report(ctx, &RefusedError{Key: store.Key(target.Key), Event: event, Err: err})
			err = s.Amend(ctx, target, markTold, nil)
		}
		if !errors.Is(err, fsm.ErrStale) {
			break
		}
		// The event was for the child as it was read, so it is worked out again if the child has moved since.
		stale := err
		child, err = s.Get(ctx, nil, target)
		if err == nil && child.Version == version {
			return stale // a function of the user's has returned it
		}
	}
	if errors.Is(err, errTold) || isGone(err) {
		return nil
	}
	return err
}

// eachPage calls visit for the entries that a query selects, as many at a time as can share a transaction.
func (f *follower) eachPage(ctx context.Context, query core.Query, visit func([]backend.Entry) error) error {
	query.Limit = batch.MaxSize
	for {
		page, next, err := f.store.List(ctx, query)
		if err == nil {
			err = visit(page)
		}
		if err != nil || next == "" {
			return err
		}
		query.Cursor = next
	}
}

// together calls f for all items at once, so that their writes share transactions. It returns one of the errors.
func together[T any](items []T, f func(T) error) error {
	errs := make([]error, len(items))
	var calls sync.WaitGroup
	for i, item := range items {
		calls.Go(func() { errs[i] = f(item) })
	}
	calls.Wait()
	return cmp.Or(errs...)
}
