package fsm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func newOrder(events ...tm.OrderEvent) tm.Order {
	return must(tm.OrderMachine.Replay(must(tm.NewOrder(tm.OrderData{})), events...))
}

func newBuild(events ...tm.BuildEvent) tm.Build {
	return must(tm.BuildMachine.Replay(must(tm.NewBuild(tm.BuildData{})), events...))
}

func asJSON(v any) string { return string(must(json.Marshal(v))) }

// path prints the states that a move or a step leaves and enters.
func path[M fsm.Machine[S], S fsm.State, E fsm.Event](move fsm.Move[M, S, E]) string {
	return fmt.Sprint(move.Exited, move.Entered)
}

var (
	pay, ship, deliver          = tm.OrderEventPay{Receipt: "r1"}, tm.OrderEventShip{}, tm.OrderEventDeliver{}
	passLint, passTest, passDoc = tm.BuildEventPassLint{}, tm.BuildEventPassTests{}, tm.BuildEventPassDocs{}
)

func TestRegionsAreData(t *testing.T) {
	order := newOrder(pay, deliver)
	want(t, "State", order.State(), tm.OrderStateOpen)
	want(t, "Payment", order.Data().Payment, tm.OrderStatePaid)
	wantSlice(t, "Active", tm.OrderMachine.Active(order), tm.OrderStatePaid, tm.OrderStatePacking)
	var in []string
	for _, s := range append(tm.OrderStates(), 0, 99) {
		if order.In(s) {
			in = append(in, s.String())
		}
	}
	wantSlice(t, "In", in, "open", "payment", "paid", "shipping", "packing")
	want(t, "IsFinal", order.IsFinal() || tm.OrderStatePaid.IsFinal(), false)
	want(t, "JSON", asJSON(order), `{"state":"open","version":2,"data":{"pay_by":"0001-01-01T00:00:00Z","payment":"paid","receipt":"r1",`+
		`"shipping":"packing","deferred":[{"event":"deliver","args":{}}]}}`)
}

func TestNewPassesOverWhatMovesMaintain(t *testing.T) {
	used := newOrder(pay, deliver, tm.OrderEventHold{}, tm.OrderEventRelease{}).Data()
	want(t, "JSON", asJSON(must(tm.NewOrder(used))), asJSON(newOrder()))
}

func TestAParallelStateIsDoneOnlyWhenAllItsRegionsAre(t *testing.T) {
	// The order also has a history, which is no region.
	want(t, "one has finished", newOrder(pay, ship).State(), tm.OrderStateOpen)
	want(t, "both have", newOrder(pay, ship, deliver).State(), tm.OrderStateClosed)
	want(t, "one starts finished", newBuild().State(), tm.BuildStateRunning)
}

func TestDoneRisesThroughNestedParallelStatesOnceEach(t *testing.T) {
	for _, events := range [][]tm.BuildEvent{
		{passLint, passTest, passDoc}, {passLint, passDoc, passTest}, {passTest, passLint, passDoc},
		{passTest, passDoc, passLint}, {passDoc, passLint, passTest}, {passDoc, passTest, passLint},
	} {
		build, entered := newBuild(), map[tm.BuildState]int{}
		for _, e := range events {
			want(t, "IsFinal", build.IsFinal(), false)
			move := must(tm.BuildMachine.Apply(build, e))
			for _, s := range move.Entered {
				entered[s]++
			}
			build = move.After
		}
		want(t, "entries of checked and built", [2]int{entered[tm.BuildStateChecked], entered[tm.BuildStateBuilt]}, [2]int{1, 1})
		want(t, "the machine", build, newBuild(events...))
		want(t, "JSON", asJSON(build), `{"state":"built","version":3,"data":{"passed":0,"skipped":0,"strict":false}}`)
	}
}

func TestTwoRegionsTakeOneEventInOneMove(t *testing.T) {
	move := must(tm.BuildMachine.Apply(newBuild(), tm.BuildEventSkip{}))
	want(t, "path", path(move), "[writing linting] [linted written]")
	want(t, "Version", move.After.Version(), 1)
	wantSlice(t, "Rows", move.Rows, 4, 5)
	want(t, "each set read the old data", [2]int{move.After.Data().Skipped, move.After.Data().Passed}, [2]int{1, 10})
}

func TestAnEventIsIgnoredOnlyIfEveryRowPickedIgnoresIt(t *testing.T) {
	move := must(tm.BuildMachine.Apply(newBuild(passTest, passDoc), tm.BuildEventSkip{}))
	want(t, "beside a row that moves", fmt.Sprint(move.Ignored, move.Row, move.Rows), "false 4 [4 6]")
	strict := must(tm.BuildMachine.Replay(must(tm.NewBuild(tm.BuildData{Strict: true})), passTest))
	move = must(tm.BuildMachine.Apply(strict, tm.BuildEventSkip{}))
	want(t, "beside guards that fail", move.Ignored && move.After == strict, true)
}

func TestTheRowFromDeeperInsideWins(t *testing.T) {
	cancel := tm.BuildEventCancel{}
	want(t, "first", path(must(tm.BuildMachine.Apply(newBuild(), cancel))), "[writing] [written]")
	want(t, "second", path(must(tm.BuildMachine.Apply(newBuild(cancel), cancel))),
		"[cleared licence written docs testing test linting lint checking checks running] [failed]")
}

func TestARowEntersAListOfStates(t *testing.T) {
	move := must(tm.BuildMachine.Apply(newBuild(passTest), tm.BuildEventRerun{}))
	want(t, "Entered", fmt.Sprint(move.Entered), "[running checks checking lint linted test testing docs written licence cleared]")
}

func TestAMoveInOneRegionLeavesTheClockOfAnother(t *testing.T) {
	bubble(t, "build", func(t *testing.T) {
		inst := live(t, tm.BuildMachine, newBuild())
		pass(9 * time.Minute)
		fire(t, inst, passLint, passDoc)
		pass(time.Minute)
		want(t, "State", inst.Current().State(), tm.BuildStateFailed)
	})
}

func TestARefusalTellsOfTheRegions(t *testing.T) {
	order, strict := newOrder(), must(tm.NewBuild(tm.BuildData{Strict: true}))
	_, applied := tm.OrderMachine.Apply(newOrder(pay), pay)
	wantMessage(t, order.Ship(), "order: cannot ship in state open [unpaid, packing]: the order is not paid")
	wantMessage(t, applied, "order: cannot pay in state open [paid, packing] (allowed: ship, deliver, hold)")
	wantMessage(t, strict.Skip(), "build: cannot skip in state running [linting, testing, writing, cleared]: docs are required")
	wantErr(t, order.Ship(), fsm.ErrGuard)
	wantErr(t, new(tm.Order).Ship(), fsm.ErrInvalid)
	wantErr(t, order.Fire(nil), fsm.ErrInvalid)
	rejection, _ := errors.AsType[*fsm.Rejection](order.Release())
	want(t, "State", rejection.State(), "open")
	want(t, "the machine", asJSON(order), asJSON(newOrder()))
}

func TestAvailableAsksEveryRegion(t *testing.T) {
	want(t, "order", fmt.Sprint(tm.OrderMachine.Available(newOrder())),
		"[{pay true  false} {remind true  false} {lapse true  false} {ship false the order is not paid false} {deliver true  false} {hold true  false}]")
	want(t, "build", tm.BuildMachine.Available(must(tm.NewBuild(tm.BuildData{Strict: true})))[3], fsm.Action{Event: "skip", Reason: "docs are required"})
}

func TestRowsOfAChart(t *testing.T) {
	var got []string
	for _, row := range tm.OrderMachine.Rows() {
		if row.From == tm.OrderStatePacking || row.From == tm.OrderStateOnHold {
			got = append(got, strings.TrimSpace(fmt.Sprint(row.Event, " ", uint16(row.To) != 0, row.Guards, row.Histories, row.Defer, row.Done)))
		}
	}
	wantSlice(t, "rows", got, "ship true [in paid] [] false false", "deliver false [] [] true false", "hold true [] [] false false", "true [] [] false true",
		"deliver false [] [] true false", "release true [] [resume] false false")
	for _, row := range tm.BuildMachine.Rows() {
		if row.Event == "rerun" {
			wantSlice(t, "targets", append(row.AlsoTo, row.To), tm.BuildStateWritten, tm.BuildStateLinted)
		}
	}
}

func TestViewsOfRegions(t *testing.T) {
	order := newOrder(pay)
	paid, _ := order.AsPaid()
	packing, _ := order.AsPacking()
	_, unpaid := order.AsUnpaid()
	want(t, "views", fmt.Sprint(paid.Receipt(), paid.Shipping(), unpaid), "r1packing false")
	wantErr(t, packing.Ship(), nil)
	_, err := paid.Hold()
	wantErr(t, err, fsm.ErrStale)
}

func TestLoadingRefusesWhatNoMoveCouldMake(t *testing.T) {
	const regions = `"payment":"paid","shipping":"packing"`
	for data, message := range map[string]string{
		`"open","data":{"payment":"paid"}`: "the state of region shipping is missing",
		`"open"`:                           "the state of region payment is missing",
		`"open","data":{"payment":null,"shipping":"packing"}`:                                             "the state of region payment is missing",
		`"open","data":{"payment":"packing","shipping":"packing"}`:                                        "region payment cannot be in state packing",
		`"open","data":{"payment":"payment","shipping":"packing"}`:                                        "region payment cannot be in state payment",
		`"open","data":{"payment":"unpaid","receipt":"r","shipping":"packing"}`:                           `unknown field "receipt"`,
		`"on_hold","data":{` + regions + `}`:                                                              `unknown field "payment"`,
		`"paid","data":{` + regions + `}`:                                                                 "paid is inside a parallel state, so the machine's state is open",
		`"on_hold","data":{"resume":{"state":"paid"}}`:                                                    "paid is not a state that this history state of open can remember",
		`"on_hold","data":{"resume":{"state":"open"}}`:                                                    "is missing",
		`"on_hold","data":{"deferred":[{"event":"fly"}]}`:                                                 `held event 1: order: unknown event "fly"`,
		`"on_hold","data":{"deferred":[{"event":"pay"}]}`:                                                 `missing argument "receipt"`,
		`"on_hold","data":{"deferred":[` + strings.Repeat(`{"event":"ship"},`, 64) + `{"event":"ship"}]}`: "a machine holds at most 64",
	} {
		order := newOrder()
		wantMessage(t, json.Unmarshal([]byte(`{"state":`+data+`}`), &order), message)
		want(t, "the machine", asJSON(order), asJSON(newOrder()))
	}
	for message, data := range map[string]tm.OrderData{
		"the state of region payment is missing":           {Shipping: tm.OrderStatePacking},
		"region payment cannot be in state OrderState(99)": {Payment: 99, Shipping: tm.OrderStatePacking},
		"the event is nil":                                 {Payment: tm.OrderStatePaid, Shipping: tm.OrderStatePacking, Deferred: tm.OrderDeferred{nil}},
		"in the bookmark of resume":                        {Payment: tm.OrderStatePaid, Shipping: tm.OrderStatePacking, Resume: tm.OrderResumeRecord{State: tm.OrderStateClosed}},
	} {
		_, err := tm.RestoreOrder(tm.OrderStateOpen, 1, data)
		wantErr(t, err, fsm.ErrInvalid)
		wantMessage(t, err, message)
	}
}

func TestLoadingNeverMovesAMachine(t *testing.T) {
	order := must(tm.RestoreOrder(tm.OrderStateOpen, 7, tm.OrderData{Payment: tm.OrderStatePaid, Shipping: tm.OrderStateDelivered}))
	want(t, "String", order.String(), "order in state open at version 7")
}

func TestFormerNamesApplyInsideRegionsRecordsAndTheQueue(t *testing.T) {
	var build tm.Build
	var editor tm.Editor
	var inbox tm.Inbox
	wantErr(t, json.Unmarshal([]byte(`{"state":"running","data":{"checks":"checking","lint":"linting","tests":"trying","docs":"writing","licence":"cleared"}}`), &build), nil)
	wantErr(t, json.Unmarshal([]byte(`{"state":"closed","data":{"last_mode":{"state":"writing","data":{"text":"a"}},"bookmark":{"state":"viewing"}}}`), &editor), nil)
	wantErr(t, json.Unmarshal([]byte(`{"state":"asleep","data":{"deferred":[{"event":"memo","args":{"body":"b"}}]}}`), &inbox), nil)
	want(t, "build", build, newBuild())
	want(t, "editor", asJSON(editor.Data().LastMode)+asJSON(editor.Data().LastPlace), `{"state":"editing","data":{"draft":"a"}}{"state":"viewing","data":{}}`)
	want(t, "inbox", asJSON(inbox.Data().Deferred), `[{"event":"note","args":{"text":"b"}}]`)
}

func TestEachMaintainedFieldFitsOneColumn(t *testing.T) {
	for _, order := range []tm.Order{newOrder(), newOrder(pay, deliver, tm.OrderEventHold{})} {
		saved, data := order.Data(), newOrder(pay, deliver, tm.OrderEventHold{}, tm.OrderEventRelease{}).Data()
		wantErr(t, errors.Join(
			data.Payment.Scan(must(saved.Payment.Value())), data.Shipping.Scan(must(saved.Shipping.Value())),
			data.Resume.Scan(must(saved.Resume.Value())), data.Deferred.Scan(must(saved.Deferred.Value())),
		), nil)
		want(t, "JSON", asJSON(must(tm.RestoreOrder(order.State(), order.Version(), data))), asJSON(order))
	}
	want(t, "an empty queue", must(newOrder().Data().Deferred.Value()), nil)
}

// A loop over rows scans each into the same variables.
func TestAnEmptyColumnKeepsNothingOfTheRowBefore(t *testing.T) {
	for _, empty := range []any{nil, "", "null", []byte(" null\n")} {
		data := newOrder(pay, deliver, tm.OrderEventHold{}).Data()
		wantErr(t, errors.Join(data.Resume.Scan(empty), data.Deferred.Scan(empty)), nil)
		want(t, "the record", data.Resume.State, 0)
		want(t, "held events", len(data.Deferred), 0)
	}
}

func TestAcceptedMovesOfAChartDoNotAllocate(t *testing.T) {
	fresh, holding, build := newOrder(), newOrder(deliver), newBuild()
	want(t, "allocations", testing.AllocsPerRun(100, func() {
		for _, order := range [...]tm.Order{fresh, holding} {
			if order.Pay("r") != nil || order.Hold() != nil || order.Release() != nil || order.Fire(ship) != nil {
				t.Fatal("a move was refused")
			}
		}
		if b := build; b.Cancel() != nil || b.Skip() != nil || b.PassTests() != nil || !b.IsFinal() {
			t.Fatal("the build did not finish")
		}
	}), 0)
}

func TestAnInstanceRestartsATimeoutWithoutAllocating(t *testing.T) {
	ctx, ends := context.Background(), time.Now().Add(time.Hour)
	call := live(t, tm.CallMachine, newCall(0, tm.CallEventDial{}, tm.CallEventAnswer{}))
	order := live(t, tm.OrderMachine, must(tm.NewOrder(tm.OrderData{PayBy: ends})))
	offer := live(t, tm.OfferMachine, must(tm.NewOffer(tm.OfferData{Ends: ends, Nudge: time.Hour})))
	for name, move := range map[string]func() error{
		"call":  func() error { return call.Fire(ctx, tm.CallEventPacket{}) },
		"order": func() error { return order.Fire(ctx, tm.OrderEventRemind{}) },
		"offer": func() error { return offer.Fire(ctx, tm.OfferEventRenew{}) },
	} {
		want(t, name, testing.AllocsPerRun(1000, func() { wantErr(t, move(), nil) }), 0)
	}
}
