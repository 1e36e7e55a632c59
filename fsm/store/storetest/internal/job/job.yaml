machine: job
doc: A job whose timeouts take their lengths from its data.
imports: [encoding/json, time]

data:
  count: {type: int, index: true}
  note: {type: string, index: true}
  payload: json.RawMessage
  ttl: time.Duration
  lease: time.Duration
  cache: {type: string, transient: true}

timeout: {after: data.ttl, event: expire}
initial: queued

states:
  queued:
  active:
    initial: running
    timeout: {after: data.lease, event: lose, reset_on: [heartbeat]}
    states:
      running:
      paused:
  ticking:
    doc: Its timeout starts itself again.
    timeout: {after: data.lease, event: tick}
  fragile:
    doc: Its timeout panics while count is zero.
    timeout: {after: data.lease, event: shatter}
  dozing:
    doc: Its timeout is ignored.
    timeout: {after: data.lease, event: nudge}
  done: {final: true}
  failed: {final: true}

events:
  start:
  pause:
  resume:
  release:
  heartbeat:
  finish:
  add:
    args: {n: int}
  divide:
    args: {n: int}
  annotate:
    args: {note: string, payload: json.RawMessage}
  remember:
    args:
      cache: {type: string, transient: true}
  wind:
  crack:
  doze:
  expire:
  lose:
  tick:
  shatter:
  nudge:

transitions:
  - {from: queued, event: start, to: active}
  - {from: running, event: pause, to: paused}
  - {from: paused, event: resume, to: running}
  - {from: active, event: release, to: queued}
  - from: active
    event: heartbeat
    set: {count: data.count}
  - {from: any, event: finish, to: done}
  - {from: done, event: finish, ignore: true}
  - from: any
    event: add
    guard: {if: event.n > 0, else: only a positive number can be added}
    set: {count: data.count + event.n}
  - from: any
    event: divide
    set: {count: data.count / event.n}
  - from: any
    event: annotate
    set: {note: event.note, payload: event.payload}
  - from: any
    event: remember
    set: {note: event.cache, cache: '"remembered"'}
  - {from: queued, event: wind, to: ticking}
  - {from: queued, event: crack, to: fragile}
  - {from: queued, event: doze, to: dozing}
  - {from: any, event: expire, to: failed}
  - {from: active, event: lose, to: failed}
  - from: ticking
    event: tick
    to: ticking
    set: {count: data.count + 1}
  - from: fragile
    event: shatter
    to: queued
    set: {count: 1 / data.count}
  - {from: dozing, event: nudge, ignore: true}
