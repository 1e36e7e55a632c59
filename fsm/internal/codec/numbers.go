package codec

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
)

// maxExact is the end of the integers that a float64 holds without gaps.
const maxExact = 1 << 53

// asFloat returns the float64 that a number in an interface loads as. ok is false if it
// stays a json.Number, as an integer does that a float64 might round.
func asFloat(number json.Number) (_ float64, ok bool) {
	if !strings.ContainsAny(string(number), ".eE") {
		if whole, err := number.Int64(); err != nil || whole > maxExact || whole < -maxExact {
			return 0, false
		}
	}
	float, err := number.Float64()
	return float, err == nil
}

// roundsANumber reports whether valid JSON has a number that would load as another in an interface.
func roundsANumber(src []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(src))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		if number, ok := token.(json.Number); ok && isRounded(number) {
			return true
		}
	}
}

func isRounded(number json.Number) bool {
	float, ok := asFloat(number)
	if !ok {
		return false
	}
	given, ok := new(big.Rat).SetString(string(number))
	kept, _ := new(big.Rat).SetString(strconv.FormatFloat(float, 'g', -1, 64))
	return !ok || given.Cmp(kept) != 0
}
