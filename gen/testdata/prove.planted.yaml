# Bugs that depend on data, each planted in the spec of an example.
#
#   spec   the example, from the root of the repository
#   setup  edits after which nothing is broken yet, as [text, replacement]
#   bug    the edit that plants it
#   finds  the check that must then be broken

- name: a retry too many after a failure
  spec: examples/job/job.yaml
  bug: ['[*current, data.attempt < data', '[*current, data.attempt <= data']
  finds: invariant

- name: a retry too many after a stall
  spec: examples/job/job.yaml
  bug: ['guard: data.attempt < data', 'guard: data.attempt <= data']
  finds: invariant

- name: a new job that has used up its attempts
  spec: examples/job/job.yaml
  bug: ['start: 0, ', '']
  finds: invariant

- name: a gap between two guards
  spec: examples/job/job.yaml
  setup:
    - ['  queued:', "  queued:\n  crashed:"]
    - ["  abandon:\n", "  abandon:\n  crash:\n  decide:\n"]
    - - "transitions:\n"
      - |
        transitions:
          - {from: running, event: crash, to: crashed}
          - {from: crashed, event: decide, to: backing_off, guard: data.attempt < data.limits.Attempts}
          - {from: crashed, event: decide, to: failed, guard: data.attempt >= data.limits.Attempts}
  bug: ['data.attempt >= data', 'data.attempt > data']
  finds: stuck

- name: a delay that divides by the retries so far
  spec: examples/job/job.yaml
  setup: [['fsm.Backoff(data.limits.FirstDelay, data.limits.MaxDelay, data.attempt)', 'fsm.Backoff(data.limits.FirstDelay/time.Duration(data.attempt), data.limits.MaxDelay, 1)']]
  bug: ['Duration(data.attempt)', 'Duration(data.attempt-1)']
  finds: panic

- name: a delay that grows past what a duration holds
  spec: examples/job/job.yaml
  bug: ['fsm.Backoff(data.limits.FirstDelay,', 'fsm.Backoff(data.limits.FirstDelay<<data.attempt,']
  finds: overflow

- name: a last row that waits for an attempt that never comes
  spec: examples/job/job.yaml
  bug: ["to: failed\n    guard: *current", "to: failed\n    guard: [*current, data.attempt > data.limits.Attempts]"]
  finds: dead-row

- name: a limit of 300 attempts that is off by one
  spec: examples/job/job.yaml
  setup:
    - ['[*current, data.attempt < data.limits.Attempts]', '[*current, data.attempt < 300]']
    - ['guard: data.attempt < data.limits.Attempts', 'guard: data.attempt < 300']
    - ['data.attempt <= data.limits.Attempts', 'data.attempt <= 300']
  bug: ['[*current, data.attempt < 300]', '[*current, data.attempt <= 300]']
  finds: invariant

- name: a byte that counts failures up to any threshold
  spec: examples/breaker/circuit.yaml
  setup:
    - ['failures: {type: int, optional: true}', 'failures: {type: uint8, start: 0}']
    - ['data.failures+1 < data.threshold', 'int(data.failures)+1 < data.threshold']
    - ['data.cooldown > 0', 'data.cooldown > 0 && data.threshold <= 256']
  bug: [' && data.threshold <= 256', '']
  finds: overflow

- name: a circuit that stays closed for one failure too many
  spec: examples/breaker/circuit.yaml
  setup:
    - ['failures: {type: int, optional: true}', "failures: {type: int, start: 0}\n    invariants: {below_threshold: data.failures < data.threshold}"]
  bug: ['data.failures+1 < data.threshold', 'data.failures < data.threshold']
  finds: invariant

- name: a probe that closes only a circuit that never opened
  spec: examples/breaker/circuit.yaml
  setup: [['trips: {type: int, ', 'trips: {type: int, start: 0, ']]
  bug: ['guard: event.trips == data.trips, to: closed', 'guard: event.trips == data.trips && data.trips < 1, to: closed']
  finds: dead-row

- name: a cooldown that doubles without a cap
  spec: examples/breaker/circuit.yaml
  setup: [['give_up, to: open, set: {', "give_up, to: open, set: {cooldown: 'min(data.cooldown, time.Hour) * 2', "]]
  bug: ['min(data.cooldown, time.Hour) * 2', 'min(data.cooldown * 2, time.Hour)']
  finds: invariant

- name: a quota that a huge batch wraps its way through
  spec: examples/connection/link.yaml
  setup:
    - ['sent: {type: int, ', 'sent: {type: uint16, start: 0, ']
    - ["  send:\n", "  send: {args: {lines: uint16}}\n"]
    - ['guard: {if: data.conn != nil, else: the connection was lost in a restart}', 'guard: event.lines <= 1000 - data.sent']
    - ['data.sent + 1', 'data.sent + event.lines']
  bug: ['event.lines <= 1000 - data.sent', 'data.sent + event.lines <= 1000']
  finds: overflow

- name: a link that can neither connect nor retire at its quota
  spec: examples/connection/link.yaml
  setup:
    - ['sent: {type: int, ', 'sent: {type: int, start: 0, ']
    - ["  down:\n", "  down:\n  retired: {final: true}\n"]
    - ["  drop:\n", "  drop:\n  retire:\n"]
    - ['event: connect, to: up}', "event: connect, to: up, guard: data.sent < 50}\n  - {from: down, event: retire, to: retired, guard: data.sent >= 50}"]
  bug: ['data.sent >= 50', 'data.sent > 50']
  finds: stuck

- name: an average over no lines
  spec: examples/connection/link.yaml
  setup:
    - ['  idle_limit: time.Duration', "  idle_limit: time.Duration\n  per_line: time.Duration"]
    - ['{from: up, event: drop, to: down}', "{from: up, event: drop, to: down, set: {per_line: 'data.idle_limit / time.Duration(max(data.sent, 1))'}}"]
  bug: ['max(data.sent, 1)', 'max(data.sent, 0)']
  finds: panic

- name: part payments whose sum wraps
  spec: examples/order/order.yaml
  setup:
    - ['  total_cents: int64', "  total_cents: int64\n  paid_cents: {type: int64, start: 0}"]
    - ["transitions:\n", "transitions:\n  - {from: placed, event: pay, guard: [event.cents > 0, event.cents < data.total_cents - data.paid_cents], set: {paid_cents: data.paid_cents + event.cents}}\n"]
  bug: ['event.cents < data.total_cents - data.paid_cents', 'data.paid_cents + event.cents < data.total_cents']
  finds: overflow

- name: a fee that is larger than the refund
  spec: examples/order/order.yaml
  setup:
    - ['{type: int64, optional: true}', "{type: int64, optional: true}\n    invariants: {refund_is_owed: data.refund_cents >= 0}"]
    - ['{refund_cents: data.total_cents}', "{refund_cents: 'max(data.total_cents - 499, 0)'}"]
  bug: ['max(data.total_cents - 499, 0)', 'data.total_cents - 499']
  finds: invariant

- name: a bug behind one computed amount
  spec: examples/order/order.yaml
  setup:
    - ['  total_cents: int64', "  total_cents: int64\n  points: {type: int64, start: 0}"]
    - ['data.total_cents > 0', "data.total_cents > 0 && data.total_cents < 1e9\n  points_are_earned: data.points >= 0"]
    - ["transitions:\n", "transitions:\n  - {from: placed, event: pay, to: paid, guard: event.cents == data.total_cents*119/100 + 495, set: {points: event.cents - data.total_cents}}\n"]
  bug: ['event.cents - data.total_cents', 'data.total_cents - event.cents']
  finds: invariant

- name: a flag that the caller can set to skip payment
  spec: examples/order/order.yaml
  setup:
    - ['  total_cents: int64', "  total_cents: int64\n  settled: {type: bool, start: false}"]
    - ['{from: paid, event: ship, to: shipped}', '{from: [placed, paid], event: ship, to: shipped, guard: data.settled}']
    - ['    to: paid', "    to: paid\n    set: {settled: true}"]
    - ['only_through: paid}', 'only_through: paid, with_data: true}']
  bug: ['{type: bool, start: false}', 'bool']
  finds: claim

- name: a refund that does not fit the field of the ledger
  spec: examples/order/order.yaml
  setup:
    - ['refund_cents: {type: int64,', 'refund_cents: {type: int32,']
    - ['{refund_cents: data.total_cents}', '{refund_cents: int32(data.total_cents)}']
    - ['data.total_cents > 0', 'data.total_cents > 0 && data.total_cents <= 2e9']
  bug: ['2e9', '3e9']
  finds: overflow

- name: a tolerance of one cent that ships an unpaid order
  spec: examples/shop/order.yaml
  setup:
    - ['  cents: int64', "  cents: int64\n  settled: {type: int64, start: 0}"]
    - ['event: charged, to: paid}', 'event: charged, to: paid, set: {settled: data.cents}}']
    - ['guard: {in: paid, else: the order is not paid}', 'guard: data.settled >= data.cents']
    - ['[unpaid, shipped]}', '[unpaid, shipped], with_data: true}']
  bug: ['data.settled >= data.cents', 'data.settled >= data.cents-1']
  finds: claim

- name: a hold that cannot be released after the twentieth
  spec: examples/shop/order.yaml
  setup:
    - ['  cents: int64', "  cents: int64\n  holds: {type: int, start: 0}"]
    - ['event: hold, to: on_hold}', 'event: hold, to: on_hold, guard: data.holds < 20, set: {holds: data.holds + 1}}']
    - ['event: release, to: resume}', 'event: release, to: resume, guard: data.holds <= 20}']
  bug: ['data.holds <= 20', 'data.holds < 20']
  finds: stuck

- name: a payment at the very instant of the deadline
  spec: examples/shop/order.yaml
  setup:
    - ['charging: {data: {card: string}}', 'charging: {data: {card: string, at: time.Time}, invariants: {in_time: data.at.Before(data.pay_by)}}']
    - ['pay: {args: {', 'pay: {args: {at: {type: time.Time, now: true}, ']
    - ['event: pay, to: charging}', "event: pay, to: charging, guard: 'event.at.Before(data.pay_by)'}"]
  bug: ['event.at.Before(data.pay_by)', '!event.at.After(data.pay_by)']
  finds: invariant

- name: a history that brings back a charge for an old price
  spec: examples/shop/order.yaml
  setup:
    - ['charging: {data: {card: string}}', 'charging: {data: {card: string, amount: {type: int64, start: data.cents}}, invariants: {right_amount: data.amount >= data.cents}}']
    - ["  release:\n", "  release:\n  reprice: {args: {cents: int64}}\n"]
    - ["transitions:\n", "transitions:\n  - {from: on_hold, event: reprice, guard: [event.cents > 0, event.cents < data.cents], set: {cents: event.cents}}\n"]
  bug: ['event.cents < data.cents', 'event.cents != data.cents']
  finds: invariant

- name: a drain that starts with nothing to drain
  spec: examples/lifecycles/operation/operation.yaml
  setup:
    - ["data:\n  percent", "data:\n  workers: uint8\n  percent"]
    - ['{from: any, event: fail', '{from: [pending, running], event: fail']
    - ['{from: running, event: cancel, to: cancelling}', "{from: running, event: cancel, to: cancelling, guard: data.workers > 0}\n  - {from: running, event: cancel, to: cancelled, guard: data.workers == 0}"]
    - ['[acknowledge, finish], to: cancelled}', "[acknowledge, finish], to: cancelled, guard: data.workers == 1}\n  - {from: cancelling, event: acknowledge, guard: data.workers > 1, set: {workers: data.workers - 1}}"]
  bug: [', guard: data.workers > 0', ', guard: data.percent < 100']
  finds: stuck

- name: two automatic rows whose guards overlap in one value
  spec: examples/published/kafka/task.yaml
  setup:
    - ['initial: created', "data: {lag: int}\ninitial: created"]
    - ["transitions:\n", "transitions:\n  - {from: restoring, auto: true, to: running, guard: data.lag*2 < 7300}\n  - {from: running, auto: true, to: restoring, guard: data.lag >= 3650}\n"]
    - ["claims:\n", "invariants: {lag_is_known: data.lag >= 0 && data.lag < 1e9}\nclaims:\n"]
  bug: ['data.lag*2 < 7300', 'data.lag*2 <= 7300']
  finds: endless-move

- name: the second of at least one key
  spec: examples/lifecycles/mcptask/task.yaml
  setup:
    - ['initial: working', "data: {last: string}\ninitial: working"]
    - ['    to: input_required', "    to: input_required\n    set: {last: 'event.keys[len(event.keys)-1]'}"]
  bug: ['len(event.keys)-1', '1']
  finds: panic

- name: a guard that is looser than the invariant
  spec: tasks.yaml
  bug: ['event.progress <= 1000', 'event.progress <= 1024']
  finds: invariant

- name: an or that takes every kind of fault
  spec: tasks.yaml
  setup:
    - ["transitions:\n", "transitions:\n  - {from: any, event: fail, ignore: true, guard: event.fault.Kind != FaultKindFailed && event.fault.Kind != FaultKindLost}\n"]
  bug: ['FaultKindFailed &&', 'FaultKindFailed ||']
  finds: dead-row

- name: a mask that leaves a kind of exit code undecided
  spec: examples/published/yarn/container.yaml
  setup:
    - ["  running:\n", "  running:\n  exited: {data: {status: uint16}}\n"]
    - ["  kill:\n", "  kill:\n  exit: {args: {status: uint16}}\n  reap:\n"]
    - - '  - {from: any, event: kill, to: killed}'
      - |2
          - {from: [new, reserved, allocated, acquired, running], event: kill, to: killed}
          - {from: running, event: exit, to: exited}
          - {from: exited, event: reap, to: completed, guard: data.status&0x7f == 0}
          - {from: exited, event: reap, to: killed, guard: data.status&0x7f != 0}
  bug: ['data.status&0x7f == 0', 'data.status&0xff == 0']
  finds: stuck
