machine: circuit
doc: A circuit breaker. It stops calls to a failing service, and tries one after a while.

imports: [time]

data:
  threshold: {type: int, doc: How many failures in a row open the circuit.}
  cooldown: time.Duration
  trips: {type: int, doc: How often it has opened. A result counts only if its call began since.}

initial: closed

states:
  closed:
    data:
      failures: {type: int, optional: true}
  open:
    timeout: {after: data.cooldown, event: cool}
  half_open:
    initial: ready
    states:
      ready:
      probing:
        doc: One call is under way, and the rest are turned away.
        timeout: {after: data.cooldown, event: give_up}

events:
  admit:
  succeed:
    args: {trips: int}
  fail:
    args: {trips: int}
  cool:
  give_up:

transitions:
  - {from: closed, event: admit, ignore: true}
  - {from: ready, event: admit, to: probing}
  - {from: open, event: cool, to: half_open}

  - {from: closed, event: succeed, guard: event.trips == data.trips, set: {failures: 0}}
  - {from: probing, event: succeed, guard: event.trips == data.trips, to: closed}

  - from: closed
    event: fail
    guard: [event.trips == data.trips, data.failures+1 < data.threshold]
    set: {failures: data.failures + 1}
  - from: [closed, probing]
    event: fail
    guard: event.trips == data.trips
    to: open
    set: {trips: data.trips + 1}
  - {from: probing, event: give_up, to: open, set: {trips: data.trips + 1}}

  - {from: any, event: [succeed, fail], ignore: true}

invariants:
  cools_down: data.cooldown > 0
