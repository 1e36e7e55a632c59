package parcel

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
)

// The shape of the generated API.
var (
	_ *fsm.Definition[Parcel, ParcelState, ParcelEvent]     = ParcelMachine
	_ fsm.Move[Parcel, ParcelState, ParcelEvent]            = ParcelMove{}
	_ func(ParcelData) (Parcel, error)                      = NewParcel
	_ func(ParcelState, uint64, ParcelData) (Parcel, error) = RestoreParcel
	_ func(string) (ParcelState, error)                     = ParseParcelState
	_ func(*Parcel, bool, bool) error                       = (*Parcel).RingBell
	_ func(Parcel, ParcelEvent) bool                        = Parcel.Can
	_ func(ParcelOnVanView, bool, bool) error               = ParcelOnVanView.RingBell
	_ func(ParcelUnderWayView) (ParcelLostView, error)      = ParcelUnderWayView.Lose

	_ = []encoding.TextMarshaler{ParcelStateLost, SizeSmall}
	_ = []encoding.TextUnmarshaler{new(ParcelState), new(Size)}
	_ = []sql.Scanner{new(ParcelState), new(Size)}
	_ = []driver.Valuer{ParcelStateLost}
)

func init() {
	ParcelTests.Property("stops only grow", func(m ParcelMove) error {
		if len(m.After.Data().Stops) < len(m.Before.Data().Stops) {
			return errors.New("a stop was forgotten")
		}
		return nil
	})
}

func Example_moves() {
	p, _ := NewParcel(ParcelData{Label: Label{Size: SizeSmall}, Patience: time.Hour, Tries: 2})
	fmt.Println(ParcelStates(), ParcelMachine.Available(p))

	move, _ := ParcelMachine.Apply(p, ParcelEventPost{CarrierID: "rm"})
	started, _ := ParcelMachine.Timeouts(move)
	fmt.Println(move.Exited, move.Entered, move.Row, started[0].State, started[0].After, started[0].Event.EventName())

	p, _ = ParcelMachine.Replay(p, move.Event, &ParcelEventScan{At: "Leeds"})
	sorting, _ := p.AsSorting()
	van, _ := sorting.Load()
	_, stale := sorting.Load()
	fmt.Println(van.Carrier(), van.Stops(), p.In(ParcelStateUnderWay), errors.Is(stale, fsm.ErrStale))

	for _, err := range []error{p.Load(), p.RingBell(false, false), p.RingBell(false, true)} {
		r, _ := errors.AsType[*fsm.Rejection](err)
		fmt.Printf("%t %s, %s, %s, %q %q\n", errors.Is(err, fsm.ErrGuard), r.Machine(), r.State(), r.Event(), r.Reason(), r.Allowed())
	}
	fmt.Println(p.Fire(ParcelEventRingBell{Home: true}), p.Lose(), p.State(), p.IsFinal(), p.Version(), p.Data().Carrier)
	// Output:
	// [packed under way sorting on van delivered lost museum] [{post true  false} {lose true  false}]
	// [packed] [under way sorting] 1 under way 1h0m0s lose
	// rm [Leeds] true true
	// false parcel post, on van, load, "" ["scan" "ring" "lose"]
	// true parcel post, on van, ring, "no tries left" ["scan" "ring" "lose"]
	// true parcel post, on van, ring, "event.home" ["scan" "ring" "lose"]
	// <nil> <nil> delivered true 4 rm
}

func Example_stored() {
	for _, stored := range []string{
		`{"state":"on van","version":3,"data":{"label":{"size":"small","address":"1 High St","extra":{"floor":2}},"tries":1,"patience":3600000000000,"stops":["Leeds"],"carrier_id":"rm","note":""}}`,
		`{"state":"new","version":0,"data":{"label":{"size":"giant","to":"2 Low Rd"},"attempts":2}}`,
	} {
		var p Parcel
		err := json.Unmarshal([]byte(stored), &p)
		again, _ := json.Marshal(p)
		fmt.Println(err, string(again))
	}
	for _, stored := range [][2]string{{"send", `{"carrier_id":"rm"}`}, {"scan", `{"at":"York"}`}, {"lose", `{}`}} {
		event, err := ParcelMachine.ParseEvent(stored[0], json.RawMessage(stored[1]))
		name, args, _ := ParcelMachine.MarshalEvent(event)
		fmt.Println(err, name, string(args))
	}
	// Output:
	// <nil> {"state":"on van","version":3,"data":{"label":{"size":"small","address":"1 High St","extra":{"floor":2}},"tries":1,"patience":3600000000000,"stops":["Leeds"],"carrier_id":"rm","note":""}}
	// <nil> {"state":"packed","version":0,"data":{"label":{"size":"xl","address":"2 Low Rd","extra":null},"tries":2,"patience":0,"stops":null}}
	// <nil> post {"carrier_id":"rm"}
	// <nil> scan {"at":"York","by":""}
	// <nil> lose {}
}
