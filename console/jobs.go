package console

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// jobs returns nil unless this process has attached some to the store, which may be after the console was made.
func (s *section) jobs() storeimpl.Jobs { return storeimpl.JobsOf(s.typed) }

// job returns that of an entry's visit to a state, or nil if the state has no work.
func (s *section) job(v *visit, key store.Key, state uint16) *pages.Job {
	jobs := s.jobs()
	if jobs == nil || !jobs.HasWork(state) {
		return nil
	}
	job, err := jobs.Job(v.r.Context(), key, state)
	if errors.Is(err, store.ErrNotFound) {
		return nil // the entry has just moved on
	}
	if err != nil {
		return &pages.Job{Status: "unknown", LastError: v.explain(err).text}
	}
	shown := &pages.Job{
		State: s.def.StateName(state), Status: string(job.Status), ID: job.ID, Attempts: job.Attempts, MaxAttempts: job.MaxAttempts, FailedAt: job.LastErrorAt, NextTry: job.NextTry,
	}
	if job.LastError != "" {
		shown.LastError = s.quote(v, key, job.LastError)
	}
	if job.Status.CanRetry() {
		shown.Retry = v.linkIf(Fire, "retry", key)
	}
	return shown
}

// retry has the job of one of an entry's states tried now.
func (s *section) retry(v *visit) error {
	key, err := v.key(Fire)
	if err != nil {
		return err
	}
	jobs := s.jobs()
	state, err := s.def.ParseState(v.r.PostForm.Get("state"))
	if err != nil || jobs == nil {
		return refusal("That state has no job.")
	}
	err = jobs.RetryNow(v.r.Context(), key, state)
	switch {
	case errors.Is(err, fsm.ErrInvalid) || errors.Is(err, store.ErrNotFound):
		v.finish(v.linkTo("entry", key), "The job is no longer waiting, so nothing was done.")
	case err != nil:
		return err
	default:
		// A retry is no move, so this is its only record.
		slog.InfoContext(v.r.Context(), "console: retried a job",
			"machine", v.machine, "namespace", key.Namespace, "id", key.ID, "state", s.def.StateName(state), "actor", v.access.Actor)
		v.finish(v.linkTo("entry", key), "The job will be tried now.")
	}
	return nil
}

// withWork adds to a preview the jobs and the children of the visits that end and begin.
func (s *section) withWork(entry storeimpl.Entry, effect inspect.Effect) inspect.Effect {
	jobs := s.jobs()
	if jobs == nil {
		return effect
	}
	for _, state := range s.def.AllStates() {
		work := inspect.Work{State: s.def.StateName(state), Job: jobs.HasWork(state), Children: jobs.ChildrenIn(state) != nil}
		if !work.Job && !work.Children {
			continue
		}
		// A move of several steps may only pass through a state.
		if slices.Contains(effect.Exited, state) && s.def.IsIn(entry.Machine, state) {
			effect.EndsWork = append(effect.EndsWork, work)
		}
		if slices.Contains(effect.Entered, state) && slices.Contains(effect.Active, int(state)) {
			effect.StartsWork = append(effect.StartsWork, work)
		}
	}
	return effect
}
