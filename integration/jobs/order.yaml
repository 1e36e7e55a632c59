machine: order
imports: [time]

data:
  email: string
  delay: time.Duration
  notes: int
  receipt: string
  tries: int

initial: cart

states:
  cart:
    timeout: {after: data.delay, event: checkout}
  open:
    initial: charging
    states:
      charging:
      declined:
        data: {reason: string}
  on_hold:
  paid: {final: true}
  cancelled: {final: true}

events:
  checkout:
  charged: {args: {receipt: string}}
  decline: {args: {reason: string}}
  retry:
  restart:
  note: {args: {text: string}}
  hold:
  release:
  cancel:

transitions:
  - {from: cart, event: checkout, to: open}
  - {from: charging, event: charged, to: paid, set: {receipt: event.receipt}}
  - {from: charging, event: decline, to: declined}
  - {from: declined, event: retry, to: charging, set: {tries: data.tries + 1}}
  - {from: charging, event: restart, to: charging}
  - {from: any, event: note, set: {notes: data.notes + 1}}
  - {from: any, event: cancel, to: cancelled}
  - {from: charging, event: hold, to: on_hold}
  - {from: on_hold, event: charged, set: {receipt: event.receipt}}
  - {from: on_hold, event: decline, ignore: true}
  - {from: on_hold, event: release, to: paid, guard: data.receipt != ""}
  - {from: on_hold, event: release, to: charging}
  - {from: paid, event: charged, ignore: true}
