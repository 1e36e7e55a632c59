package fsmimpl

import "reflect"

// WithVersion returns the generated machine m at another version. It sets the
// field itself, because a trip through JSON would drop the transient data.
func WithVersion[M any](m M, version uint64) M {
	*(*uint64)(reflect.ValueOf(&m).Elem().FieldByName("version").Addr().UnsafePointer()) = version
	return m
}
