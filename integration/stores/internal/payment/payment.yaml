machine: payment
imports: [encoding/json, time]

data: {paid: time.Time, cents: int, body: json.RawMessage, settled: time.Time}

initial: open

states:
  open:
  paid:
    timeout: {after: 1h, event: settle}
  settled: {final: true}

events:
  pay: {args: {at: {type: time.Time, now: true}, cents: int, body: json.RawMessage}}
  settle: {args: {at: {type: time.Time, now: true}}}

transitions:
  - {from: [open, paid], event: pay, to: paid, set: {paid: event.at, cents: data.cents + event.cents, body: event.body}}
  - {from: paid, event: settle, to: settled, set: {settled: event.at}}
