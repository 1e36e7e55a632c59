machine: trail
doc: A machine whose data is other machines and their states, which may not be set.

types:
  Visit: {side: DoorState, count: int}

data:
  prev: DoorState
  door: Door
  visit: Visit
  pair: '[2]DoorState'

initial: idle
states:
  idle: {allow: [dead-end]}

events:
  note: {args: {side: DoorState}}

transitions:
  - {from: idle, event: note, set: {prev: event.side}}
