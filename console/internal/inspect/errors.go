package inspect

import (
	"fmt"

	"github.com/fsmkit/fsmkit/fsm"
)

// A userError is about what was typed, and is fit to show to whoever typed it.
type userError string

func (e userError) Error() string { return string(e) }
func (userError) Unwrap() error   { return fsm.ErrInvalid }

func invalid(format string, args ...any) error { return userError(fmt.Sprintf(format, args...)) }
