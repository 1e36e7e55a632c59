machine: ticket
imports: [time]
types:
  Rank: [low, high]

data:
  customer: {type: string, index: true}
  rank: {type: Rank, index: true}
  paying: {type: bool, index: true}
  opened: {type: time.Time, index: true}

initial: new
states: {new: , closed: {final: true}}

transitions:
  - {from: new, event: touch, set: {}}
  - {from: new, event: close, to: closed}
