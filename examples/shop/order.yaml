machine: order
doc: An order, which is paid for and shipped side by side.
imports: [time]

data:
  customer: {type: string, index: true}
  cents: int64
  pay_by: time.Time

invariants:
  has_a_customer: data.customer != ""
  costs_something: data.cents > 0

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
          charging: {data: {card: string}}
          paid: {final: true, data: {receipt: string}}
      shipping:
        initial: packing
        states: {packing: , shipped: , delivered: {final: true}}
      resume: {history: deep}
  on_hold:
  closed: {final: true, data: {receipt: string}}
  lapsed: {final: true}

events:
  # From people.
  pay: {args: {card: {type: string, doc: The provider's token for one payment.}}}
  hold:
  release:
  # From the payment provider.
  charged: {internal: true, args: {receipt: string}}
  declined: {internal: true, args: {card: string}}
  # From the carrier.
  ship: {internal: true}
  deliver: {internal: true}
  # From the clock.
  remind: {internal: true}
  lapse: {internal: true}

transitions:
  - {from: unpaid, event: pay, to: charging}
  - {from: unpaid, event: remind, set: {}}
  - {from: unpaid, event: lapse, to: lapsed}
  - {from: charging, event: charged, to: paid}
  - {from: charging, event: declined, to: unpaid, guard: event.card == data.card}

  - {from: packing, event: ship, to: shipped, guard: {in: paid, else: the order is not paid}}
  - {from: shipped, event: deliver, to: delivered}
  # A webhook can overtake the one before it.
  - {from: packing, event: deliver, defer: true}

  - {from: open, done: true, to: closed, guard: {in: paid}, set: {receipt: data.receipt}}

  # A hold stops the order but not the world, so news waits for the release.
  - {from: open, event: hold, to: on_hold}
  - {from: on_hold, event: [charged, declined, ship, deliver], defer: true}
  - {from: on_hold, event: release, to: resume}
  # A release asks the provider again, so its answer can come twice.
  - {from: [paid, closed], event: charged, ignore: true}
  - {from: [payment, closed, lapsed], event: declined, ignore: true}

claims:
  - {never_together: [unpaid, shipped]}
  - {to: closed, only_through: charging}
