machine: lease
doc: A lock that one owner holds at a time, and loses by staying silent.

imports: [time]

data:
  term: time.Duration

initial: free

states:
  free:
  held:
    data: {owner: int}
    timeout: {after: data.term, event: expire, reset_on: [renew]}

events:
  acquire:
    args: {owner: int}
  renew:
    args: {owner: int}
  release:
    args: {owner: int}
  expire:

transitions:
  - {from: free, event: acquire, to: held}
  - {from: held, event: renew, guard: event.owner == data.owner, set: {owner: event.owner}}
  - {from: held, event: release, guard: event.owner == data.owner, to: free}
  - {from: free, event: release, ignore: true}
  - {from: held, event: expire, to: free}
