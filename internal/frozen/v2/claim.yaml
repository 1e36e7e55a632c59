machine: claim
doc: An insurance claim that is assessed and paid apart.
views: true
imports: [time]

data:
  holder: {type: string, index: true}
  due: time.Time
  euros: {type: int, retired: true}
  cents: {type: int64, backfill: int64(data.euros) * 100}
  note: {type: string, omit_zero: true}

initial: filed

states:
  filed: {allow: [dead-end]}
  open:
    parallel: true
    states:
      review:
        initial: waiting
        states:
          waiting:
            timeout:
              - {after: 1h, event: remind}
              - {at: data.due, event: lapse}
          large: {was: [{name: reading, if: data.cents > 100000}]}
          small: {was: [reading]}
          approved: {final: true, data: {assessor: string}}
      payout:
        initial: unpaid
        backfill: unpaid
        states: {unpaid: , paid: {final: true}}
      resume: {history: deep}
  paused:
    initial: asked
    states: {asked: , chased: , again: {history: shallow}}
  closed: {final: true}
  lapsed: {final: true}

events:
  remind: {internal: true}
  lapse: {internal: true}
  read:
  approve: {args: {assessor: {type: string, backfill: '"unknown"'}, desk: {type: int, retired: true}}}
  pay:
  pause:
  chase:
  release:

transitions:
  - {from: filed, auto: true, to: [waiting, unpaid], guard: data.cents > 0}
  - {from: waiting, event: remind, set: {note: '"reminded"'}}
  - {from: waiting, event: lapse, to: lapsed}
  - {from: waiting, event: read, to: large, guard: data.cents > 100000}
  - {from: waiting, event: read, to: small}
  - {from: review, event: approve, to: approved, local: true, guard: {not_in: waiting, else: it has not been read}}
  - {from: unpaid, event: pay, to: paid, guard: {in: approved}}
  - {from: [unpaid, paused], event: pay, defer: true}
  - {from: open, event: pause, to: again}
  - {from: asked, event: chase, to: chased}
  - {from: paused, event: release, to: resume}
  - {from: open, done: true, to: closed}

claims:
  - {never_together: [waiting, paid]}
