machine: gate
doc: A machine without timeouts whose guard calls back into the test.

initial: open
states: [open]

events:
  pass:
    args:
      spy: {type: Spy, transient: true}

transitions:
  - {from: open, event: pass, to: open, guard: event.spy.holds("pass")}
