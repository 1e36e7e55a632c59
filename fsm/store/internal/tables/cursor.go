package tables

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/store/internal/backend"
)

// A position says which changes a reader of the feed has had: all up to a number, but for some gaps.
type position struct {
	last int64
	// at is the time of the last change. It tells that change from another that has got its number, as after a restore.
	at backend.Micros
	// gaps are in order. Each may belong to transactions that have yet to commit.
	gaps []gap
}

// A gap is the numbers from low to high.
type gap struct{ low, high int64 }

// first returns the lowest number that the reader has not had.
func (p *position) first() int64 {
	if len(p.gaps) > 0 {
		return p.gaps[0].low
	}
	return p.last + 1
}

// pass notes a change that has been read. It is after the last one, or else in a gap.
func (p *position) pass(n int64, at backend.Micros) {
	if n > p.last {
		if n > p.last+1 {
			p.gaps = append(p.gaps, gap{p.last + 1, n - 1})
		}
		p.last, p.at = n, at
		return
	}
	i := slices.IndexFunc(p.gaps, func(g gap) bool { return n <= g.high })
	sides := slices.DeleteFunc([]gap{{p.gaps[i].low, n - 1}, {n + 1, p.gaps[i].high}}, gap.isEmpty)
	p.gaps = slices.Replace(p.gaps, i, i+1, sides...)
}

// giveUp stops waiting for the numbers up to n.
func (p *position) giveUp(n int64) {
	p.gaps = slices.DeleteFunc(p.gaps, func(g gap) bool { return g.high <= n })
	if len(p.gaps) > 0 {
		p.gaps[0].low = max(p.gaps[0].low, n+1)
	}
}

func (g gap) isEmpty() bool { return g.low > g.high }

// cursorPrefix names the form of a cursor. Users store cursors, so every later release must read this one.
const cursorPrefix = "f1."

// cursor returns a position as text: its time, then the bounds of each gap and the last number, each
// as its distance from the one before, and then a checksum. Without that, a cursor that a column has cut short
// would pass for an earlier one.
func (p *position) cursor() string {
	data := binary.AppendUvarint(nil, uint64(p.at))
	var previous int64
	for _, g := range p.gaps {
		data = binary.AppendUvarint(data, uint64(g.low-previous))
		data = binary.AppendUvarint(data, uint64(g.high-g.low))
		previous = g.high
	}
	data = binary.AppendUvarint(data, uint64(p.last-previous))
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	return cursorPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// parseCursor accepts only what cursor returns for a position that is in order.
func parseCursor(cursor string) (p position, valid bool) {
	const highest = 1 << 62
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(cursor, cursorPrefix))
	if err != nil || len(data) < crc32.Size {
		return p, false
	}
	var numbers []int64
	for data = data[:len(data)-crc32.Size]; len(data) > 0; {
		number, size := binary.Uvarint(data)
		if size <= 0 || number >= highest {
			return p, false
		}
		numbers, data = append(numbers, int64(number)), data[size:]
	}
	if len(numbers) < 2 || len(numbers)%2 != 0 {
		return p, false
	}
	p.at = backend.Micros(numbers[0])
	for i, distance := range numbers[1:] {
		p.last += distance
		isHigh := i%2 == 1
		if p.last >= highest || distance == 0 && !isHigh {
			return p, false
		}
		if isHigh {
			p.gaps = append(p.gaps, gap{p.last - distance, p.last})
		}
	}
	return p, p.cursor() == cursor
}
