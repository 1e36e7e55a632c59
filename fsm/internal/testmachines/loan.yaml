machine: loan
doc: A loan whose fine is due at a date, in a state that a history brings back.
imports: [time]

data: {due: time.Time, fees: int, note: string}

initial: open

states:
  open:
    initial: out
    states:
      out:
        timeout: {at: data.due, event: fine}
      resume: {history: shallow}
  held:
  returned: {final: true}

events:
  fine:
  hold:
  release:
  restart:
  extend: {args: {due: time.Time}}
  give_back:

transitions:
  - {from: out, event: fine, set: {fees: data.fees + 1}}
  - {from: open, event: hold, to: held}
  - {from: held, event: release, to: resume}
  - {from: held, event: restart, to: open}
  - {from: held, event: extend, set: {due: event.due}}
  - {from: any, event: give_back, to: returned}
