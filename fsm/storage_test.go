package fsm_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func record(s tm.RecordState, data tm.RecordData) tm.Record {
	return must(tm.RestoreRecord(s, 7, data))
}

func wantRecord(t *testing.T, saved string, expected tm.Record) {
	t.Helper()
	// Whatever the target held must go.
	got := record(tm.RecordStateBroken, tm.RecordData{Title: "old", Size: 9, Cause: io.EOF})
	wantErr(t, json.Unmarshal([]byte(saved), &got), nil)
	if !reflect.DeepEqual(got, expected) {
		t.Errorf("%s:\n got %v %+v\nwant %v %+v", saved, got, got.Data(), expected, expected.Data())
	}
}

var quietRecord = record(tm.RecordStateQuiet, tm.RecordData{
	Title:  "a \"b\" <c>",
	Size:   1<<53 + 1,
	Author: tm.Author{Name: "Zoë", Colour: tm.ColourGrey},
	Since:  epoch,
	Body:   json.RawMessage(`{"k":"<v>"}`),
})

func TestAMachinesJSONHasItsActiveFields(t *testing.T) {
	const saved = `{"state":"quiet","version":7,"data":{"title":"a \"b\" <c>","size":9007199254740993,` +
		`"author":{"name":"Zoë","colour":"grey"},"since":"2000-01-01T00:00:00Z","body":{"k":"<v>"},"tags":null}}`
	want(t, "JSON", string(must(quietRecord.MarshalJSON())), saved)
	wantRecord(t, saved, quietRecord)
	want(t, "JSON without fields", string(must(json.Marshal(tm.NewDoor()))), `{"state":"closed","version":0,"data":{}}`)
}

func TestFormerNamesLoad(t *testing.T) {
	wantRecord(t, `{"version":7, "data":{"subject":"a \"b\" <c>","size":9007199254740993,
		"author":{"login":"Zoë","colour":"gray"},"since":"2000-01-01T00:00:00Z","body":{"k":"<v>"}}, "state":"silent"}`, quietRecord)
	want(t, "a parent", must(tm.ParseRecordState("published")), tm.RecordStateLive)
}

func TestAFieldAddedSinceTheSaveIsZero(t *testing.T) {
	wantRecord(t, `{"state":"quiet","version":7}`, record(tm.RecordStateQuiet, tm.RecordData{}))
}

func TestTransientFieldsAreNotSaved(t *testing.T) {
	streaming := record(tm.RecordStateStreaming, tm.RecordData{Conn: new(net.TCPConn), Author: tm.Author{Token: "secret"}})
	wantRecord(t, string(must(json.Marshal(streaming))), record(tm.RecordStateStreaming, tm.RecordData{}))
}

func TestDecodingNamesTheCauseAndLeavesTheTarget(t *testing.T) {
	const draft = `{"state":"draft","data":`
	for saved, message := range map[string]string{
		`{"state":"gone"}`:                   `record: unknown state "gone"`,
		`{"state":"Draft"}`:                  `record: unknown state "Draft"`,
		`{"state":"live"}`:                   `record: live is a parent state`,
		`{"state":1}`:                        `key "state": json: cannot unmarshal number`,
		`{"state":null}`:                     `key "state": null is not a value`,
		`{}`:                                 `missing key "state"`,
		`"draft"`:                            `want a JSON object`,
		`{"state":"draft","status":1}`:       `unknown key "status"`,
		`{"state":"draft","state":"quiet"}`:  `key "state" is given twice`,
		`{"state":"draft","version":-1}`:     `key "version": json: cannot unmarshal number -1`,
		draft + `[]}`:                        `the data of state draft: want a JSON object`,
		draft + `{"body":1}}`:                `the data of state draft: unknown field "body"`,
		draft + `{"title":"","subject":""}}`: `field "title" is given twice`,
		draft + `{"size":null}}`:             `field "size": null is not a value of type int64`,
		draft + `{"size":-1}}`:               `breaks the invariant size_not_negative`,
		draft + `{"author":{"age":1}}}`:      `field "author": unknown field "age"`,
		draft + `{"author":{"colour":"x"}}}`: `unknown Colour "x" (known: red, grey)`,
	} {
		target := quietRecord
		wantMessage(t, json.Unmarshal([]byte(saved), &target), message)
		want(t, "the target is unchanged", reflect.DeepEqual(target, quietRecord), true)
	}
}

func TestEncodingRefusesWhatWouldBeLost(t *testing.T) {
	type hidden struct{ n int }
	for message, m := range map[string]tm.Record{
		`record: cannot encode a zero value`:                             {},
		`state broken: field "cause": JSON cannot bring back error`:      record(tm.RecordStateBroken, tm.RecordData{}),
		`field "causes": JSON cannot bring back error`:                   record(tm.RecordStateLinked, tm.RecordData{Causes: []error{io.EOF}}),
		`field "link": JSON cannot bring back the unexported field user`: record(tm.RecordStateLinked, tm.RecordData{Link: &url.URL{User: url.User("u")}}),
		`field "extra": JSON cannot bring back`:                          record(tm.RecordStateLinked, tm.RecordData{Extra: map[string]any{"k": hidden{1}}}),
		`unknown Colour "blue"`:                                          record(tm.RecordStateDraft, tm.RecordData{Author: tm.Author{Colour: "blue"}}),
		`field "body"`:                                                   record(tm.RecordStateQuiet, tm.RecordData{Body: json.RawMessage("{")}),
	} {
		_, err := json.Marshal(m)
		wantMessage(t, err, message)
	}
	plain := record(tm.RecordStateLinked, tm.RecordData{Link: &url.URL{Path: "/a"}, Extra: map[string]any{"k": []any{1.5, "s", nil}}})
	wantRecord(t, string(must(json.Marshal(plain))), plain)
}

func TestAStateInAColumn(t *testing.T) {
	want(t, "Value", must(tm.RecordStateQuiet.Value()), "quiet")
	for _, column := range []any{"quiet", []byte("quiet"), "silent"} {
		var s tm.RecordState
		wantErr(t, s.Scan(column), nil)
		want(t, "state", s, tm.RecordStateQuiet)
	}
	for column, message := range map[any]string{nil: "record: the state is NULL", "gone": `unknown state "gone"`, int64(1): `unknown state "1"`} {
		s := tm.RecordStateDraft
		err := s.Scan(column)
		wantErr(t, err, fsm.ErrInvalid)
		wantMessage(t, err, message)
		want(t, "state", s, tm.RecordStateDraft)
	}
}

func TestACorruptStatePrintsAndIsNotStored(t *testing.T) {
	for _, s := range []tm.RecordState{0, 999} {
		want(t, "String", s.String(), fmt.Sprintf("RecordState(%d)", uint16(s)))
		_, err := s.Value()
		wantErr(t, err, fsm.ErrInvalid)
		_, err = s.MarshalText()
		wantErr(t, err, fsm.ErrInvalid)
		_, err = tm.RestoreRecord(s, 0, tm.RecordData{})
		wantErr(t, err, fsm.ErrInvalid)
	}
}

func TestAnEnumInAColumn(t *testing.T) {
	for column, expected := range map[any]tm.Colour{"grey": tm.ColourGrey, "gray": tm.ColourGrey, nil: ""} {
		colour := tm.ColourRed
		wantErr(t, colour.Scan(column), nil)
		want(t, "colour", colour, expected)
	}
	colour := tm.ColourRed
	wantMessage(t, colour.Scan("blue"), `unknown Colour "blue"`)
	want(t, "colour", colour, tm.ColourRed)
}

func TestAStateOrMachineThatIsNotSetIsSavedAsNull(t *testing.T) {
	const saved = `{"state":"idle","version":0,"data":{"prev":null,"door":null,"visit":{"side":null,"count":1},"pair":null}}`
	unset := must(tm.NewTrail(tm.TrailData{Visit: tm.Visit{Count: 1}}))
	want(t, "JSON", string(must(json.Marshal(unset))), saved)
	loaded := must(tm.NewTrail(tm.TrailData{Prev: tm.DoorStateOpen, Door: tm.NewDoor()}))
	wantErr(t, json.Unmarshal([]byte(saved), &loaded), nil)
	want(t, "the loaded machine", loaded, unset)

	name, args, err := tm.TrailMachine.MarshalEvent(tm.TrailEventNote{})
	wantErr(t, err, nil)
	want(t, "the event", must(tm.TrailMachine.ParseEvent(name, args)), tm.TrailEvent(tm.TrailEventNote{}))

	_, err = json.Marshal(must(tm.NewTrail(tm.TrailData{Prev: 999})))
	wantMessage(t, err, "DoorState(999) is not one of its states")
	var snapshot fsm.Snapshot[tm.Door, tm.DoorState]
	wantMessage(t, json.Unmarshal([]byte(`{"machine":null,"deadlines":[]}`), &snapshot), "null is not a value")
}

func TestALongNameIsCutShortInTheError(t *testing.T) {
	long, digits := strings.Repeat("é", 1<<17), strings.Repeat("1", 1<<18)
	load := func(saved string) error { return json.Unmarshal([]byte(saved), new(tm.Record)) }
	parse := func(name, args string) error {
		_, err := tm.RecordMachine.ParseEvent(name, []byte(args))
		return err
	}
	const draft = `{"state":"draft","data":`
	for message, err := range map[string]error{
		`unknown event "éé`:           parse(long, ""),
		`unknown argument "éé`:        parse("resize", `{"`+long+`":1}`),
		`json: unknown field "éé`:     parse("link", `{"link":{"`+long+`":1}}`),
		`parsing time`:                parse("publish", `{"since":"`+long+`"}`),
		`record: unknown state "éé`:   load(`{"state":"` + long + `"}`),
		`unknown key "éé`:             load(`{"` + long + `":1}`),
		`draft: unknown field "éé`:    load(draft + `{"` + long + `":1}}`),
		`"author": unknown field "éé`: load(draft + `{"author":{"` + long + `":1}}}`),
		`(known: red, grey)`:          load(draft + `{"author":{"colour":"` + long + `"}}}`),
		`of type int64`:               load(draft + `{"size":` + digits + `}}`),
		`unknown state "11`:           new(tm.RecordState).Scan(digits),
		`unknown Colour "11`:          new(tm.Colour).Scan(digits),
		`snapshot: key "deadlines"`:   json.Unmarshal([]byte(`{"deadlines":[{"at":"`+long+`"}]}`), new(fsm.Snapshot[tm.Door, tm.DoorState])),
	} {
		if text := fmt.Sprint(err); len(text) > 2200 || !strings.Contains(text, message) || !strings.Contains(text, " bytes)…") {
			t.Errorf("want a short error with %q, got %d bytes: %.300s", message, len(text), text)
		}
	}
}
