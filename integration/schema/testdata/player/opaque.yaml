machine: opaque
doc: Types with their own encoding, of which a schema knows only a part.
imports: [log/slog, math/big, net, net/netip, net/url]
data:
  point: Point
  hex: Hex
  hexes: '[]Hex'
  unaddressed: 'map[string][1]Hex'
  level: slog.Level
  ratio: '*big.Rat'
  ip: net.IP
  by_address: 'map[netip.Addr]int'
  link: url.Values
  other_state: ParcelState
  other_machine: Parcel
initial: idle
states: [idle]
transitions:
  - {from: idle, event: touch, set: {}}
