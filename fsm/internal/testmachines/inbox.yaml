machine: inbox
doc: An inbox that holds its events while it sleeps, and counts down by automatic rows.

data: {left: int, counted: int, log: string}

invariants: {few: data.counted < 5 || data.log == "unlimited"}

initial: asleep

states:
  asleep: {timeout: {after: 1m, event: wake}}
  awake:
  busy:
  counting:
  gone: {final: true}

events:
  wake: {args: {why: {type: string, optional: true}}}
  greet:
  note: {was: [memo], args: {text: {type: string, was: [body]}}}
  count: {args: {n: int}}
  spam:
  leave:

transitions:
  - {from: asleep, event: [greet, note, count, spam], defer: true}
  - {from: asleep, event: wake, to: awake}
  - {from: awake, event: note, defer: true}
  - {from: awake, event: greet, to: busy, set: {log: data.log + "hello "}}
  - {from: busy, event: note, set: {log: data.log + event.text}}
  - {from: awake, event: count, to: counting, set: {left: event.n}}
  - {from: awake, event: spam, ignore: true}
  - {from: counting, auto: true, to: counting, guard: data.left > 0, set: {left: data.left - 1, counted: data.counted + 1}}
  - {from: counting, auto: true, to: awake}
  - {from: any, event: leave, to: gone}
