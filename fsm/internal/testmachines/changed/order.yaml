# The state open once had only the states that are now in its region payment. It then gained
# shipping, where packed has since been split, and last invoicing.
machine: order
data:
  country: string
  express: {type: bool, retired: true}
initial: open
states:
  open:
    parallel: true
    states:
      invoicing:
        initial: uninvoiced
        backfill: [{name: invoiced, if: data.payment == OrderStatePaid}, uninvoiced]
        states:
          uninvoiced:
          invoiced: {data: {number: {type: string, backfill: 'data.country + "-0"'}}}
      payment:
        initial: unpaid
        states:
          unpaid:
          paid:
            data:
              slip: {type: int, retired: true}
              receipt: {type: string, backfill: 'string(rune(''a'' + data.slip))'}
      shipping:
        was: [delivery]
        initial: packing
        backfill: packing
        states:
          packing:
          packed_export: {was: [{name: packed, if: data.country != "DE"}]}
          packed_domestic: {was: [packed]}
          in_transit:
            parallel: true
            states:
              carriage: {initial: driving, states: {driving: , arrived: }}
              tracking: {initial: untracked, backfill: untracked, states: {untracked: , tracked: }}
      resume: {history: deep}
  on_hold:
    initial: waiting
    states:
      waiting: {was: [paused]}
      hurried:
        was: [{name: paused, if: data.express}]
        data: {level: {type: int, optional: true, backfill: 2}}
      again: {history: shallow}
  closed: {final: true}
events:
  pay: {args: {receipt: string}}
  invoice: {args: {number: {type: string, backfill: '"old " + event.code'}, code: {type: string, retired: true}}}
  pack:
  ship:
  arrive:
  track:
  hold:
  hurry:
  release:
  close:
transitions:
  - {from: unpaid, event: pay, to: paid}
  - {from: uninvoiced, event: invoice, to: invoiced}
  - {from: on_hold, event: invoice, defer: true}
  - {from: packing, event: pack, to: packed_export, guard: data.country != "DE"}
  - {from: packing, event: pack, to: packed_domestic}
  - {from: [packed_export, packed_domestic], event: ship, to: in_transit}
  - {from: driving, event: arrive, to: arrived}
  - {from: untracked, event: track, to: tracked}
  - {from: open, event: hold, to: again}
  - {from: waiting, event: hurry, to: hurried}
  - {from: on_hold, event: release, to: resume}
  - {from: open, event: close, to: closed}
