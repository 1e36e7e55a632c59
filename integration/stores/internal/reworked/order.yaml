# The field extra is retired. The state open has gained a timeout that an empty order
# ignores. The state held is split, and only one of its parts has kept the timeout.
machine: order
imports: [encoding/json, time]

data:
  items: int
  hold: time.Duration
  ttl: time.Duration
  extra: {type: json.RawMessage, retired: true}

initial: open

states:
  open:
    timeout: {after: 1h, event: lapse}
  kept:
    was: [{name: held, if: data.items > 0}]
  waiting:
    was: [held]
    timeout: {after: data.hold, event: lapse}
  abandoned: {final: true}

transitions:
  - {from: any, event: add, set: {items: data.items + 1}}
  - {from: open, event: lapse, to: abandoned, guard: data.items > 0}
  - {from: open, event: lapse, ignore: true}
  - {from: open, event: reserve, to: kept, guard: data.items > 0}
  - {from: open, event: reserve, to: waiting}
  - {from: kept, event: release, to: waiting, set: {hold: 0}}
  - {from: waiting, event: lapse, to: open}
