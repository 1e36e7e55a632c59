machine: order
initial: open
states:
  open:
    parallel: true
    states:
      payment:
        initial: charging
        states: {charging: , checking: {data: {receipt: string}}, paid: {final: true}}
      shipping:
        initial: packing
        states: {packing: , shipped: {final: true}}
      resume: {history: deep}
  on_hold:
  closed: {final: true}
events: {charged: {args: {receipt: string}}, ship: , hold: , release: }
transitions:
  - {from: charging, event: charged, to: checking}
  - {from: checking, auto: true, to: paid}
  - {from: packing, event: ship, to: shipped}
  - {from: on_hold, event: charged, defer: true}
  - {from: open, event: hold, to: on_hold}
  - {from: on_hold, event: release, to: resume}
  - {from: open, done: true, to: closed}
