package riverwork

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/riverqueue/river/rivertype"

	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
	"github.com/fsmkit/fsmkit/fsm/store/internal/core"
)

// Upgrade implements [core.Upgrader]. Afterwards no job and no child needs a former name.
func (f *follower) Upgrade(ctx context.Context) error {
	if err := f.tables.UpgradeOwed(ctx); err != nil {
		return err
	}
	if err := f.rewriteJobs(ctx, f.upgradeJob); err != nil {
		return err
	}
	for _, fam := range f.families {
		if err := fam.renameState(ctx); err != nil {
			return err
		}
	}
	return f.tables.ForgetOtherJobs(ctx)
}

// rewriteJobs lets edit change the arguments and the kept result of every job that may still run.
func (f *follower) rewriteJobs(ctx context.Context, edit func(context.Context, *rivertype.JobRow, *jobArgs, *storedEvent) error) error {
	table := f.link.Load().table
	for row, err := range table.Uncompleted(ctx) {
		if err != nil {
			return fmt.Errorf("riverwork: reading the jobs: %w", err)
		}
		args, badArgs := argsOf(row)
		kept, badMetadata := metadataOf(row)
		if badArgs != nil || badMetadata != nil {
			continue // an attempt at it reports that
		}
		newArgs, result := *args, kept.Result
		err := edit(ctx, row, &newArgs, &result)
		if err == nil && (result != kept.Result || !reflect.DeepEqual(args, &newArgs)) {
			err = table.Rewrite(ctx, row.ID, newArgs, metadata{Result: result})
		}
		if err != nil {
			return fmt.Errorf("riverwork: upgrading job %d: %w", row.ID, err)
		}
	}
	return nil
}

// upgradeJob leaves alone what does not load, as Upgrade does an entry.
func (f *follower) upgradeJob(ctx context.Context, row *rivertype.JobRow, args *jobArgs, result *storedEvent) error {
	if _, known := f.def.Event(args.Event); !known {
		args.storedEvent = storedEvent{} // or else its notice would never run
	}
	if move, err := f.loadMove(args); err == nil {
		if err := f.saveMove(args, &move); err != nil {
			return err
		}
	}
	if event, err := f.loadEvent(*result); err == nil {
		if *result, err = f.saveEvent(event); err != nil {
			return err
		}
	}
	state, unknown := f.def.ParseState(args.Name)
	if row.Kind != workKind && row.Kind != childrenKind || unknown != nil || f.def.StateName(state) == args.Name {
		return nil
	}
	// If the state was split, only the entry tells which part the job is for.
	entry, err := f.store.Backend().Get(ctx, args.key())
	if err != nil {
		return err
	}
	if entry != nil && entry.Seq == args.Seq && entry.Machine != nil {
		state = f.def.Heir(entry.Machine, state)
	}
	args.Name = f.def.StateName(state)
	return nil
}

// renameState puts today's name of the parent's state in the children, and in their jobs that tell the parent.
func (fam *family) renameState(ctx context.Context) error {
	def := fam.parent.def
	if len(def.States[fam.state].Was) == 0 || fam.child.link.Load() == nil {
		return nil
	}
	renamed := func(parent *backend.Parent) *backend.Parent {
		if parent == nil || parent.State == def.StateName(fam.state) || fam.child.familyOf(parent) != fam {
			return parent
		}
		parent = new(*parent)
		parent.State = def.StateName(fam.state)
		return parent
	}
	rename := func(child backend.Entry) error {
		err := fam.child.store.Amend(ctx, core.Target{Key: child.Key, Seq: child.Seq}, func(edit *backend.Edit) error {
			edit.Parent, edit.Touched = renamed(edit.Parent), true
			return nil
		}, nil)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	}
	err := fam.child.eachPage(ctx, core.Query{AllNamespaces: true}, func(page []backend.Entry) error {
		return together(slices.DeleteFunc(page, func(child backend.Entry) bool { return renamed(child.Parent) == child.Parent }), rename)
	})
	if err != nil {
		return err
	}
	return fam.child.rewriteJobs(ctx, func(_ context.Context, _ *rivertype.JobRow, args *jobArgs, _ *storedEvent) error {
		args.Parent = renamed(args.Parent)
		return nil
	})
}
