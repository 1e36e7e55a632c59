machine: probe
doc: A machine whose expressions call back into the test.

data:
  spy: {type: Spy, transient: true}
  count: int

initial: idle

states:
  idle:
  left:
  right:
  timed:
    timeout: {after: data.spy.second(), event: expire}
  dozing:
    timeout: {after: 1s, event: stir}

events:
  add:
  choose:
  pick:
    args: {n: int}
  arm:
  expire:
  doze:
  stir:
  reset:

transitions:
  - {from: any, event: add, set: {count: data.spy.next(data.count)}}

  - {from: idle, event: choose, to: left, guard: data.spy.holds("left")}
  - from: idle
    event: choose
    to: right
    guard: {if: data.spy.holds("right"), else: neither way is open}

  - from: idle
    event: pick
    to: left
    guard: [event.n > 0, data.spy.holds("pick")]

  - {from: idle, event: arm, to: timed}
  - {from: timed, event: expire, to: idle, set: {count: data.spy.next(data.count)}}
  - {from: idle, event: doze, to: dozing}
  - {from: dozing, event: stir, ignore: true}
  - {from: [left, right, dozing], event: reset, to: idle}

invariants:
  few: data.count <= 1000000
