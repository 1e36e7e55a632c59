package bench

import (
	"slices"
	"testing"
)

type action struct {
	name string
	do   func(fleet) error
}

var actions = []action{
	{"too little", func(f fleet) error { return f.coin(fare - 1) }},
	{"the fare", func(f fleet) error { return f.coin(fare) }},
	{"push", fleet.push},
	{"jam", fleet.jam},
	{"repair", fleet.repair},
}

type outcome struct {
	accepted bool
	reading
}

func play(f fleet, script []action) (outcomes []outcome) {
	for _, a := range script {
		outcomes = append(outcomes, outcome{a.do(f) == nil, f.read(0)})
	}
	return outcomes
}

// Four events are enough to try each in every state, and to see what follows.
func TestContendersBehaveAlike(t *testing.T) {
	var extend func(script []action)
	extend = func(script []action) {
		if len(script) < 4 {
			for _, a := range actions {
				extend(append(slices.Clip(script), a))
			}
			return
		}
		want := play(newHandSwitchFleet(1), script)
		for _, c := range contenders {
			for i, got := range play(c.make(1), script) {
				if got != want[i] {
					t.Fatalf("%s, on %q after %+v: got %+v, want %+v", c.name, script[i].name, want[:i], got, want[i])
				}
			}
		}
	}
	extend(nil)
}

func TestTurnstileTakesFares(t *testing.T) {
	got := play(newHandSwitchFleet(1), actions)
	want := []outcome{
		{false, reading{"locked", 0, TurnstileData{Fare: fare}}},
		{true, reading{"unlocked", 1, TurnstileData{Fare: fare, Takings: fare}}},
		{true, reading{"locked", 2, TurnstileData{Fare: fare, Takings: fare, Passes: 1}}},
		{true, reading{"jammed", 3, TurnstileData{Fare: fare, Takings: fare, Passes: 1}}},
		{true, reading{"locked", 4, TurnstileData{Fare: fare, Takings: fare, Passes: 1}}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
