machine: kinds
doc: A state for each kind of type whose JSON a schema can describe exactly.
imports: [encoding/json, math/big, net, time, github.com/fsmkit/fsmkit/generated]
types:
  Size: [small, {name: large, was: [big]}]
  Line:
    size: Size
    unit price: {type: float64, was: [price]}
    note: {type: string, omit_zero: true}
    secret: {type: string, transient: true}
    last: KindsState
    next: '*Line'
data:
  id: {type: string, doc: "Ends a comment */ and has <b>markup</b>."}
  note: {type: string, omit_zero: true}
  cache: {type: 'map[string]int', transient: true}
initial: start
states:
  start:
  basics:
    data: &basics {a: bool, b: int8, c: uint8, d: int16, e: uint16, f: rune, g: uint32, h: int, i: uint64, j: float64, k: any}
  standard:
    data: &standard {at: time.Time, ttl: time.Duration, raw: json.RawMessage, number: json.Number, huge: '*big.Int', bytes: '[]byte'}
  nested:
    data: {depth: {type: int, optional: true}}
    initial: lists
    states:
      lists:
        data: &lists {list: '[]string', pair: '[2]byte', deep: '**int', inline: 'struct{ A, B int }', blob: Blob, größe: Größe}
      maps:
        data: &maps {by_text: 'map[string][]int', by_int: 'map[int]bool', by_size: 'map[Size]int', by_state: 'map[KindsState]int', alias: Alias}
  structs:
    data: &structs {tagged: Tagged, layers: Layers, forest: Forest, stamp: Stamp, ints: 'Page[int]', texts: 'Page[string]', odd: Odd, mode: Mode}
  own:
    data: &own {size: {type: Size, doc: A reference with a doc.}, lines: '[]Line', prev: KindsState, wrapped: Wrapper, states: '[1]KindsState', inner: '*Kinds'}
  foreign:
    data: &foreign {fault: generated.Fault, zone: Zone, item: Item}
events:
  basics: {args: *basics}
  standard: {args: *standard}
  lists: {args: *lists}
  maps: {args: *maps}
  structs: {args: *structs}
  own: {args: *own}
  foreign: {args: *foreign}
  sign in:
    internal: true
    args:
      user: string
      hint: {type: string, optional: true}
      password: {type: string, transient: true}
      conn: {type: net.Conn, transient: true}
transitions:
  - {from: any, event: basics, to: basics}
  - {from: any, event: standard, to: standard}
  - {from: any, event: lists, to: lists}
  - {from: any, event: maps, to: maps}
  - {from: any, event: structs, to: structs}
  - {from: any, event: own, to: own}
  - {from: any, event: foreign, to: foreign}
  - {from: any, event: sign in, set: {id: event.user}}
