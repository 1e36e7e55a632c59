package bench

// An eventValue is an event as one writes it by hand when it has to travel
// through a queue or a channel with its arguments: a type for each.
type eventValue interface{ isEvent() }

type (
	coinEvent   struct{ amount int }
	pushEvent   struct{}
	jamEvent    struct{}
	repairEvent struct{}
)

func (coinEvent) isEvent()   {}
func (pushEvent) isEvent()   {}
func (jamEvent) isEvent()    {}
func (repairEvent) isEvent() {}

// handle is the like-for-like rival of Fire: a switch on the event's type.
func (t *handTurnstile) handle(e eventValue) error {
	switch e := e.(type) {
	case coinEvent:
		return t.coin(e.amount)
	case pushEvent:
		return t.push()
	case jamEvent:
		if t.state == jammed {
			return errIllegal
		}
		t.state = jammed
	case repairEvent:
		if t.state != jammed {
			return errIllegal
		}
		t.state = locked
	default:
		return errIllegal
	}
	t.version++
	return nil
}

type handTypeSwitchFleet []handTurnstile

func newHandTypeSwitchFleet(n int) fleet {
	return handTypeSwitchFleet(newHandMethodFleet(n).(handMethodFleet))
}

func (f handTypeSwitchFleet) coin(amount int) (refusal error) {
	for i := range f {
		if err := f[i].handle(coinEvent{amount}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handTypeSwitchFleet) push() (refusal error) {
	for i := range f {
		if err := f[i].handle(pushEvent{}); err != nil {
			refusal = err
		}
	}
	return refusal
}

func (f handTypeSwitchFleet) jam() error         { return f[0].handle(jamEvent{}) }
func (f handTypeSwitchFleet) repair() error      { return f[0].handle(repairEvent{}) }
func (f handTypeSwitchFleet) read(i int) reading { return f[i].read() }
