package bench

// A fleet is many turnstiles of one contender. Each method fires its event at
// them all, and returns the last refusal.
//
// Every contender has loops of its own, so that its moves are called, or
// inlined, as in a user's code. Since a loop moves each machine once, the
// compiler cannot know a state in advance or fold two moves into one.
type fleet interface {
	coin(amount int) error
	push() error
	// jam and repair are not measured, and move only the first machine.
	jam() error
	repair() error
	read(i int) reading
}

// A reading is all that a turnstile keeps.
type reading struct {
	state   string
	version uint64
	TurnstileData
}

// Above 255, so that Go cannot put it in an interface without allocating.
const fare = 300

// Those that lock are the instance, the mutex, looplab (a Mutex around an event
// and an RWMutex around the state) and stateless (a Mutex around its queue and
// another around the state). In immediate mode stateless still locks the state,
// but a move is no longer atomic. cocoonspace has no lock.
var contenders = []struct {
	name string
	make func(n int) fleet
}{
	{"methods", newMethodFleet},
	{"hand-methods", newHandMethodFleet},
	{"nested", newNestedFleet},
	{"fire", newFireFleet},
	{"hand-type-switch", newHandTypeSwitchFleet},
	{"hand-switch", newHandSwitchFleet},
	{"instance", newInstanceFleet},
	{"hand-mutex", newHandMutexFleet},
	{"cocoonspace", newCocoonFleet},
	{"looplab", newLooplabFleet},
	{"stateless", newQueuedFleet},
	{"stateless-immediate", newImmediateFleet},
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
