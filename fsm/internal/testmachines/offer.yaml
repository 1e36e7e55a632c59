machine: offer
doc: An offer that ends at an instant which can be moved, with a reminder beside it.

imports: [time]

data: {ends: time.Time, nudge: time.Duration}

initial: standing

states:
  standing:
    timeout:
      - {at: data.ends, event: warn}
      - {after: data.nudge, event: remind, reset_on: [snooze]}
      - {after: 1d12h, event: expire}
  expired: {final: true}

events:
  move: {args: {ends: time.Time}}
  snooze: {args: {nudge: time.Duration}}
  warn:
  remind: {was: [nag]}
  renew:
  expire:

transitions:
  - {from: standing, event: move, set: {ends: event.ends}}
  - {from: standing, event: snooze, set: {nudge: event.nudge}}
  - {from: standing, event: [warn, remind], set: {}}
  - {from: standing, event: renew, to: standing}
  - {from: standing, event: expire, to: expired}
