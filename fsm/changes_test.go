package fsm_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/internal/testmachines/changed"
)

// A load is what an earlier spec stored, and what today's saves it as or why it refuses it.
type load struct{ name, stored, saved, refusal string }

func storedAs(state, data string) string {
	return `{"state":"` + state + `","version":3,"data":{` + data + `}}`
}

func wantLoads[M any](t *testing.T, loads []load) {
	t.Helper()
	for _, l := range loads {
		t.Run(l.name, func(t *testing.T) {
			var m, again M
			err := json.Unmarshal([]byte(l.stored), &m)
			if l.refusal != "" {
				wantMessage(t, err, l.refusal)
				return
			}
			wantErr(t, err, nil)
			want(t, "the JSON", string(must(json.Marshal(m))), l.saved)
			wantErr(t, json.Unmarshal([]byte(l.saved), &again), nil)
			want(t, "the JSON after a second load", string(must(json.Marshal(again))), l.saved)
		})
	}
}

func priced(country, cents string) string {
	return `"price":"` + cents + `EUR","country":"` + country + `","currency":"EUR","cents":` + cents + `,"zone":""`
}

var parcelLoads = []load{
	{name: "no data at all", stored: `{"state":"open","version":3}`, saved: storedAs("open", priced("DE", "0"))},
	{name: "a retired field is converted and dropped", stored: storedAs("open", `"amount":19.99,"land":"FR"`), saved: storedAs("open", priced("FR", "1999"))},
	{name: "through a second retired field", stored: storedAs("open", `"pennies":250`), saved: storedAs("open", priced("DE", "250"))},
	{name: "a stored zero is kept", stored: storedAs("open", `"amount":5,"cents":0,"country":""`), saved: storedAs("open", priced("", "0"))},
	{name: "a retired field that nothing reads may hold anything", stored: storedAs("open", `"amount":[],"cents":7`), saved: storedAs("open", priced("DE", "7"))},
	{name: "null is zero", stored: storedAs("open", `"amount":null`), saved: storedAs("open", priced("DE", "0"))},
	{
		name: "fields with omit_zero, and a struct", stored: storedAs("open", `"note":"n","first":{"name":"a","weight":1.5,"gift":false}`),
		saved: storedAs("open", `"price":"0EUR","country":"DE","currency":"EUR","cents":0,"note":"n","first":{"name":"a","grams":1500},"zone":""`),
	},

	{name: "no condition holds", stored: storedAs("packed", `"country":"DE","customs":"x"`), saved: storedAs("packed_domestic", priced("DE", "0"))},
	{name: "a condition reads a backfill", stored: storedAs("packed", `"amount":1000`), saved: storedAs("packed_heavy", priced("DE", "100000"))},
	{
		name: "the first condition wins, and its state keeps a field", stored: storedAs("packed", `"land":"FR","amount":1000,"customs":"x"`),
		saved: storedAs("packed_export", priced("FR", "100000")+`,"customs":"x"`),
	},
	{name: "a state's backfill", stored: storedAs("packed", `"country":"FR"`), saved: storedAs("packed_export", priced("FR", "0")+`,"customs":"for FR"`)},
	{name: "a name of today's is never split", stored: storedAs("packed_domestic", priced("FR", "0")), saved: storedAs("packed_domestic", priced("FR", "0"))},

	{name: "retired in another state only", stored: storedAs("open", `"customs":"x"`), refusal: `unknown field "customs"`},
	{name: "an unknown field", stored: storedAs("open", `"amount":1,"colour":1`), refusal: `unknown field "colour"`},
	{name: "a retired field twice", stored: storedAs("open", `"amount":1,"amount":2`), refusal: `field "amount"`},
	{name: "a backfill cannot read its field", stored: storedAs("open", `"amount":"1"`), refusal: `parcel: loading state open: the backfill of "price": the backfill of "cents": field "amount": json: cannot unmarshal string`},
	{name: "a condition cannot read its field", stored: storedAs("packed", `"country":1`), refusal: `the condition on the former name packed: field "country"`},
	{name: "a backfill that could not be saved", stored: storedAs("open", `"area":"moon"`), refusal: `the backfill of "zone": json: error calling MarshalText`},
	{name: "a broken invariant", stored: storedAs("open", `"currency":""`), refusal: "priced"},
	{name: "null for a field with a backfill", stored: storedAs("open", `"currency":null`), refusal: "null is not a value"},
	{name: "data that is no object", stored: `{"state":"packed","data":[]}`, refusal: "want a JSON object"},
	{name: "an unknown state", stored: storedAs("lost", ""), refusal: `unknown state "lost"`},
}

func TestBackfillsRetiredFieldsAndSplits(t *testing.T) { wantLoads[changed.Parcel](t, parcelLoads) }

const (
	unpaidOrder = `"invoicing":"uninvoiced","payment":"unpaid","shipping":`
	paidOrder   = `"invoicing":"invoiced","number":"FR-0","payment":"paid","receipt":"c","shipping":`
	inFrance    = `"country":"FR",`
)

func recorded(history, state, data string) string {
	return `"` + history + `":{"state":"` + state + `","data":{` + data + `}}`
}

var orderLoads = []load{
	{name: "a gained region", stored: storedAs("open", inFrance+`"payment":"unpaid","shipping":"packing"`), saved: storedAs("open", inFrance+unpaidOrder+`"packing"`)},
	{name: "a gained region goes by another", stored: storedAs("open", inFrance+`"payment":"paid","slip":2`), saved: storedAs("open", inFrance+paidOrder+`"packing"`)},
	{name: "a state that has gained regions", stored: storedAs("paid", inFrance+`"slip":2`), saved: storedAs("open", inFrance+paidOrder+`"packing"`)},
	{name: "a split in a renamed region", stored: storedAs("open", inFrance+`"payment":"unpaid","delivery":"packed"`), saved: storedAs("open", inFrance+unpaidOrder+`"packed_export"`)},
	{name: "its other side", stored: storedAs("open", `"country":"DE","payment":"unpaid","shipping":"packed"`), saved: storedAs("open", `"country":"DE",`+unpaidOrder+`"packed_domestic"`)},
	{
		name: "a region's state that has gained regions", stored: storedAs("open", inFrance+`"payment":"unpaid","shipping":"arrived"`),
		saved: storedAs("open", inFrance+unpaidOrder+`"in_transit","carriage":"arrived","tracking":"untracked"`),
	},
	{
		name: "two levels at once", stored: storedAs("driving", inFrance+`"payment":"unpaid"`),
		saved: storedAs("open", inFrance+unpaidOrder+`"in_transit","carriage":"driving","tracking":"untracked"`),
	},
	{
		name: "a deep record gains regions", stored: storedAs("waiting", inFrance+recorded("resume", "paid", `"slip":2`)),
		saved: storedAs("waiting", inFrance+recorded("resume", "open", paidOrder+`"packing"`)),
	},
	{
		name: "a split in a deep record reads the machine", stored: storedAs("waiting", recorded("resume", "open", `"payment":"unpaid","shipping":"packed"`)+`,"country":"FR"`),
		saved: storedAs("waiting", inFrance+recorded("resume", "open", unpaidOrder+`"packed_export"`)),
	},
	{
		name: "a shallow record reads a retired field of the machine", stored: storedAs("unpaid", inFrance+`"express":true,"again":{"state":"paused"}`),
		saved: storedAs("open", inFrance+unpaidOrder+`"packing",`+recorded("again", "hurried", `"level":2`)),
	},
	{
		name: "held events", stored: storedAs("paused", inFrance+`"deferred":[{"event":"invoice","args":{"code":"7"}}]`),
		saved: storedAs("waiting", inFrance+`"deferred":[{"event":"invoice","args":{"number":"old 7"}}]`),
	},

	{name: "a region without a backfill", stored: storedAs("open", inFrance+`"shipping":"packing"`), refusal: "the state of region payment is missing"},
	{name: "the same, beside a lifted state", stored: storedAs("packing", ""), refusal: "the state of region payment is missing"},
	{name: "a state from outside", stored: storedAs("open", `"payment":"unpaid","shipping":"paused"`), refusal: "region shipping cannot be in state waiting"},
	{name: "an unknown state is not reset", stored: storedAs("open", `"payment":"unpaid","shipping":"lost"`), refusal: `unknown state "lost"`},
	{name: "nor is null", stored: storedAs("open", `"payment":"unpaid","shipping":null`), refusal: "the state of region shipping is missing"},
	{name: "a region twice", stored: storedAs("paid", `"payment":"unpaid"`), refusal: `field "payment" is given twice`},
	{name: "a record of an unknown state", stored: storedAs("waiting", `"again":{"state":"lost"}`), refusal: `unknown state "lost"`},
	{name: "a record from outside", stored: storedAs("waiting", `"resume":{"state":"paused"}`), refusal: "waiting is not a state that this history state of open can remember"},
}

func TestChangesInsideRegionsRecordsAndHeldEvents(t *testing.T) {
	wantLoads[changed.Order](t, orderLoads)
}

func FuzzWhatLoadsIsSavedInAFormThatStays(f *testing.F) {
	for _, l := range append(parcelLoads, orderLoads...) {
		f.Add(l.stored)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		wantStable[changed.Parcel](t, stored)
		wantStable[changed.Order](t, stored)
	})
}

func wantStable[M interface{ Version() uint64 }](t *testing.T, stored string) {
	var m, again M
	if json.Unmarshal([]byte(stored), &m) != nil || m.Version() == 0 {
		return
	}
	saved := must(json.Marshal(m))
	wantErr(t, json.Unmarshal(saved, &again), nil)
	want(t, "the JSON", string(must(json.Marshal(again))), string(saved))
}

func TestANameAloneIsTheStateWithoutACondition(t *testing.T) {
	var scanned changed.ParcelState
	wantErr(t, scanned.Scan("packed"), nil)
	wantSlice(t, "states", []changed.ParcelState{must(changed.ParseParcelState("packed")), scanned}, changed.ParcelStatePackedDomestic, changed.ParcelStatePackedDomestic)
	want(t, "the state that comes first", must(changed.ParseOrderState("paused")), changed.OrderStateWaiting)
}

func TestARecordInAColumnIsLoadedWithoutItsMachine(t *testing.T) {
	var record changed.OrderResumeRecord
	wantErr(t, record.Scan(`{"state":"open","data":{"payment":"unpaid","shipping":"packed"}}`), nil)
	wantSlice(t, "regions", []changed.OrderState{record.Data.Invoicing, record.Data.Shipping}, changed.OrderStateUninvoiced, changed.OrderStatePackedDomestic)
	wantMessage(t, record.Scan(`{"state":"paid"}`), `the backfill of "number": it reads the machine's own fields`)
}

func TestOnlyStoredEventsMayHaveAnEarlierForm(t *testing.T) {
	const box = `{"boxes":{"a":{"items":[{"name":"x","grams":2000}],"spare":null}}}`
	for _, c := range []struct{ event, args, saved, refusal string }{
		{"add", `{"cents":5}`, `{"cents":5}`, ""},
		{"add", `{"cents":5,"note":"n"}`, `{"cents":5,"note":"n"}`, ""},
		{"add", `{"sum":2}`, `{"cents":200}`, `unknown argument "sum"`},
		{"add", `{"cents":5,"euros":2}`, `{"cents":5}`, `unknown argument "euros"`},
		{"add", ``, `{"cents":0}`, `missing argument "cents"`},
		{"fill", box, box, ""},
		{"fill", `{"boxes":{"a":{"items":[{"name":"x","weight":2}]}}}`, box, `argument "boxes": field "items": unknown field "weight"`},
		{"fill", `{"boxes":{"a":{"spare":{}}}}`, `{"boxes":{"a":{"items":null,"spare":{"name":"","grams":0}}}}`, `field "spare": missing field "grams"`},
	} {
		_, saved, err := changed.ParcelMachine.MarshalEvent(must(changed.ParcelMachine.LoadEvent(c.event, []byte(c.args))))
		wantErr(t, err, nil)
		want(t, "loaded "+c.args, string(saved), c.saved)
		if _, err = changed.ParcelMachine.ParseEvent(c.event, []byte(c.args)); c.refusal == "" {
			wantErr(t, err, nil)
		} else {
			wantErr(t, err, fsm.ErrInvalid)
			wantMessage(t, err, c.refusal)
		}
	}
	for args, message := range map[string]string{`{"tip":1}`: `unknown argument "tip"`, `{"euros":"2"}`: `field "euros"`, `{`: "malformed", `[]`: "want a JSON object"} {
		_, err := changed.ParcelMachine.LoadEvent("add", []byte(args))
		wantErr(t, err, fsm.ErrInvalid)
		wantMessage(t, err, message)
	}
}

func TestADeadlineFollowsItsMachineThroughASplit(t *testing.T) {
	type deadline = fsm.Deadline[changed.ParcelState]
	restore := func(country string) (snapshot fsm.Snapshot[changed.Parcel, changed.ParcelState]) {
		saved := `{"machine":` + storedAs("packed", `"country":"`+country+`"`) + `,"deadlines":[{"state":"packed","at":"2000-01-01T00:10:00Z"}]}`
		wantErr(t, json.Unmarshal([]byte(saved), &snapshot), nil)
		return snapshot
	}
	due := epoch.Add(10 * time.Minute)
	for country, state := range map[string]changed.ParcelState{"DE": changed.ParcelStatePackedDomestic, "FR": changed.ParcelStatePackedExport} {
		bubble(t, "in a snapshot from "+country, func(t *testing.T) {
			inst := must(fsm.RestoreInstance(changed.ParcelMachine, restore(country)))
			defer inst.Close()
			wantSlice(t, "deadlines", inst.Snapshot().Deadlines, deadline{State: state, At: due, Name: "send"})
			pass(10 * time.Minute)
			want(t, "the state", inst.Current().State(), changed.ParcelStateSent)
		})
	}

	abroad, home := restore("FR"), restore("DE")
	move := must(changed.ParcelMachine.Apply(abroad.Machine, changed.ParcelEventAdd{}))
	wantSlice(t, "after a move", changed.ParcelMachine.Reschedule(abroad.Deadlines, move, epoch), deadline{State: changed.ParcelStatePackedExport, At: due, Name: "send"})
	want(t, "the slice given", abroad.Deadlines[0].State, changed.ParcelStatePackedDomestic)
	move = must(changed.ParcelMachine.Apply(home.Machine, changed.ParcelEventPack{}))
	wantSlice(t, "after a move to the other side", changed.ParcelMachine.Reschedule(home.Deadlines, move, epoch), deadline{State: changed.ParcelStatePackedExport, At: epoch.Add(2 * time.Hour), Name: "send"})
}

func BenchmarkLoad(b *testing.B) {
	for _, c := range [][2]string{{"today", storedAs("packed_domestic", priced("DE", "1999"))}, {"earlier", storedAs("packed", `"country":"DE","amount":19.99`)}} {
		b.Run(c[0], func(b *testing.B) {
			var m changed.Parcel
			b.ReportAllocs()
			for stored := []byte(c[1]); b.Loop(); {
				if err := m.UnmarshalJSON(stored); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
