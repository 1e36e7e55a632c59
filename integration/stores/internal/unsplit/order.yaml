machine: order
data: {country: string, amount: float64, tier: {type: string, omit_zero: true, index: true}}
initial: open
states:
  open:
  packed: {timeout: [{after: 2h, event: send}, {after: 1h, event: add}]}
  sent: {final: true}
events: {add: {args: {euros: {type: float64, optional: true}}}, pack: , send: }
transitions:
  - {from: any, event: add, set: {amount: data.amount + event.euros}}
  - {from: open, event: pack, to: packed}
  - {from: packed, event: send, to: sent}
