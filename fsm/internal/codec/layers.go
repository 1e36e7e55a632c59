package codec

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// embeds reports whether t is a struct with an embedded member and others. The
// embedded one's MarshalJSON then stands for the whole struct, and members of
// one name hide each other. Reflection shows neither, so such a value is tried.
func embeds(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return false
	}
	for field := range t.Fields() {
		if field.Anonymous {
			return true
		}
	}
	return false
}

func checkLayers(v reflect.Value) error {
	if v.CanInterface() {
		sent, back := reflect.New(v.Type()), reflect.New(v.Type())
		sent.Elem().Set(v)
		encoded, err := json.Marshal(sent.Interface())
		if err == nil {
			err = json.Unmarshal(encoded, back.Interface())
		}
		if err != nil {
			return cannotRestore(fmt.Sprintf("%s (%v)", v.Type(), err))
		}
		if name := dropped(v, back.Elem()); name != "" {
			return cannotRestore(fmt.Sprintf("the field %s of %s, which an embedded one hides", name, v.Type()))
		}
	}
	if encodesItself(v.Type()) {
		return nil
	}
	return checkMembers(v)
}

// dropped names an exported member that had a value and came back without one.
func dropped(sent, back reflect.Value) string {
	for field, value := range sent.Fields() {
		switch returned := back.Field(field.Index[0]); {
		case field.Tag.Get("json") == "-" || isEmpty(value):
		case field.Anonymous && value.Kind() == reflect.Struct && !encodesItself(field.Type):
			if name := dropped(value, returned); name != "" {
				return name
			}
		case field.IsExported() && returned.IsZero():
			return field.Name
		}
	}
	return ""
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}
