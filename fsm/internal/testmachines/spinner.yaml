machine: spinner
doc: A timeout that leads back to itself, for ever unless laps reaches limit.

imports: [time]

data:
  gap: time.Duration
  laps: int
  limit: int

initial: still

states:
  still:
  spinning:
    timeout: {after: data.gap, event: lap}

transitions:
  - {from: still, event: spin, to: spinning}
  - {from: spinning, event: lap, to: still, guard: data.laps+1 == data.limit, set: {laps: data.laps + 1}}
  - {from: spinning, event: lap, to: spinning, set: {laps: data.laps + 1}}
  - {from: spinning, event: stop, to: still}
