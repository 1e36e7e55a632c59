machine: order
doc: An order in a shop, kept in a row of the shop's own table.

data:
  total_cents: int64

initial: placed

states:
  placed:
  paid:
  shipped:
    data: {tracking: string}
  delivered:
    final: true
  cancelled:
    final: true
    data:
      refund_cents: {type: int64, optional: true}

events:
  pay:
    args: {cents: int64}
  ship:
    args: {tracking: string}
  deliver:
  cancel:

transitions:
  - from: placed
    event: pay
    to: paid
    guard:
      if: event.cents == data.total_cents
      else: the payment does not match the total
  - {from: paid, event: ship, to: shipped}
  - {from: shipped, event: deliver, to: delivered}

  - {from: placed, event: cancel, to: cancelled}
  - {from: paid, event: cancel, to: cancelled, set: {refund_cents: data.total_cents}}
  - {from: cancelled, event: cancel, ignore: true}

invariants:
  total_is_positive: data.total_cents > 0

claims:
  - {to: shipped, only_through: paid}
  - {from: shipped, never: cancelled}
