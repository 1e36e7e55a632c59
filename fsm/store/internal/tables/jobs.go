package tables

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A Job names one of the things that a store's follower does. The settings have every job that some
// process has declared, so its JSON form is stored.
type Job struct {
	Name string `json:"name"`
	For  Cause  `json:"for"`
	// State is the name of the state that it is about, if any.
	State string `json:"state,omitzero"`
	// InheritedSince, unless zero, means that the inherited visits which began since then have had their work.
	InheritedSince backend.Micros `json:"inherited_since,omitzero"`
	// Was has the other names that it answers to.
	Was []string `json:"-"`
}

// A Cause is what calls for a job. Its text is stored.
type Cause string

// The causes of jobs.
const (
	ForWork      Cause = "work"
	ForChildren  Cause = "children"
	ForEntering  Cause = "entering"
	ForCreations Cause = "creations"
	ForMoves     Cause = "moves"
	ForPurges    Cause = "purges"
	// ForEnds is for the end of a child.
	ForEnds Cause = "ends"
)

func (j Job) is(other Job) bool {
	return j.Name == other.Name && j.For == other.For && j.State == other.State
}

// isMissingFrom reports whether a visit to the job's state should have it, and has not.
func (j Job) isMissingFrom(visit backend.Visit) bool {
	jobs := cmp.Or(visit.Jobs, new(backend.VisitJobs))
	return j.For == ForWork && jobs.Work == "" && !j.HasInherited(visit) || j.For == ForChildren && !jobs.Children
}

// HasInherited reports whether a visit has had the job under an earlier version of the tables.
func (j Job) HasInherited(visit backend.Visit) bool {
	return visit.Inherited && j.InheritedSince != 0 && visit.Since >= j.InheritedSince
}

// declaredJobs are those of this process.
type declaredJobs struct {
	today []Job
	// names has their names, by the numbers of those and of their former names.
	names map[int64]string
	// owed lists those numbers, and waitingFor also those of the spec's clocks.
	owed, waitingFor any
}

func jobNumber(name string) int64 { return backend.Hash("", "job", name) }

// DeclareJobs tells all processes of this one's jobs. If they are the first since the tables were migrated,
// their work is taken to be what the program had before, and inheritedSince says from when.
func (t *Tables) DeclareJobs(ctx context.Context, jobs []Job, inheritedSince func(migrated backend.Micros) backend.Micros) error {
	d := &declaredJobs{today: jobs, names: map[int64]string{}}
	var numbers []any
	for _, job := range jobs {
		for _, name := range append([]string{job.Name}, job.Was...) {
			d.names[jobNumber(name)] = job.Name
			numbers = append(numbers, jobNumber(name))
		}
	}
	d.owed, d.waitingFor = t.Dialect.List(numbers), t.Dialect.List(slices.Concat(numbers, t.names.clocks))
	t.jobs.Store(d)
	var since backend.Micros
	if migrated := t.settings.Load().Converted; migrated != 0 {
		since = inheritedSince(migrated)
	}
	return t.changeSettings(ctx, func(s *settings) {
		for _, job := range jobs {
			if slices.ContainsFunc(s.Jobs, job.is) {
				continue
			}
			if s.Converted != 0 && job.For == ForWork {
				job.InheritedSince = since
			}
			for _, earlier := range s.Jobs {
				if slices.Contains(job.Was, earlier.Name) {
					job.InheritedSince = cmp.Or(job.InheritedSince, earlier.InheritedSince)
				}
			}
			s.Jobs = append(s.Jobs, job)
		}
		s.Converted = 0
	})
}

// SharedJob returns a job as the settings have it, or zero.
func (t *Tables) SharedJob(name string) Job {
	jobs := t.settings.Load().Jobs
	if i := slices.IndexFunc(jobs, func(job Job) bool { return job.Name == name }); i >= 0 {
		return jobs[i]
	}
	return Job{}
}

// ForgetOtherJobs drops the jobs that this process has not declared, with all that is owed for them.
// What is owed under a former name stays until it has been taken.
func (t *Tables) ForgetOtherJobs(ctx context.Context) error {
	own := t.jobs.Load()
	return t.forgetJobs(ctx, func(job Job) bool { return !slices.ContainsFunc(own.today, job.is) })
}

// ForgetAbandonedJobs drops the jobs that this process lacks, and that have been owed something for
// longer than limit. It returns their names.
func (t *Tables) ForgetAbandonedJobs(ctx context.Context, limit time.Duration) (names []string, err error) {
	for _, job := range t.settings.Load().Jobs {
		number := jobNumber(job.Name)
		if t.jobs.Load().names[number] != "" {
			continue
		}
		found := func(func(...any) error) error {
			names = append(names, job.Name)
			return nil
		}
		err := t.outside(ctx)("readWaiting", found, int64(backend.Now().Add(-limit)), int64(backend.Always), 0, 1, t.numberList([]int64{number}))
		if err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return names, t.forgetJobs(ctx, func(job Job) bool { return slices.Contains(names, job.Name) })
}

func (t *Tables) forgetJobs(ctx context.Context, forget func(Job) bool) error {
	own := t.jobs.Load()
	var dropped [][]any
	err := t.changeSettings(ctx, func(s *settings) {
		dropped = nil
		for _, job := range s.Jobs {
			if forget(job) && own.names[jobNumber(job.Name)] == "" {
				dropped = append(dropped, []any{jobNumber(job.Name)})
			}
		}
		s.Jobs = slices.DeleteFunc(s.Jobs, forget)
	})
	if err != nil || len(dropped) == 0 {
		return err
	}
	return t.transact(ctx, backend.Mode{}, func(x *tx) error {
		x.wrote = true
		return x.forRows(nil, Rows{"dropOwed", dropped})
	})
}
