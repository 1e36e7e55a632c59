machine: nested
doc: The turnstile again, where a coin and a push each leave three states and enter three.

data: {fare: int, takings: int, passes: int}

initial: working
states:
  working:
    initial: barred
    states:
      barred:
        initial: waiting
        states:
          waiting: {initial: locked, states: [locked]}
      clear:
        initial: paid
        states:
          paid: {initial: unlocked, states: [unlocked]}
  jammed:

events:
  coin: {args: {amount: int}}
  push:
  jam:
  repair:

transitions:
  - from: barred
    event: coin
    to: clear
    guard: {if: event.amount >= data.fare, else: less than the fare}
    set: {takings: data.takings + event.amount}
  - {from: clear, event: push, to: barred, set: {passes: data.passes + 1}}
  - {from: working, event: jam, to: jammed}
  - {from: jammed, event: repair, to: working}
