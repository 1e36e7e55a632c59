machine: door
doc: A machine with no data and no timeouts.

initial: closed
states: [closed, open, locked]

transitions:
  - {from: closed, event: open, to: open}
  - {from: open, event: close, to: closed}
  - {from: closed, event: lock, to: locked}
  - {from: locked, event: unlock, to: closed}
  - {from: closed, event: knock, to: closed}
  - {from: locked, event: lock, ignore: true}
