machine: ticket
imports: [time]
types:
  Rank: [low, {name: urgent, was: [high]}]

data:
  customer: {type: string, index: true}
  priority: {type: Rank, index: true, was: [rank]}
  paying: {type: bool, index: true}
  opened: {type: time.Time, index: true}

initial: fresh
states: {fresh: {was: [new]}, closed: {final: true}}

transitions:
  - {from: fresh, event: touch, set: {}}
  - {from: fresh, event: close, to: closed}
