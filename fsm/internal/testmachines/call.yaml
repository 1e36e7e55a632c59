machine: call
doc: A telephone call, with nested states and every kind of timeout.

imports: [time]

data:
  hold_limit: time.Duration
  reminders: int

timeout: {after: 1h, event: cut_off}

initial: idle

states:
  idle:
  ringing:
    timeout: {after: 10s, event: miss}
  connected:
    timeout: {after: 1m, event: drop, reset_on: [packet]}
    initial: live
    states:
      live:
        initial: talking
        states:
          talking:
          muted:
            timeout: {after: 5s, event: remind}
      on_hold:
        was: [parked]
        timeout: {after: data.hold_limit, event: resume}
  ended:
    final: true

transitions:
  - {from: idle, event: dial, to: ringing}
  - {from: ringing, event: [miss, reject], to: idle}
  - {from: ringing, event: answer, to: connected}
  - {from: talking, event: mute, to: muted}
  - {from: muted, event: remind, set: {reminders: data.reminders + 1}}
  - {from: live, event: hold, to: on_hold}
  - {from: on_hold, event: resume, to: live}
  - {from: on_hold, event: packet, ignore: true}
  - {from: connected, event: packet, set: {reminders: 0}}
  - {from: connected, event: drop, to: idle}
  - {from: any, event: [hang_up, cut_off], to: ended}
