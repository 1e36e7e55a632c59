package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOutput(t *testing.T) {
	const want = `A job that fails, then stalls, then works:
  0.0s start     -> running
  0.0s fail      -> backing_off (connection refused)
  0.1s start     -> running
  0.4s stall     -> backing_off (no heartbeat)
  0.6s start     -> running
  0.8s heartbeat -> running
  1.0s succeed   -> succeeded
A job that is cancelled and takes no notice:
  0.0s start     -> running
  0.1s cancel    -> cancelling
  0.3s abandon   -> cancelled (the worker did not stop in time)
`
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil || out.String() != want {
			t.Errorf("error %v, output:\n%s\nwant:\n%s", err, &out, want)
		}
		time.Sleep(time.Hour) // for the abandoned worker
	})
}

func TestHowAJobEnds(t *testing.T) {
	const ms = time.Millisecond
	failing := func(context.Context, int, func()) error { return errors.New("no") }
	obedient := func(ctx context.Context, _ int, _ func()) error { <-ctx.Done(); return ctx.Err() }
	// Each attempt stalls, and reports success during the next one.
	late := func(context.Context, int, func()) error { time.Sleep(550 * ms); return nil }
	tests := []struct {
		name            string
		work            Work
		cancelAt, endAt time.Duration
		state           JobState
		attempt         int
	}{
		{"out of attempts", failing, time.Hour, 300 * ms, JobStateFailed, 3},
		{"a result from an earlier attempt is refused", late, time.Hour, 1200 * ms, JobStateFailed, 3},
		{"cancelled while backing off", failing, 50 * ms, 50 * ms, JobStateCancelled, 1},
		{"cancelled, and the worker stops", obedient, 50 * ms, 50 * ms, JobStateCancelled, 1},
		{"cancelled, and the worker never answers", deaf, 50 * ms, 250 * ms, JobStateCancelled, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), test.cancelAt)
				defer cancel()
				began := time.Now()
				job, err := Run(ctx, limits, test.work, func(context.Context, JobMove) {})
				if took := time.Since(began); err != nil || job.State() != test.state || job.Data().Attempt != test.attempt || took != test.endAt {
					t.Errorf("%s on attempt %d after %s, error %v; want %s on attempt %d after %s",
						job.State(), job.Data().Attempt, took, err, test.state, test.attempt, test.endAt)
				}
				time.Sleep(time.Hour) // for abandoned workers
			})
		})
	}
}
