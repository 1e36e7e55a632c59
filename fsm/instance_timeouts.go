package fsm

import (
	"context"
	"fmt"
	"time"
)

// A spec can make timeouts lead to one another with no time between them, and
// for ever. After maxStreak in a row they rest, and events go ahead of them.
const (
	maxStreak  = 1000
	streakRest = time.Second
)

// An alarm is the one timer of an instance, set for its first deadline.
type alarm struct {
	timer *time.Timer
	set   bool
	at    time.Time
	// rings counts the calls of the timer's function that are running or still
	// to come. Close waits for it to reach zero.
	rings int
	// streak counts the timeouts fired since none was last due.
	streak int
}

func (a *alarm) stop() {
	if a.timer != nil && a.timer.Stop() {
		a.rings--
	}
	a.set = false
}

func (a *alarm) resting() bool { return a.streak > maxStreak }

// setAlarm must follow whatever changes the deadlines, and whatever ends a
// reason for which ring does nothing.
func (in *Instance[M, S, E]) setAlarm() {
	a := &in.alarm
	if len(in.deadlines) == 0 || in.closed || in.paused {
		a.streak = 0
		a.stop()
		return
	}
	at := in.deadlines[0].At
	if a.streak > 0 && at.After(time.Now()) {
		a.streak = 0
	}
	if a.resting() {
		// The rest begins when the hooks are done, or a Fire that is running
		// slow ones would be handed new ones for ever.
		if a.set || in.notifying || in.backlog.len > 0 {
			return
		}
		at = time.Now().Add(streakRest)
	}
	if a.set && a.at.Equal(at) || !in.hasRoom() {
		return
	}
	a.stop()
	a.set, a.at = true, at
	a.rings++
	if a.timer == nil {
		a.timer = time.AfterFunc(time.Until(at), in.ring)
	} else {
		a.timer.Reset(time.Until(at))
	}
}

// ring is the timer's function. It never waits: whoever is in its way sets the
// alarm again.
func (in *Instance[M, S, E]) ring() {
	in.mu.Lock()
	defer in.mu.Unlock()
	defer func() {
		in.alarm.rings--
		if in.closed {
			in.forNews.CallAll(nil)
		}
	}()
	// A ring that began before a rest did is not the end of that rest.
	if a := &in.alarm; a.resting() && a.set && !a.at.After(time.Now()) {
		a.streak = 0
	}
	in.alarm.stop()
	if in.closed || in.moving {
		return
	}
	in.moving = true
	defer in.endTurn()
	in.fireDue(in.hasRoom)
}

// fireDue fires the timeouts that are due for as long as the backlog has room,
// and reports whether there is room for one more move.
func (in *Instance[M, S, E]) fireDue(hasRoom func() bool) bool {
	for hasRoom() {
		if len(in.deadlines) == 0 || in.alarm.resting() {
			return true
		}
		event, rest, due := in.def.Due(in.machine, in.deadlines, time.Now())
		if !due {
			return true
		}
		if in.alarm.streak++; in.alarm.resting() {
			in.alarm.stop()
			in.queueError(fmt.Errorf("%s: %d timeouts in a row were due at once, so %s in state %s waits for %s",
				in.def.Name(), maxStreak, event.EventName(), in.machine.State(), streakRest))
			continue
		}
		// The deadline is spent even if its event fails, which it would do again.
		in.deadlines = rest
		in.fireTimeout(event)
	}
	return false
}

// fireTimeout keeps a timeout's failure from the caller who happens to fire it.
func (in *Instance[M, S, E]) fireTimeout(event E) {
	var err error
	returned := false
	defer func() {
		if !returned {
			err = abort(recover())
		}
		if err != nil {
			in.queueError(fmt.Errorf("%s: timeout %s in state %s: %w", in.def.Name(), event.EventName(), in.machine.State(), err))
		}
	}()
	err = in.move(context.Background(), event, nil)
	returned = true
}
