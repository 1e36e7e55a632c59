package randomspec

// A name is as written in a spec, with the Go name that it should get.
type name struct {
	text, goName string
	// explicit means that the spec gives the Go name under "go".
	explicit bool
}

func (n name) String() string { return n.text }

func derived(text, goName string) name { return name{text: text, goName: goName} }
func renamed(text, goName string) name { return name{text, goName, true} }

// The number of the spec is added to these, so that many share a package.
var machineNames = []name{
	derived("m", "M"), derived("Review Request ", "ReviewRequest"), derived("http_job", "HTTPJob"),
	derived("état-", "État"), renamed("type", "Kind"),
}

var stateNames = []name{
	derived("idle", "Idle"), derived("open", "Open"), derived("in review", "InReview"),
	derived("Prévu", "Prévu"), derived("state-B", "StateB"), derived("off", "Off"),
	derived("Null", "Null"), derived("404", "404"), derived("true", "True"),
	derived("data", "Data"), derived("state", "State"), derived("func", "Func"),
	derived("PAYMENT.FAILED", "PaymentFailed"), derived("time_out", "TimeOut"),
	derived("awaitingID", "AwaitingID"), derived(`50% "done"`, "50Done"),
	derived(`a\b */ c`, "ABC"), derived("key: #1", "Key1"), derived("nil", "Nil"),
	renamed("timeOut", "TimedOut"), renamed("待機", "Waiting"), renamed("?", "Unknown"),
}

var eventNames = []name{
	derived("open", "Open"), derived("go", "Go"), derived("return", "Return"),
	derived("yes", "Yes"), derived("PLAN.ACCEPTED", "PlanAccepted"), derived("moveOn", "MoveOn"),
	derived("try again", "TryAgain"), derived("échec", "Échec"), derived("get_url", "GetURL"),
	derived("null", "Null"), derived("panic", "Panic"), derived(`say "%d"`, "SayD"),
	derived("check", "Check"), derived("switch", "Switch"),
	renamed("fire", "Ignite"), renamed("string", "Thread"), renamed("state", "Declare"),
}

// Fields and arguments come from one list, so that they often share a name.
// Most are words that Go or the generated code has a use for.
var fieldPool = []field{
	{name: derived("n", "N"), kind: kindInt},
	{name: derived("len", "Len"), kind: kindInt},
	{name: derived("t", "T"), kind: kindInt},
	{name: derived("range", "Range"), kind: kindInt},
	{name: derived("task_id", "TaskID"), kind: kindInt},
	{name: derived("time", "Time"), kind: kindInt},
	{name: derived("data", "Data"), kind: kindInt},
	{name: derived("next", "Next"), kind: kindInt},
	{name: derived("int", "Int"), kind: kindInt},
	{name: renamed("e", "Exponent"), kind: kindInt},
	{name: derived("type", "Type"), kind: kindString},
	{name: derived("err", "Err"), kind: kindString},
	{name: derived("fsm", "Fsm"), kind: kindString},
	{name: derived("größe", "Größe"), kind: kindString},
	{name: derived("ok", "Ok"), kind: kindBool},
	{name: derived("nil", "Nil"), kind: kindBool},
	{name: derived("v", "V"), kind: kindBool},
	{name: derived("driver", "Driver"), kind: kindBool},
	{name: derived("append", "Append"), kind: kindList},
	{name: derived("slices", "Slices"), kind: kindList},
	{name: derived("seenItems", "SeenItems"), kind: kindList},
	{name: derived("due", "Due"), kind: kindTime},
	{name: derived("pay_by", "PayBy"), kind: kindTime},
	{name: derived("fit", "Fit"), kind: kindEnum},
	{name: derived("case", "Case"), kind: kindEnum},
	{name: derived("label", "Label"), kind: kindStruct},
	{name: derived("step", "Step"), kind: kindStruct},
}

// sizes are the values of the enum.
var sizes = []name{derived("small", "Small"), derived("no fit", "NoFit"), renamed("xl", "ExtraLarge")}

var (
	texts   = []string{"", "a", "b", `"q" \ é`, "data.n"}
	reasons = []string{"not yet", `not "ok": see C:\notes, 100%s`, "ends */ here", "`déjà` vu", "two\nlines"}
)
