# Regions, both histories, a fork, and every kind of row that a statechart adds.
machine: player
imports: [time]
data: {sleep_at: time.Time, tracks: int}
initial: "off"
states:
  "off":
  "on":
    parallel: true
    timeout:
      - {after: 30d, event: update}
      - {at: data.sleep_at, event: power}
    states:
      playback:
        initial: where
        states:
          where: {history: shallow, initial: stopped}
          stopped:
          running:
            initial: loading
            states: {loading: , playing: , ended: {final: true}}
      sound:
        initial: loud
        states: [loud, muted]
      lamp:
      before: {history: deep}
  updating:
  broken: {final: true}
transitions:
  - {from: "off", event: power, to: "on"}
  - {from: "on", event: power, to: "off"}
  - {from: "off", event: preview, to: [playing, muted]}
  - {from: stopped, event: play, to: running, guard: {not_in: muted}}
  - {from: loading, auto: true, to: playing, guard: data.tracks > 0}
  - {from: loading, auto: true, to: ended}
  - {from: playing, event: finish, to: ended}
  - {from: running, done: true, to: stopped}
  - {from: running, event: skip, to: loading, local: true}
  - {from: loud, event: mute, to: muted}
  - {from: muted, event: mute, to: loud}
  - {from: muted, event: reset, to: stopped}
  - {from: lamp, event: blink, ignore: true}
  - {from: playing, event: update, defer: true, guard: {in: loud}}
  - {from: "on", event: update, to: updating}
  - {from: updating, event: [power, play], defer: true}
  - {from: updating, event: finish, to: before}
  - {from: any, event: drop, to: broken}
