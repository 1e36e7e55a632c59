machine: order
imports: [encoding/json, time]

data:
  items: {type: int, index: true}
  hold: time.Duration
  ttl: time.Duration
  extra: json.RawMessage

timeout: {after: data.ttl, event: abandon}
initial: open

states:
  open:
  held:
    timeout: {after: data.hold, event: lapse}
  legacy:
  paid:
    final: true
    data: {receipt: string}
  abandoned: {final: true}

events:
  add:
    args: {token: string}
  reserve:
  lapse:
  archive:
  pay:
    args: {receipt: string}
  abandon:

transitions:
  - from: any
    event: add
    set: {items: data.items + 1}
  - {from: open, event: reserve, to: held}
  - {from: held, event: lapse, to: open}
  - {from: open, event: archive, to: legacy}
  - {from: any, event: pay, to: paid}
  - {from: any, event: abandon, to: abandoned}
