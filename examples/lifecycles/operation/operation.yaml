machine: operation
doc: Background work that reports progress, and is asked to stop rather than killed.

data:
  percent: {type: int, doc: How much of the work is done.}

initial: pending

states:
  pending:
  running:
  cancelling:
    doc: Asked to stop, and yet to do so.
  complete:
    final: true
    data: {result: string}
  failed:
    final: true
    data: {reason: string}
  cancelled:
    final: true

events:
  start:
  report:
    args: {percent: int}
  finish:
    args: {result: string}
  fail:
    args: {reason: string}
  cancel:
  acknowledge:
    doc: The worker has seen the cancel, and has stopped.

transitions:
  - {from: pending, event: start, to: running}
  - from: running
    event: report
    guard:
      if: event.percent >= data.percent && event.percent <= 100
      else: progress only rises, and ends at 100
    set: {percent: event.percent}
  - {from: running, event: finish, to: complete, set: {percent: 100}}
  - {from: any, event: fail, to: failed}

  - {from: pending, event: cancel, to: cancelled, doc: There is no worker to wait for.}
  - {from: running, event: cancel, to: cancelling}
  - {from: cancelling, event: [acknowledge, finish], to: cancelled}
  - {from: cancelling, event: report, ignore: true}
  - {from: [cancelling, complete, failed, cancelled], event: cancel, ignore: true}

claims:
  - {from: cancelling, never: complete}
  - {to: complete, only_through: running}
