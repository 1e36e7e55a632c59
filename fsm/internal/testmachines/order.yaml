machine: order
doc: An order that is paid and shipped apart, can be put on hold, and gets its events out of turn.
views: true

imports: [time]

data: {pay_by: time.Time}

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
        states: {packing: , shipped: , delivered: {final: true}}
      resume: {history: deep}
  on_hold:
  closed: {final: true}
  lapsed: {final: true}

events: {pay: {args: {receipt: string}}, remind: , lapse: , ship: , deliver: , hold: , release: }

transitions:
  - {from: unpaid, event: pay, to: paid}
  - {from: unpaid, event: remind, set: {}}
  - {from: unpaid, event: lapse, to: lapsed}
  - {from: packing, event: ship, to: shipped, guard: {in: paid, else: the order is not paid}}
  - {from: shipped, event: deliver, to: delivered}
  - {from: [packing, on_hold], event: deliver, defer: true}
  - {from: open, event: hold, to: on_hold}
  - {from: on_hold, event: release, to: resume}
  - {from: open, done: true, to: closed}

claims:
  - {never_together: [unpaid, shipped]}
