machine: turnstile
doc: The machine that every contender implements.

data: {fare: int, takings: int, passes: int}

initial: locked
states: [locked, unlocked, jammed]

events:
  coin: {args: {amount: int}}
  push:
  jam:
  repair:

transitions:
  - from: locked
    event: coin
    to: unlocked
    guard: {if: event.amount >= data.fare, else: less than the fare}
    set: {takings: data.takings + event.amount}
  - {from: unlocked, event: push, to: locked, set: {passes: data.passes + 1}}
  - {from: [locked, unlocked], event: jam, to: jammed}
  - {from: jammed, event: repair, to: locked}
