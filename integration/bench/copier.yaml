machine: copier
doc: The printer with a done row, which every move has to allow for.

data: {pages: int}

initial: working

states:
  working:
    parallel: true
    states:
      tray: {initial: empty, states: {empty: , loaded: , removed: {final: true}}}
      head: {initial: parked, states: {parked: , printing: , worn: {final: true}}}
      lamp: {initial: dark, states: {dark: , lit: , blown: {final: true}}}
  scrapped: {final: true}

transitions:
  - {from: empty, event: load, to: loaded}
  - {from: parked, event: print, to: printing, guard: {in: loaded}, set: {pages: data.pages + 1}}
  - {from: dark, event: light, to: lit}
  - {from: loaded, event: reset, to: empty}
  - {from: printing, event: reset, to: parked}
  - {from: lit, event: reset, to: dark}
  - {from: empty, event: strip, to: removed}
  - {from: parked, event: strip, to: worn}
  - {from: dark, event: strip, to: blown}
  - {from: working, done: true, to: scrapped}
