machine: printer
doc: Three regions, each with an event of its own, and one event that moves them all.

data: {pages: int}

initial: working

states:
  working:
    parallel: true
    states:
      tray: {initial: empty, states: {empty: , loaded: }}
      head: {initial: parked, states: {parked: , printing: }}
      lamp: {initial: dark, states: {dark: , lit: }}
  scrapped: {final: true}

transitions:
  - {from: empty, event: load, to: loaded}
  - {from: parked, event: print, to: printing, guard: {in: loaded}, set: {pages: data.pages + 1}}
  - {from: dark, event: light, to: lit}
  - {from: loaded, event: reset, to: empty}
  - {from: printing, event: reset, to: parked}
  - {from: lit, event: reset, to: dark}
  - {from: working, event: scrap, to: scrapped}
