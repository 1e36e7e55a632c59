machine: run
doc: One run of a pipeline. Its steps are its children.
imports: [time]

data:
  steps: {type: "[]string", doc: The command of each step.}
  approve_by: time.Time
  lease: {type: time.Duration, doc: How long a worker may stay silent.}
  ended: {type: int, start: 0, doc: How many of the steps have ended.}

invariants:
  has_steps: len(data.steps) > 0 && len(data.steps) <= 10000
  leases_end: data.lease > 0

initial: awaiting_approval

states:
  awaiting_approval:
    timeout: {at: data.approve_by, event: expire}
  running:
  failing: {doc: "A step has failed, and the others are stopping."}
  cancelling:
  succeeded: {final: true}
  failed: {final: true}
  cancelled: {final: true}
  expired: {final: true}

events:
  approve:
  cancel:
  expire: {internal: true}
  step_ended: {internal: true, args: {step: string, ok: bool}}

transitions:
  - {from: awaiting_approval, event: approve, to: running}
  - {from: awaiting_approval, event: cancel, to: cancelled}
  - {from: awaiting_approval, event: expire, to: expired}

  - {from: running, event: step_ended, guard: event.ok, set: &count {ended: data.ended + 1}}
  - {from: running, event: step_ended, to: failing, set: *count}
  - {from: running, event: cancel, to: cancelling}
  - {from: [failing, cancelling], event: step_ended, set: *count}

  - {from: running, auto: true, to: succeeded, guard: &all_ended data.ended >= len(data.steps)}
  - {from: failing, auto: true, to: failed, guard: *all_ended}
  - {from: cancelling, auto: true, to: cancelled, guard: *all_ended}

  # An operator may end a run before its steps have.
  - {from: [succeeded, failed, cancelled], event: step_ended, ignore: true}

claims:
  - {to: succeeded, only_through: running}
