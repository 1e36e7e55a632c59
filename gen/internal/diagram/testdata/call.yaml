# No row leads through a parent's frame, so Mermaid draws arrows to the frames.
machine: call
initial: idle
states:
  idle:
  connected:
    initial: live
    timeout: {after: 1m, event: drop}
    states:
      live:
        initial: talking
        states: [talking, muted]
      on_hold:
        data: {reminders: {type: int, start: 3}}
        invariants: {some_left: data.reminders > 0}
transitions:
  - {from: idle, event: answer, to: connected}
  - {from: talking, event: mute, to: muted}
  - {from: muted, event: unmute, to: talking}
  - {from: live, event: hold, to: on_hold}
  - {from: on_hold, event: resume, to: live}
  - {from: connected, event: drop, to: idle}
