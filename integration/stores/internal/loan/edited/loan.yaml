machine: loan
imports: [time]

data: {due: time.Time, fees: int, paid: int, note: string}

initial: waiting

states:
  waiting:
    timeout: {after: 720h, event: lapse}
  open:
    initial: lent
    states:
      lent:
        was: [out]
        timeout: {at: data.due, event: fine}
      resume: {history: shallow}
  held:
  paying:
  closed: {final: true}

events:
  remind:
  lapse:
  lend:
  fine:
  hold:
  release:
  pay: {args: {cents: int}}

transitions:
  - {from: waiting, event: remind, set: {note: '"reminded"'}}
  - {from: waiting, event: lapse, to: closed}
  - {from: waiting, event: lend, to: open}
  - {from: lent, event: fine, set: {fees: data.fees + 1}}
  - {from: open, event: hold, to: held}
  - {from: held, event: release, to: resume}
  - {from: [open, paying], event: pay, to: paying, set: {paid: data.paid + event.cents}}
  - {from: paying, auto: true, to: closed, guard: data.paid >= 100}
