machine: parcel post
go: Parcel
doc: A parcel on its way.
views: true
imports: [encoding/json, {clock: time}]

types:
  Size: [small, {name: xl, go: Huge, was: [giant]}]
  Label:
    size: Size
    address: {type: string, was: [to]}
    extra: {type: json.RawMessage, optional: true}

data:
  label: Label
  tries: {type: int, doc: Deliveries attempted., was: [attempts]}
  patience: clock.Duration
  stops: "[]string"
  secret: {type: string, transient: true}

initial: packed
timeout: {after: 720h, event: lose}

states:
  packed: {was: [new]}
  under way:
    data: {carrier_id: {type: string, go: Carrier}}
    initial: sorting
    timeout: {after: data.patience, event: lose, reset_on: [scan]}
    states:
      sorting:
      on van: {doc: Out for delivery., data: {note: {type: string, optional: true}}}
  delivered: {final: true, data: {carrier_id: string}}
  lost: {final: true}
  museum: {allow: [unreachable-state]}

events:
  post: {args: {carrier_id: string}, was: [send]}
  scan: {args: {at: string, by: {type: string, optional: true}}}
  load:
  ring: {go: RingBell, doc: Try the door., args: {home: bool, neighbour: bool}}
  lose:
  recall: {allow: [unused-event]}

transitions:
  - from: packed
    event: post
    to: under way
    guard: {if: data.label.Size != SizeHuge, else: too large to post}
  - {from: under way, event: scan, set: {stops: "append(data.stops, event.at)"}}
  - {from: sorting, event: load, to: on van}
  - {from: on van, event: ring, to: delivered, guard: event.home, doc: Handed over.}
  - from: on van
    event: ring
    to: sorting
    guard: ["!event.neighbour", {if: data.tries < 2, else: no tries left}]
    set: {tries: data.tries + 1}
  - {from: any, event: lose, to: lost}
  - {from: [delivered, lost], event: [scan, lose], ignore: true}

invariants:
  few_tries: data.tries >= 0 && data.tries <= 2

claims:
  - {from: lost, never: delivered}
  - {to: delivered, only_through: on van}
