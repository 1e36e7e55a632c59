package main

import (
	"context"

	"github.com/fsmkit/fsmkit/fsm"
)

//go:generate go tool fsmgen generate --tests job.yaml build.yaml

// Work makes one attempt. It calls heartbeat while it is making progress, and
// should stop when ctx ends.
type Work func(ctx context.Context, attempt int, heartbeat func()) error

type jobInstance = fsm.Instance[Job, JobState, JobEvent]

// Run does work within limits and returns the job in its final state. If ctx
// ends, the job is cancelled. The spec decides when to retry and when to give
// up, so all that is left here is to start and stop workers.
func Run(ctx context.Context, limits Limits, work Work, onMove func(context.Context, JobMove)) (Job, error) {
	job, err := NewJob(JobData{Limits: limits})
	if err != nil {
		return job, err
	}
	inst := fsm.NewInstance(JobMachine, job)
	defer inst.Close()
	inst.OnMove(onMove)

	// Hooks run one at a time, so they can share this without a lock.
	var stopWorker context.CancelFunc
	inst.OnEnter(JobStateRunning, func(ctx context.Context, m JobMove) {
		ctx, stopWorker = context.WithCancel(ctx)
		go runAttempt(ctx, inst, work, m.After.Data().Attempt)
	})
	inst.OnExit(JobStateRunning, func(context.Context, JobMove) { stopWorker() })

	if err := inst.Fire(ctx, JobEventStart{}); err != nil {
		return job, err
	}
	if job, err := inst.Wait(ctx, Job.IsFinal); err == nil {
		return job, nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := inst.Fire(ctx, JobEventCancel{}); err != nil && !inst.Current().IsFinal() {
		return inst.Current(), err
	}
	return inst.Wait(ctx, Job.IsFinal)
}

func runAttempt(ctx context.Context, inst *jobInstance, work Work, attempt int) {
	// A worker that has been told to stop still reports. The machine refuses
	// what comes too late, and nothing more needs doing about that.
	report := func(e JobEvent) { _ = inst.Fire(context.WithoutCancel(ctx), e) }
	if err := work(ctx, attempt, func() { report(JobEventHeartbeat{Attempt: attempt}) }); err != nil {
		report(JobEventFail{Attempt: attempt, Problem: err.Error()})
		return
	}
	report(JobEventSucceed{Attempt: attempt})
}
