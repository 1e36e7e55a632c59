machine: parcel
imports: [math, strconv]
types:
  Zone: [home, {name: abroad, was: [far]}]
  Item:
    name: string
    kilos: {type: float64, retired: true, was: [weight]}
    grams: {type: int, backfill: int(math.Round(data.kilos * 1000))}
    gift: {type: bool, omit_zero: true}
  Box: {items: '[]Item', spare: '*Item'}
data:
  # It reads two fields that come later, and that may not have been stored either.
  price: {type: string, backfill: 'strconv.FormatInt(data.cents, 10) + data.currency'}
  country: {type: string, was: [land], backfill: '"DE"'}
  currency: {type: string, backfill: '"EUR"'}
  pennies: {type: int, retired: true}
  amount: {type: float64, retired: true, backfill: float64(data.pennies) / 100}
  cents: {type: int64, backfill: int64(math.Round(data.amount * 100))}
  note: {type: string, omit_zero: true}
  first: {type: '*Item', omit_zero: true}
  area: {type: string, retired: true}
  zone: {type: Zone, backfill: Zone(data.area)}
initial: open
invariants: {priced: data.currency != ""}
states:
  open:
  packed_domestic:
    was: [packed]
    data: {customs: {type: string, retired: true}}
    timeout: {after: 1h, event: send}
  packed_export:
    was: [{name: packed, if: data.country != "DE"}]
    data: {customs: {type: string, backfill: '"for " + data.country'}}
    timeout: {after: 2h, event: send}
  packed_heavy:
    was: [{name: packed, if: data.cents >= 100_000}]
    data: {customs: {type: string, retired: true}}
    timeout: {after: 3h, event: send}
  sent: {final: true}
events:
  add:
    args:
      euros: {type: int, retired: true, was: [sum]}
      cents: {type: int64, backfill: int64(event.euros) * 100}
      note: {type: string, omit_zero: true}
  fill: {args: {boxes: 'map[string]Box'}}
  pack: {args: {customs: string}}
  send:
transitions:
  - {from: any, event: add, set: {cents: event.cents, note: event.note}}
  - {from: open, event: fill, set: {first: 'event.boxes["a"].Spare'}}
  - {from: open, event: pack, to: packed_export, guard: data.country != "DE"}
  - {from: open, event: pack, to: packed_heavy, guard: data.cents >= 100_000}
  - {from: open, event: pack, to: packed_domestic}
  - {from: packed_domestic, event: pack, to: packed_export}
  - {from: [packed_domestic, packed_export, packed_heavy], event: send, to: sent}
