machine: permit
data: {reminders: int}
initial: open

states:
  open:
    parallel: true
    timeout: [{after: 1h, event: remind}, {after: 3h, event: lapse}]
    states:
      review: {initial: unread, states: {unread: , read: {final: true}}}
      notice: {initial: unposted, states: {unposted: , posted: {final: true}}}
  lapsed: {final: true}

transitions:
  - {from: open, event: remind, set: {reminders: data.reminders + 1}}
  - {from: open, event: lapse, to: lapsed}
  - {from: unread, event: read, to: read}
  - {from: unposted, event: post, to: posted}
