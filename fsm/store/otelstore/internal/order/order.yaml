machine: order
data: {customer: string, gone: bool}
invariants:
  patience: '!data.gone || data.customer != "patient"'
initial: open

states:
  open:
    initial: unpaid
    states:
      unpaid:
        timeout: {after: 1h, event: lapse}
      paid:
  lapsed: {final: true}
  shipped: {final: true}

events:
  pay: {args: {receipt: string}}
  lapse:
  ship:

transitions:
  - {from: unpaid, event: pay, to: paid, guard: event.receipt != ""}
  - {from: paid, event: pay, ignore: true}
  - {from: unpaid, event: lapse, to: lapsed, set: {gone: true}}
  - {from: paid, event: ship, to: shipped}
