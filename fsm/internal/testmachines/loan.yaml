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
  # Entering this one resumes it, unless a row names the state inside.
  lent_on:
    initial: as_before
    states:
      away:
        timeout: {at: data.due, event: fine}
      as_before: {history: shallow, initial: away}
  held:
  returned: {final: true}

events:
  fine:
  hold:
  release:
  restart:
  lend_on:
  lend_anew:
  extend: {args: {due: time.Time}}
  give_back:

transitions:
  - {from: [out, away], event: fine, set: {fees: data.fees + 1}}
  - {from: [open, lent_on], event: hold, to: held}
  - {from: held, event: release, to: resume}
  - {from: held, event: restart, to: open}
  - {from: held, event: lend_on, to: lent_on}
  - {from: held, event: lend_anew, to: away}
  - {from: held, event: extend, set: {due: event.due}}
  - {from: any, event: give_back, to: returned}
