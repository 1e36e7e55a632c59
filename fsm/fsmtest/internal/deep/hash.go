package deep

import (
	"hash/maphash"
	"math"
	"reflect"
)

var seed = maphash.MakeSeed()

// Hash returns a hash of all that v holds, and roughly its size in words. The
// hash differs between processes, and the size does not.
func Hash(v reflect.Value) (sum uint64, size int) {
	var h hasher
	return h.value(v), h.size
}

type hasher struct {
	size int
	// open has the pointers and maps that lead to the current value, to end cycles.
	open map[reference]bool
}

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func (h *hasher) value(v reflect.Value) uint64 {
	h.size++
	switch {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.CanComplex():
		return maphash.Comparable(seed, v.Complex())
	case v.Kind() == reflect.String:
		h.size += v.Len() / 64
		return maphash.String(seed, v.String())
	case isBytes(v.Type()) && !v.IsNil():
		h.size += v.Len() / 64
		return maphash.Bytes(seed, v.Bytes())
	case v.Kind() == reflect.Struct || v.Kind() == reflect.Array:
		return h.parts(v)
	case v.IsZero():
		return 0
	case v.Kind() == reflect.Bool:
		return 1
	case isHandle(v):
		return hashHandle(v)
	case v.Kind() == reflect.Interface:
		return mix(maphash.String(seed, v.Elem().Type().String()), h.value(v.Elem()))
	case v.Kind() == reflect.Slice:
		return h.parts(v)
	default:
		return h.target(v)
	}
}

func (h *hasher) parts(v reflect.Value) uint64 {
	sum := uint64(1)
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			sum = mix(sum, h.value(v.Field(i)))
		}
		return sum
	}
	for i := range v.Len() {
		sum = mix(sum, h.value(v.Index(i)))
	}
	return sum
}

// target hashes what a pointer or a map refers to.
func (h *hasher) target(v reflect.Value) uint64 {
	if h.open[referenceOf(v)] {
		return 1
	}
	if h.open == nil {
		h.open = map[reference]bool{}
	}
	h.open[referenceOf(v)] = true
	defer delete(h.open, referenceOf(v))
	if v.Kind() == reflect.Pointer {
		return mix(1, h.value(v.Elem()))
	}
	sum := uint64(1)
	for key, value := range v.Seq2() {
		h.size += 8 // an entry costs far more to visit than an element
		sum += mix(h.value(key), h.value(value))
	}
	return sum
}

// hashHandle goes by an error's text, or each fmt.Errorf would be a new value.
func hashHandle(v reflect.Value) uint64 {
	if v.Kind() == reflect.Interface && v.CanInterface() && !v.Elem().IsNil() {
		if err, ok := reflect.TypeAssert[error](v); ok {
			return maphash.String(seed, err.Error())
		}
	}
	return uint64(identity(v))
}
