package fsm_test

import (
	"encoding/json"
	"io"
	"net"
	"reflect"
	"strings"
	"testing"

	"github.com/fsmkit/fsmkit/fsm"
	tm "github.com/fsmkit/fsmkit/fsm/internal/testmachines"
)

func TestAnEventSurvivesJSON(t *testing.T) {
	for args, e := range map[string]tm.RecordEvent{
		`{"since":"2000-01-01T00:00:00Z","body":{"a":"<b>"},"tags":["x"]}`: tm.RecordEventPublish{Since: epoch, Body: json.RawMessage(`{"a":"<b>"}`), Tags: []string{"x"}},
		`{"since":"2000-01-01T00:00:00Z","body":null,"tags":null}`:         tm.RecordEventPublish{Since: epoch},
		`{"size":9007199254740993}`:                                        tm.RecordEventResize{Size: 1<<53 + 1},
		`{}`:                                                               tm.RecordEventStream{},
	} {
		name, got, err := tm.RecordMachine.MarshalEvent(e)
		wantErr(t, err, nil)
		want(t, "name", name, e.EventName())
		want(t, "arguments", string(got), args)
		if parsed := must(tm.RecordMachine.ParseEvent(name, got)); !reflect.DeepEqual(parsed, e) {
			t.Errorf("parsed %#v, want %#v", parsed, e)
		}
	}
}

func TestParseEventTakesFormerNamesAndLeavesOutOptionalArguments(t *testing.T) {
	got := must(tm.RecordMachine.ParseEvent("release", json.RawMessage(`{"when": "2000-01-01T00:00:00Z", "body": 1}`)))
	if expected := (tm.RecordEventPublish{Since: epoch, Body: json.RawMessage("1")}); !reflect.DeepEqual(got, expected) {
		t.Errorf("parsed %#v, want %#v", got, expected)
	}
}

func TestParseEventWithNoArguments(t *testing.T) {
	for _, args := range []string{"", " \r\n", "null", "{}", " { }\n"} {
		want[tm.DoorEvent](t, "event", must(tm.DoorMachine.ParseEvent("open", json.RawMessage(args))), tm.DoorEventOpen{})
	}
}

func TestParseEventNamesTheCause(t *testing.T) {
	for _, test := range []struct{ name, args, message string }{
		{"Resize", `{"size":1}`, `record: unknown event "Resize"`},
		{"resize", ``, `record: event resize: missing argument "size"`},
		{"resize", `{"Size":1}`, `unknown argument "Size"`},
		{"resize", `{"size":1,"size":2}`, `argument "size" is given twice`},
		{"resize", `{"size": null}`, `argument "size": null is not a value of type int64`},
		{"resize", `{"size":"1"}`, `argument "size": json: cannot unmarshal string`},
		{"resize", `{"size":1e30}`, `argument "size": json: cannot unmarshal number`},
		{"resize", `[1]`, `want a JSON object`},
		{"resize", `{"size":1`, `malformed JSON`},
		{"resize", `{"size":`, `unexpected end of JSON input`},
		{"resize", `{"size":1,}`, `malformed JSON`},
		{"resize", `{"size":1}{}`, `malformed JSON: invalid character '{' after top-level value`},
		{"publish", `{"since":"2000-01-01T00:00:00Z","when":"2000-01-01T00:00:00Z"}`, `argument "since" is given twice`},
	} {
		e, err := tm.RecordMachine.ParseEvent(test.name, json.RawMessage(test.args))
		want(t, "event", e, nil)
		wantErr(t, err, fsm.ErrInvalid)
		wantMessage(t, err, test.message)
	}
}

func TestMarshalEventLeavesOutATransientArgument(t *testing.T) {
	_, args, err := tm.RecordMachine.MarshalEvent(&tm.RecordEventStream{Conn: new(net.TCPConn)})
	wantErr(t, err, nil)
	want(t, "arguments", string(args), "{}")
}

func TestMarshalEventRefuses(t *testing.T) {
	for _, e := range notEvents {
		_, _, err := tm.DoorMachine.MarshalEvent(e)
		wantErr(t, err, fsm.ErrInvalid)
	}
	_, _, err := tm.RecordMachine.MarshalEvent(tm.RecordEventCrash{Cause: io.EOF})
	wantMessage(t, err, `record: event crash: argument "cause": JSON cannot bring back error`)
}

func FuzzParseEvent(f *testing.F) {
	f.Add("publish", `{"when":"2000-01-01T00:00:00Z","body":[1],"tags":["x"]}`)
	f.Add("resize", `{"size":null}`)
	f.Fuzz(func(t *testing.T, name, args string) {
		e, err := tm.RecordMachine.ParseEvent(name, json.RawMessage(args))
		if err != nil {
			wantErr(t, err, fsm.ErrInvalid)
			return
		}
		want(t, "the arguments were JSON or blank", json.Valid([]byte(strings.TrimSpace(args))) || strings.TrimSpace(args) == "", true)
		if name, again, err := tm.RecordMachine.MarshalEvent(e); err == nil {
			_, err = tm.RecordMachine.ParseEvent(name, again)
			wantErr(t, err, nil)
		}
	})
}
