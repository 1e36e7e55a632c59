machine: step
doc: One step of a run, which a remote worker takes under a lease.
imports: [time, github.com/fsmkit/fsmkit/fsm]

data:
  command: string
  lease: time.Duration
  attempt: {type: int, start: 0, doc: Counts from 1. A worker quotes it in all that it reports.}

initial: queued

states:
  queued:
  taken:
    doc: The step holds one of its tenant's slots.
    timeout: {after: data.lease, event: lapse, reset_on: [heartbeat]}
    initial: running
    states: {running: , stopping: }
  backing_off:
    timeout: {after: "fsm.Backoff(data.lease/10, data.lease, data.attempt)", event: retry}
  succeeded: {final: true}
  failed: {final: true}
  cancelled: {final: true}

events:
  cancel:
  # From workers.
  take: {internal: true}
  heartbeat: {internal: true, args: {attempt: int}}
  succeed: {internal: true, args: {attempt: int}}
  fail: {internal: true, args: {attempt: int}}
  # From the clock.
  lapse: {internal: true}
  retry: {internal: true}

transitions:
  - {from: queued, event: take, to: running, set: {attempt: data.attempt + 1}}
  - from: taken
    event: heartbeat
    guard: &current {if: event.attempt == data.attempt, else: another worker has the step now}
    set: {}
  - {from: taken, event: succeed, guard: *current, to: succeeded}

  - {from: running, event: fail, guard: [*current, &has_attempts data.attempt < 3], to: backing_off}
  - {from: running, event: fail, guard: *current, to: failed}
  - {from: running, event: lapse, guard: *has_attempts, to: backing_off}
  - {from: running, event: lapse, to: failed}
  - {from: backing_off, event: retry, to: queued}

  # A worker learns of a cancel from the answer to its heartbeat, and keeps its slot until it has stopped.
  - {from: [queued, backing_off], event: cancel, to: cancelled}
  - {from: running, event: cancel, to: stopping}
  - {from: stopping, event: cancel, ignore: true}
  - {from: stopping, event: fail, guard: *current, to: cancelled}
  - {from: stopping, event: lapse, to: cancelled}

claims:
  - {from: stopping, never: running}
