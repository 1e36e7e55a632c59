package fsmimpl

import (
	"reflect"
	"slices"
	"time"
)

// fillsTime reports whether the event has an argument with "now: true".
func (e *Event) fillsTime() bool {
	return slices.ContainsFunc(e.Args, func(arg Field) bool { return arg.Now })
}

// FillTime returns e with now in each of its arguments with "now: true" that is zero.
func (d *Definition) FillTime(e AnyEvent, now time.Time) AnyEvent {
	return d.changeTimes(e, func(arg reflect.Value) {
		if arg.Interface().(time.Time).IsZero() {
			arg.Set(reflect.ValueOf(now.UTC()))
		}
	})
}

// WithoutTime returns e with all of those arguments zero.
func (d *Definition) WithoutTime(e AnyEvent) AnyEvent { return d.changeTimes(e, reflect.Value.SetZero) }

func (d *Definition) changeTimes(e AnyEvent, change func(reflect.Value)) AnyEvent {
	if !d.FillsTime {
		return e
	}
	event, given, err := d.identify(e)
	if err != nil || !event.fillsTime() {
		return e // a move refuses what is not an event
	}
	changed := reflect.New(given.Type()).Elem()
	changed.Set(given)
	for i, arg := range event.Args {
		if arg.Now {
			change(changed.Field(i))
		}
	}
	return changed.Interface().(AnyEvent)
}
