machine: door
initial: closed
states: [closed, open]
transitions:
  - {from: closed, event: open, to: open}
  - {from: open, event: close, to: closed}
