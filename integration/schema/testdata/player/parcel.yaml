machine: parcel
doc: A spec that has changed since it was deployed.
types:
  Zone: [home, {name: abroad, was: [far]}]
  Item:
    kilos: {type: int, retired: true}
    grams: {type: int, backfill: data.kilos * 1000}
    gift: {type: bool, omit_zero: true}
data:
  zone: {type: Zone, was: [area]}
  euros: {type: int, retired: true}
  cents: {type: int, backfill: data.euros * 100}
  note: {type: string, omit_zero: true}
initial: open
states:
  open:
  packed_home: {was: [packed], data: {item: Item}}
  packed_abroad: {was: [{name: packed, if: data.zone == ZoneAbroad}], data: {item: Item}}
events:
  pack: {was: [wrap], args: {item: Item}}
  pay:
    args:
      euros: {type: int, retired: true}
      cents: {type: int, backfill: event.euros * 100}
      note: {type: string, omit_zero: true}
transitions:
  - {from: open, event: pack, to: packed_abroad, guard: data.zone == ZoneAbroad}
  - {from: open, event: pack, to: packed_home}
  - {from: any, event: pay, set: {cents: event.cents, note: event.note}}
