package goname

import "testing"

func TestNames(t *testing.T) {
	for _, test := range []struct{ name, exported, unexported, snake string }{
		{"task_id", "TaskID", "taskID", "task_id"},
		{"PAYMENT.FAILED", "PaymentFailed", "paymentFailed", "payment_failed"},
		{"Review Request", "ReviewRequest", "reviewRequest", "review_request"},
		{"timeOut", "TimeOut", "timeOut", "time_out"},
		{"HTTPServer", "HTTPServer", "httpServer", "http_server"},
		{"urlPath", "URLPath", "urlPath", "url_path"},
		{"state-B", "StateB", "stateB", "state_b"},
		{"fin_wait_1", "FinWait1", "finWait1", "fin_wait_1"},
		{"utf8Text", "UTF8Text", "utf8Text", "utf8_text"},
		{"Prévu", "Prévu", "prévu", "prévu"},
		{"Pre\u0301vu", "Prevu", "prevu", "prevu"},
		{"404", "404", "404", "404"},
		{"../+", "", "", ""},
	} {
		exported := Exported(test.name)
		if got, want := [3]string{exported, Unexported(exported), Snake(test.name)}, [3]string{test.exported, test.unexported, test.snake}; got != want {
			t.Errorf("%q gives %q, want %q", test.name, got, want)
		}
	}
}
