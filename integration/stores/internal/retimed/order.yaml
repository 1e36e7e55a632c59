# The states open and legacy have gained timeouts, and held has lost its own, with
# the event lapse. add counts two items.
machine: order
imports: [encoding/json, time]

data:
  items: int
  hold: time.Duration
  ttl: time.Duration
  extra: json.RawMessage

timeout: {after: data.ttl, event: abandon}
initial: open

states:
  open:
    timeout: {after: 1h, event: remind}
  held:
  legacy:
    timeout: {after: 10m, event: abandon}
  paid:
    final: true
    data: {receipt: string}
  abandoned: {final: true}

events:
  add:
    args: {token: string}
  reserve:
  release:
  remind:
  archive:
  pay:
    args: {receipt: string}
  abandon:

transitions:
  - from: any
    event: add
    set: {items: data.items + 2}
  - {from: open, event: reserve, to: held}
  - {from: held, event: release, to: open}
  - {from: open, event: remind, set: {}}
  - {from: open, event: archive, to: legacy}
  - {from: any, event: pay, to: paid}
  - {from: any, event: abandon, to: abandoned}
