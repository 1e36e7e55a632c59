machine: order
imports: [time]

data:
  customer: {type: string, index: true}
  remind_at: time.Time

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
              - {after: 1d, event: lapse}
              - {at: data.remind_at, event: remind}
          paid: {final: true}
      shipping:
        initial: packing
        states: {packing: , shipped: , delivered: {final: true}}
  closed: {final: true}
  lapsed: {final: true}

events:
  postpone: {args: {until: time.Time}}
  pay:
  remind:
  lapse:
  ship:
  deliver:

transitions:
  - {from: unpaid, event: pay, to: paid}
  - {from: unpaid, event: postpone, set: {remind_at: event.until}}
  - {from: unpaid, event: remind, set: {}}
  - {from: unpaid, event: lapse, to: lapsed}
  - {from: packing, event: ship, to: shipped}
  - {from: packing, event: deliver, defer: true}
  - {from: shipped, event: deliver, to: delivered}
  - {from: open, done: true, to: closed}
