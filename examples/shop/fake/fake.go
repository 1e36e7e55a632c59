// Package fake stands in for a payment provider and a mail service. Each is slow, fails
// now and then, and prints what it does. Real ones act once for each idempotency key;
// these print the key, so a repeat can be told from a second charge or email.
//
// It imports only the standard library.
package fake

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"time"
)

// ErrDeclined is the answer for a card whose token begins with "bad".
var ErrDeclined = errors.New("the card is declined")

// Charge takes the money, and returns the same receipt for the same key.
func Charge(ctx context.Context, key, card string, cents int64) (receipt string, err error) {
	if strings.HasPrefix(card, "bad") {
		return "", ErrDeclined
	}
	receipt = fmt.Sprintf("r-%08x", crc32.ChecksumIEEE([]byte(key)))
	fmt.Printf("charge %q: %d cents, receipt %s\n", key, cents, receipt)
	return receipt, answer(ctx)
}

// Email sends one.
func Email(ctx context.Context, key, to, subject string) error {
	fmt.Printf("email %q: to %q, %q\n", key, to, subject)
	return answer(ctx)
}

// answer fails in the worst way, which is after the work has been done.
func answer(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(rand.N(200 * time.Millisecond)):
	}
	if rand.N(4) == 0 {
		return errors.New("the connection was reset")
	}
	return nil
}
