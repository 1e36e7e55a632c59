machine: ticket
doc: A support ticket, with an index of each kind and an event that is no button.

imports: [time]

types:
  Priority: [low, {name: high, was: [urgent]}]

data:
  customer_id: {type: string, index: true, was: [customer]}
  priority: {type: Priority, index: true}
  replies: {type: uint8, index: true}
  paying: {type: bool, index: true}
  opened: {type: time.Time, index: true}
  subject: string

initial: open
states:
  open:
    timeout: {after: 72h, event: go_stale}
  closed: {final: true}

events:
  reply:
  go_stale: {internal: true}

transitions:
  - {from: open, event: reply, set: {replies: data.replies + 1}}
  - {from: open, event: go_stale, to: closed}
