package bench

import (
	"slices"
	"testing"
)

// A handPrinter is printer.yaml as one would write it for speed. Each field is zero
// once the printer has been scrapped.
type handPrinter struct {
	tray, head, lamp PrinterState
	version          uint64
	pages            int
}

const (
	load handEvent = iota
	printPage
	light
	reset
)

// Variables, as handCoin is.
var handLoad, handPrint, handLight, handReset = load, printPage, light, reset

// fire is the classic form: one function for every event.
func (p *handPrinter) fire(e handEvent) error {
	switch e {
	case load:
		return p.load()
	case printPage:
		return p.print()
	case light:
		return p.light()
	case reset:
		return p.reset()
	default:
		return errIllegal
	}
}

func (p *handPrinter) load() error {
	if p.tray != PrinterStateEmpty {
		return errIllegal
	}
	p.tray = PrinterStateLoaded
	p.version++
	return nil
}

func (p *handPrinter) print() error {
	if p.head != PrinterStateParked || p.tray != PrinterStateLoaded {
		return errIllegal
	}
	p.head = PrinterStatePrinting
	p.pages++
	p.version++
	return nil
}

func (p *handPrinter) light() error {
	if p.lamp != PrinterStateDark {
		return errIllegal
	}
	p.lamp = PrinterStateLit
	p.version++
	return nil
}

func (p *handPrinter) reset() error {
	moved := false
	if p.tray == PrinterStateLoaded {
		p.tray, moved = PrinterStateEmpty, true
	}
	if p.head == PrinterStatePrinting {
		p.head, moved = PrinterStateParked, true
	}
	if p.lamp == PrinterStateLit {
		p.lamp, moved = PrinterStateDark, true
	}
	if !moved {
		return errIllegal
	}
	p.version++
	return nil
}

// BenchmarkRegions gives the mean of four moves: one in each of three regions, and one in
// all of them. The loops are written out, so that each calls its methods directly.
func BenchmarkRegions(b *testing.B) {
	check := func(b *testing.B, version uint64, pages int) {
		if version != 4*uint64(b.N) || pages != b.N {
			b.Fatalf("after %d rounds, the version is %d and there are %d pages", b.N, version, pages)
		}
	}
	b.Run("hand-switch", func(b *testing.B) {
		fleet := slices.Repeat([]handPrinter{{tray: PrinterStateEmpty, head: PrinterStateParked, lamp: PrinterStateDark}}, fleetSize)
		measure(b, 4*fleetSize, func() {
			for i := range fleet {
				if p := &fleet[i]; p.fire(handLoad) != nil || p.fire(handPrint) != nil || p.fire(handLight) != nil || p.fire(handReset) != nil {
					b.Fatal("a move was refused")
				}
			}
		})
		check(b, fleet[0].version, fleet[0].pages)
	})
	b.Run("hand-methods", func(b *testing.B) {
		fleet := slices.Repeat([]handPrinter{{tray: PrinterStateEmpty, head: PrinterStateParked, lamp: PrinterStateDark}}, fleetSize)
		measure(b, 4*fleetSize, func() {
			for i := range fleet {
				if p := &fleet[i]; p.load() != nil || p.print() != nil || p.light() != nil || p.reset() != nil {
					b.Fatal("a move was refused")
				}
			}
		})
		check(b, fleet[0].version, fleet[0].pages)
	})
	b.Run("fsmkit", func(b *testing.B) {
		fleet := slices.Repeat([]Printer{must(NewPrinter(PrinterData{}))}, fleetSize)
		measure(b, 4*fleetSize, func() {
			for i := range fleet {
				if p := &fleet[i]; p.Load() != nil || p.Print() != nil || p.Light() != nil || p.Reset() != nil {
					b.Fatal("a move was refused")
				}
			}
		})
		check(b, fleet[0].Version(), fleet[0].Data().Pages)
	})
	b.Run("fsmkit-done", func(b *testing.B) {
		fleet := slices.Repeat([]Copier{must(NewCopier(CopierData{}))}, fleetSize)
		measure(b, 4*fleetSize, func() {
			for i := range fleet {
				if p := &fleet[i]; p.Load() != nil || p.Print() != nil || p.Light() != nil || p.Reset() != nil {
					b.Fatal("a move was refused")
				}
			}
		})
		check(b, fleet[0].Version(), fleet[0].Data().Pages)
	})
}
