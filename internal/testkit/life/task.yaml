machine: task
doc: An edited copy of the life of a supervised task.

imports: [encoding/json, maps, slices, time, github.com/fsmkit/fsmkit/fsm]

types:
  Intent:
    urgent: {type: bool, omit_zero: true}
    objective: string
    payload: json.RawMessage
  FaultKind: [failed, cancelled, denied, panicked, expired, lost]
  Fault:
    kind: FaultKind
    message: string
    detail: {type: string, optional: true, doc: JSON text for the caller.}
  Answer:
    key: string
    value: json.RawMessage

data:
  action: {type: string, index: true}
  cancellable: bool
  retries: int
  attempt: int
  progress: {type: int, doc: Work done in thousandths.}
  message: string
  progress_known: {type: bool, doc: Whether progress has been reported.}
  launch_token: {type: string, doc: Names the outside work that the task started.}
  # A duration of zero starts no clock.
  ttl: {type: time.Duration, doc: How long the task has to finish.}
  lease: {type: time.Duration, doc: How long its worker may stay silent.}
  grace: {type: time.Duration, doc: How long its worker has to acknowledge a cancel.}
  poll_interval: {type: time.Duration, doc: How often callers should look.}

initial: runnable
timeout: {after: data.ttl, event: expire}

states:
  runnable:
    doc: Accepted and waiting for a worker.
    data: {intent: Intent}
    initial: ready
    states:
      ready:
      backing_off:
        timeout: {after: 'fsm.Backoff(50*time.Millisecond, time.Minute, data.attempt)', event: retry}
      due:
        timeout: {after: data.lease, event: lose}
  in_send:
    doc: Being handed to a worker.
    data: {intent: Intent}
    timeout: {after: data.lease, event: lose, reset_on: [heartbeat, report]}
  in_reply:
    doc: A worker has it and owes a reply.
    timeout: {after: data.lease, event: lose, reset_on: [heartbeat, report]}
    initial: working
    states: [working, paused]
    data:
      intent: Intent
      questions: {type: "map[string]json.RawMessage", optional: true, doc: What the worker last asked.}
      input_state: {type: string, optional: true, doc: Opaque text that goes with the questions.}
      answers: {type: "[]Answer", optional: true, doc: The answers to them so far.}
      used_keys: {type: "[]string", optional: true, doc: The key of every question ever asked.}
  cancelling:
    doc: Cancellation was asked for and the worker has yet to acknowledge it.
    timeout: {after: data.grace, event: acknowledge}
  completed:
    final: true
    data: {result: json.RawMessage}
  faulted:
    final: true
    data: {fault: Fault}

events:
  pause:
  resume:
  retry:
  restart:
  send:
  await_reply:
  report:
    args: {progress: int, message: string}
  complete:
    args: {result: json.RawMessage}
  fail:
    args: {fault: Fault}
  cancel:
  acknowledge:
  heartbeat:
    doc: The worker is alive, and says what it is doing.
    args: {message: string}
  launch:
    doc: The worker has started outside work.
    args: {token: string}
  ask:
    doc: Replaces the questions. Asking none withdraws them.
    args: {questions: "map[string]json.RawMessage", input_state: string}
  answer:
    doc: Answers any number of questions in one move.
    args: {answers: "[]Answer"}
  expire:
  lose:

transitions:
  - {from: working, event: pause, to: paused}
  - {from: paused, event: resume, to: working}
  - from: in_reply
    event: fail
    to: backing_off
    guard: event.fault.Kind == FaultKindFailed && data.attempt <= data.retries
    set: {launch_token: '""'}
  - {from: in_reply, event: restart, to: due}
  - {from: backing_off, event: retry, to: due}
  - {from: [ready, due], event: send, to: in_send, set: {attempt: data.attempt + 1}}
  - {from: in_send, event: await_reply, to: in_reply}

  - from: working
    event: complete
    guard: # which panics if retries is -1
      if: 'string(event.result) != `"refuse me"` && 1/(data.retries+1) >= 0'
      else: that result will not do
    to: completed
    set: {progress: 1000, progress_known: true}

  - from: any
    event: fail
    to: faulted
    guard:
      if: event.fault.Kind != FaultKindCancelled
      else: only an acknowledged cancel ends a task as cancelled

  - from: any
    event: report
    guard:
      - if: event.progress >= 0 && event.progress <= 1000
        else: progress must be between 0 and 1000
      - if: len(event.message) <= 4096
        else: the message is longer than 4096 bytes
    set: {progress: event.progress, message: event.message, progress_known: true}

  - from: [runnable, in_send, in_reply]
    event: cancel
    to: cancelling
    guard:
      if: data.cancellable
      else: this task cannot be cancelled
  - {from: [cancelling, completed, faulted], event: cancel, ignore: true}

  - from: cancelling
    event: acknowledge
    to: faulted
    set:
      fault: 'Fault{Kind: FaultKindCancelled, Message: "cancelled at a checkpoint"}'

  - from: [in_send, in_reply, cancelling]
    event: heartbeat
    guard:
      if: len(event.message) <= 4096
      else: the message is longer than 4096 bytes
    set: {message: event.message}

  # Also while cancelling, so that the canceller learns what there is to stop.
  - from: [in_reply, cancelling]
    event: launch
    guard:
      if: data.launch_token == ""
      else: the task already has a launch token
    set: {launch_token: event.token}

  - from: in_reply
    event: ask
    guard:
      if: '!slices.ContainsFunc(data.used_keys, func(key string) bool { _, again := event.questions[key]; return again })'
      else: a question's key cannot be used twice
    set:
      questions: event.questions
      input_state: event.input_state
      answers: nil
      used_keys: slices.Concat(data.used_keys, slices.Sorted(maps.Keys(event.questions)))

  # An answer counts if its question is open. Any other is skipped.
  - from: in_reply
    event: answer
    guard: |-
      slices.ContainsFunc(event.answers, func(a Answer) bool {
        _, asked := data.questions[a.Key]
        return asked && !slices.ContainsFunc(data.answers, func(b Answer) bool { return b.Key == a.Key })
      })
    set:
      answers: |-
        func() []Answer {
          taken := slices.Clone(data.answers)
          for _, a := range event.answers {
            _, asked := data.questions[a.Key]
            if asked && !slices.ContainsFunc(taken, func(b Answer) bool { return b.Key == a.Key }) {
              taken = append(taken, a)
            }
          }
          return taken
        }()
  - {from: [runnable, in_send, in_reply, cancelling, completed, faulted], event: answer, ignore: true}

  - from: any
    event: expire
    to: faulted
    set:
      fault: 'Fault{Kind: FaultKindExpired, Message: "not finished within its time to live"}'

  - from: [due, in_send, in_reply]
    event: lose
    to: faulted
    set:
      fault: 'Fault{Kind: FaultKindLost, Message: "its worker is gone"}'

invariants:
  progress_in_range: data.progress >= 0 && data.progress <= 1000

claims:
  - {from: cancelling, never: completed}
  - {to: completed, only_through: in_reply}
