package codec

import (
	"encoding/json"
	"reflect"
	"time"
)

// offsetSeconds returns what t's zone has beyond a whole number of minutes from UTC, as
// most had before 1900. RFC 3339 drops that, which makes it another instant.
func offsetSeconds(t time.Time) time.Duration {
	_, offset := t.Zone()
	return time.Duration(offset%60) * time.Second
}

// A settler makes a value that has just been decoded the same on every host. Parsing gives a
// time the host's zone if that has the same offset, and then AddDate follows the host's
// summer time. It also turns the numbers in interfaces into float64, where that is exact.
type settler struct{ seen visited }

// settle reports whether it has changed v, which is addressable. Inside a type that
// reads itself, the numbers are as its author wants them.
func (s *settler) settle(v reflect.Value, readsItself bool) (changed bool) {
	traits := traitsOf(v.Type())
	readsItself = readsItself || traits.reads
	if !traits.needsSettling || readsItself && s.seen.again(v) {
		return false
	}
	switch v.Kind() {
	case reflect.Struct:
		if v.CanSet() && v.CanConvert(timeType) {
			return leaveLocal(v.Addr().Convert(reflect.TypeFor[*time.Time]()).Interface().(*time.Time))
		}
		for field, member := range v.Fields() {
			changed = isVisible(field) && s.settle(member, readsItself) || changed
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			changed = s.settle(v.Index(i), readsItself) || changed
		}
	case reflect.Map:
		return s.entries(v, readsItself)
	case reflect.Pointer:
		return !v.IsNil() && s.settle(v.Elem(), readsItself)
	case reflect.Interface:
		return !v.IsNil() && s.dynamic(v, readsItself)
	}
	return changed
}

func leaveLocal(t *time.Time) (changed bool) {
	if t.Location() != time.Local {
		return false
	}
	_, offset := t.Zone()
	*t = t.In(time.FixedZone("", offset))
	return true
}

func (s *settler) entries(v reflect.Value, readsItself bool) (changed bool) {
	for _, key := range v.MapKeys() {
		newKey, value := addressable(key), addressable(v.MapIndex(key))
		keyChanged := s.settle(newKey, readsItself)
		if s.settle(value, readsItself) || keyChanged {
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(newKey, value)
			changed = true
		}
	}
	return changed
}

func (s *settler) dynamic(v reflect.Value, readsItself bool) (changed bool) {
	if number, ok := v.Interface().(json.Number); ok && !readsItself {
		float, exact := asFloat(number)
		if exact {
			v.Set(reflect.ValueOf(float))
		}
		return exact
	}
	held := addressable(v.Elem())
	if !s.settle(held, readsItself) {
		return false
	}
	v.Set(held)
	return true
}

// visited has the pointers and maps that a walk has met. A type with methods of its own may have cycles.
type visited map[reference]bool

type reference struct {
	reflect.Type
	address uintptr
}

// again notes v, and reports whether it had been met before.
func (seen *visited) again(v reflect.Value) bool {
	if v.Kind() != reflect.Pointer && v.Kind() != reflect.Map {
		return false
	}
	if *seen == nil {
		*seen = visited{}
	}
	key := reference{v.Type(), v.Pointer()}
	met := (*seen)[key]
	(*seen)[key] = true
	return met
}
