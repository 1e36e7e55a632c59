# Each expression is wrong for some value of the retired field that it reads.
machine: bill
types:
  Tip: {coins: {type: '[]int', retired: true}, cents: {type: int, backfill: 'data.coins[0]'}}
data:
  guests: {type: int, retired: true}
  share: {type: int, backfill: 100 / data.guests}
  table: {type: '*int', retired: true}
initial: inside
invariants: {no_debt: data.share >= 0}
states:
  inside: {was: [seated]}
  outside: {was: [{name: seated, if: '*data.table > 20'}]}
events:
  move:
  pay:
    allow: [impure-expression]
    args: {tip: Tip, slip: {type: int32, retired: true}, number: {type: int64, backfill: numberFor(int64(event.slip))}}
transitions:
  - {from: inside, event: move, to: outside}
  - {from: outside, event: pay, to: inside}
