machine: order
doc: An order that is paid and shipped apart, can be put on hold, and gets its events out of turn.
imports: [time]

types:
  Carrier: [post, courier, freight]
  Address: {street: string, city: string, door_code: string}

data:
  customer: {type: string, index: true}
  express: {type: bool, index: true}
  cents: int64
  address: Address
  pay_by: time.Time
  note: string

initial: open
states:
  open:
    parallel: true
    states:
      payment:
        initial: unpaid
        states:
          unpaid:
            timeout:
              - {after: 1d, event: remind}
              - {at: data.pay_by, event: lapse}
          paid: {final: true, data: {receipt: string}}
      shipping:
        initial: packing
        states:
          packing:
          shipped: {data: {carrier: Carrier}}
          delivered: {final: true}
      resume: {history: deep}
  on_hold:
  closed: {final: true}
  lapsed: {final: true}

events:
  pay: {args: {receipt: string}}
  ship: {args: {carrier: Carrier}}
  deliver: {args: {signed_by: string}}
  amend: {args: {cents: int64, express: bool, pay_by: time.Time, address: Address}}
  hold:
  release:
  remind: {internal: true}
  lapse: {internal: true}

transitions:
  - {from: unpaid, event: pay, to: paid}
  - {from: unpaid, event: remind, set: {}}
  - {from: unpaid, event: lapse, to: lapsed}
  - from: packing
    event: amend
    guard: {if: event.cents > 0, else: an order costs something}
    set: {cents: event.cents, express: event.express, pay_by: event.pay_by, address: event.address}
  - {from: packing, event: ship, to: shipped, guard: {in: paid, else: the order is not paid}}
  - {from: shipped, event: deliver, to: delivered}
  - {from: [packing, on_hold], event: deliver, defer: true}
  - {from: open, event: hold, to: on_hold}
  - {from: on_hold, event: release, to: resume}
  - {from: open, done: true, to: closed}

invariants:
  not_negative: data.cents >= 0

claims:
  - {never_together: [unpaid, shipped]}
