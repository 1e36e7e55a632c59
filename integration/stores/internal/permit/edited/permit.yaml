machine: permit
data: {reminders: int}
initial: open

states:
  open:
    parallel: true
    timeout: [{after: 3h, event: lapse}, {after: 1h, event: remind}]
    states:
      review: {initial: unread, states: {unread: , read: {final: true}}}
      notice: {initial: unposted, states: {unposted: , posted: {final: true}}}
      visit: {initial: unvisited, backfill: visited, states: {unvisited: , visited: {final: true}}}
  granted: {final: true}
  lapsed: {final: true}

transitions:
  - {from: open, event: remind, set: {reminders: data.reminders + 1}}
  - {from: open, event: lapse, to: lapsed}
  - {from: unread, event: read, to: read}
  - {from: unposted, event: post, to: posted}
  - {from: unvisited, event: inspect, to: visited}
  - {from: open, done: true, to: granted}
