machine: order
imports: [math]
data:
  country: string
  currency: {type: string, backfill: '"EUR"', index: true}
  amount: {type: float64, retired: true}
  cents: {type: int64, backfill: int64(math.Round(data.amount * 100))}
  note: {type: string, omit_zero: true}
  tier: {type: string, backfill: '"basic"', index: true}
initial: open
states:
  open:
  packed_export:
    was: [{name: packed, if: data.country != "DE"}]
    timeout: [{after: 2h, event: declare}, {after: 1h, event: add}]
  packed_domestic:
    was: [packed]
    timeout: {after: 2h, event: send}
  declared: {final: true}
  sent: {final: true}
events:
  add:
    args:
      euros: {type: float64, retired: true}
      cents: {type: int64, optional: true, backfill: int64(math.Round(event.euros * 100))}
  pack:
  declare:
  send:
transitions:
  - {from: any, event: add, set: {cents: data.cents + event.cents}}
  - {from: open, event: pack, to: packed_export, guard: data.country != "DE"}
  - {from: open, event: pack, to: packed_domestic}
  - {from: packed_export, event: declare, to: declared}
  - {from: packed_domestic, event: send, to: sent}
