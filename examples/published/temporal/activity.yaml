# The transitions are those of an activity in the Temporal server, at commit
# 6805cae: chasm/lib/activity/statemachine.go
machine: activity
doc: A Temporal activity. Most of its events have the name of the state that they lead to.

initial: unspecified

states:
  unspecified:
  scheduled:
  started:
  paused:
  cancel_requested:
  pause_requested:
  reset_requested:
  completed: {final: true}
  failed: {final: true}
  canceled: {final: true}
  terminated: {final: true}
  timed_out: {final: true}

transitions:
  - {from: unspecified, event: scheduled, to: scheduled}
  - {from: scheduled, event: started, to: started}
  - {from: started, event: rescheduled, to: scheduled}

  # Ending.
  - from: &live [scheduled, started, paused, cancel_requested, pause_requested, reset_requested]
    event: completed
    to: completed
  - {from: *live, event: terminated, to: terminated}
  - {from: *live, event: timed_out, to: timed_out}
  - {from: [started, cancel_requested, pause_requested, reset_requested], event: failed, to: failed}

  # Cancelling.
  - {from: *live, event: cancel_requested, to: cancel_requested}
  - {from: cancel_requested, event: canceled, to: canceled}

  # Pausing, which waits for an attempt that has started.
  - {from: scheduled, event: paused, to: paused}
  - {from: paused, event: unpaused, to: scheduled}
  - {from: started, event: pause_requested, to: pause_requested}
  - {from: pause_requested, event: unpaused_while_pause_requested, to: started}
  - {from: pause_requested, event: attempt_failed_while_pause_requested, to: paused}

  # Resetting, which waits likewise.
  - {from: [scheduled, paused], event: reset, to: scheduled}
  - {from: [started, pause_requested], event: reset_requested, to: reset_requested}
  - {from: reset_requested, event: reset_attempt_failed_to_paused, to: paused}
  - {from: reset_requested, event: reset_attempt_failed_to_scheduled, to: scheduled}

claims:
  - {from: cancel_requested, never: started}
  - {to: canceled, only_through: cancel_requested}
