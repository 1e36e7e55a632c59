# A state, an event, a field and an argument have new names. The state legacy
# is gone, and there is a new invariant.
machine: order
imports: [encoding/json, time]

data:
  lines: {type: int, was: [items]}
  hold: time.Duration
  ttl: time.Duration
  extra: json.RawMessage

timeout: {after: data.ttl, event: abandon}
initial: open

states:
  open:
  reserved:
    was: [held]
    timeout: {after: data.hold, event: lapse}
  paid:
    final: true
    data: {receipt: string}
  abandoned: {final: true}

events:
  add_line:
    was: [add]
    args:
      sku: {type: string, was: [token]}
  reserve:
  lapse:
  pay:
    args: {receipt: string}
  abandon:

transitions:
  - from: any
    event: add_line
    set: {lines: data.lines + 1}
  - {from: open, event: reserve, to: reserved}
  - {from: reserved, event: lapse, to: open}
  - {from: any, event: pay, to: paid}
  - {from: any, event: abandon, to: abandoned}

invariants:
  not_negative: data.lines >= 0
