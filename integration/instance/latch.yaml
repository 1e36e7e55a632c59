machine: latch
doc: The lease without its timeout, so that an instance can move it in place.

initial: free

states:
  free:
  held:
    data: {owner: int}

events:
  acquire:
    args: {owner: int}
  renew:
    args: {owner: int}
  release:
    args: {owner: int}

transitions:
  - {from: free, event: acquire, to: held}
  - {from: held, event: renew, guard: event.owner == data.owner, set: {owner: event.owner}}
  - {from: held, event: release, guard: event.owner == data.owner, to: free}
  - {from: free, event: release, ignore: true}
