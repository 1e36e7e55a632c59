machine: order
imports: [time]

data:
  address: {type: string, was: [email]}
  delay: time.Duration
  notes: int
  receipt: string
  tries: int

initial: cart

states:
  cart:
    timeout: {after: data.delay, event: submit}
  active:
    was: [open]
    initial: billing
    states:
      billing: {was: [charging]}
      declined:
        data: {reason: string}
  on_hold:
  paid: {final: true}
  cancelled: {final: true}

events:
  submit: {was: [checkout]}
  charged: {args: {receipt: string}}
  decline: {args: {reason: string}}
  retry:
  restart:
  note: {args: {text: string}}
  hold:
  release:
  cancel:

transitions:
  - {from: cart, event: submit, to: active}
  - {from: billing, event: charged, to: paid, set: {receipt: event.receipt}}
  - {from: billing, event: decline, to: declined}
  - {from: declined, event: retry, to: billing, set: {tries: data.tries + 1}}
  - {from: billing, event: restart, to: billing}
  - {from: any, event: note, set: {notes: data.notes + 1}}
  - {from: any, event: cancel, to: cancelled}
  - {from: billing, event: hold, to: on_hold}
  - {from: on_hold, event: charged, set: {receipt: event.receipt}}
  - {from: on_hold, event: decline, ignore: true}
  - {from: on_hold, event: release, to: paid, guard: data.receipt != ""}
  - {from: on_hold, event: release, to: billing}
  - {from: paid, event: charged, ignore: true}
