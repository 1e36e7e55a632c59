machine: job
doc: A piece of work that is retried, watched for stalls, and can be cancelled.

imports: [time, github.com/fsmkit/fsmkit/fsm]

types:
  Limits:
    attempts: int
    heartbeat: {type: time.Duration, doc: How long an attempt may stay silent.}
    first_delay: {type: time.Duration, doc: The wait before the first retry.}
    max_delay: time.Duration
    grace: {type: time.Duration, doc: How long a cancelled attempt has to stop.}

data:
  limits: Limits
  attempt: {type: int, start: 0, doc: Counts from 1. A worker quotes it in all that it reports.}
  problem: {type: string, start: '""', doc: Why the latest attempt failed.}

initial: queued

states:
  queued:
  running:
    timeout: {after: data.limits.Heartbeat, event: stall, reset_on: [heartbeat]}
  backing_off:
    timeout:
      after: fsm.Backoff(data.limits.FirstDelay, data.limits.MaxDelay, data.attempt)
      event: start
  cancelling:
    timeout: {after: data.limits.Grace, event: abandon}
  succeeded: {final: true}
  failed: {final: true}
  cancelled: {final: true}

events:
  start:
  heartbeat:
    args: {attempt: int}
  succeed:
    args: {attempt: int}
  fail:
    args: {attempt: int, problem: string}
  stall:
  cancel:
  abandon:

transitions:
  - from: [queued, backing_off]
    event: start
    to: running
    set: {attempt: data.attempt + 1}

  - from: running
    event: heartbeat
    guard: &current
      if: event.attempt == data.attempt
      else: the report is from an earlier attempt
    set: {problem: '""'}

  - from: [running, cancelling]
    event: succeed
    to: succeeded
    guard: *current
    set: {problem: '""'}

  - from: running
    event: fail
    to: backing_off
    guard: [*current, data.attempt < data.limits.Attempts]
    set: {problem: event.problem}
  - from: running
    event: fail
    to: failed
    guard: *current
    set: {problem: event.problem}

  - from: running
    event: stall
    to: backing_off
    guard: data.attempt < data.limits.Attempts
    set: {problem: '"no heartbeat"'}
  - from: running
    event: stall
    to: failed
    set: {problem: '"no heartbeat"'}

  - {from: [queued, backing_off], event: cancel, to: cancelled}
  - {from: running, event: cancel, to: cancelling}
  - {from: [cancelling, cancelled], event: cancel, ignore: true}
  - {from: cancelling, event: fail, to: cancelled, guard: *current}
  - from: cancelling
    event: abandon
    to: cancelled
    set: {problem: '"the worker did not stop in time"'}

invariants:
  attempts_allowed: data.limits.Attempts > 0 && data.attempt <= data.limits.Attempts
  waits_end: data.limits.Heartbeat > 0 && data.limits.Grace > 0

claims:
  - {from: cancelling, never: running}
