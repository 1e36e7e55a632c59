machine: order
data: {country: string, amount: float64}
initial: live
states:
  live:
    parallel: true
    states:
      shipping:
        initial: open
        states:
          open:
          packed_export: {was: [{name: packed, if: data.country != "DE"}], timeout: {after: 2h, event: send}}
          packed_domestic: {was: [packed]}
      payment:
        initial: unpaid
        backfill: [{name: free, if: data.amount == 0}, unpaid]
        states: {unpaid: {timeout: {after: 3h, event: waive}}, free: }
      invoicing: {initial: uninvoiced, backfill: uninvoiced, states: [uninvoiced]}
  sent: {final: true}
events: {add: {args: {euros: {type: float64, optional: true}}}, pack: , send: , waive: }
transitions:
  - {from: any, event: add, set: {amount: data.amount + event.euros}}
  - {from: open, event: pack, to: packed_export, guard: data.country != "DE"}
  - {from: open, event: pack, to: packed_domestic}
  - {from: [packed_export, packed_domestic], event: send, to: sent}
  - {from: unpaid, event: waive, to: free}
