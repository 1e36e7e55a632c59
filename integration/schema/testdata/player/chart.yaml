machine: chart
doc: Regions in regions, each kind of history, and held events.
initial: open
states:
  open:
    parallel: true
    states:
      payment:
        initial: unpaid
        data: {tries: {type: int, optional: true}}
        states:
          unpaid: {data: {note: {type: string, optional: true, omit_zero: true}}}
          paying:
            parallel: true
            data: {amount: {type: int, optional: true}}
            states:
              bank:
                initial: asked
                states: {asked: , agreed: {data: {code: {type: string, optional: true}}}}
              audit: {data: {auditor: {type: string, optional: true}}}
          paid: {data: {code: {type: string, optional: true}}}
          last_payment: {history: shallow}
          whole_payment: {history: deep}
      shipping:
        initial: packing
        states: [packing, shipped]
      resume: {history: deep}
      restart: {history: shallow}
  on_hold:
  closed: {final: true}
events:
  pay: {args: {amount: int}}
  agree: {args: {code: string}}
  ship: {args: {carrier: {type: string, optional: true}}}
  hold:
  release:
  close:
transitions:
  - {from: unpaid, event: pay, to: paying}
  - {from: asked, event: [agree, pay], to: agreed}
  - {from: agreed, event: [agree, pay], to: paid}
  - {from: packing, event: ship, to: shipped}
  - {from: on_hold, event: ship, defer: true}
  - {from: open, event: hold, to: on_hold}
  - {from: on_hold, event: release, to: resume}
  - {from: on_hold, event: hold, to: restart}
  - {from: on_hold, event: pay, to: last_payment}
  - {from: on_hold, event: agree, to: whole_payment}
  - {from: on_hold, event: close, to: closed}
