package supervisor

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/fsmkit/fsmkit/fsm/store"
)

const (
	handlePrefix = "task.v1:"
	idBytes      = 16
)

// Handle returns "task.v1:<id>:<namespace>", a name for the task that says
// where it lives. Knowing it gives no access from another namespace.
func (t Task) Handle() string { return handlePrefix + t.ID + ":" + t.Namespace }

// ParseHandle returns the parts of a [Task.Handle], or [ErrMalformed]. Anyone
// can write a handle, so its namespace is no proof of who the caller is.
func ParseHandle(handle string) (id, namespace string, err error) {
	rest, versioned := strings.CutPrefix(handle, handlePrefix)
	id, namespace, _ = strings.Cut(rest, ":")
	if !versioned || !isID(id) || checkNamespace(namespace) != nil {
		return "", "", fmt.Errorf("%w: %.80q", ErrMalformed, handle)
	}
	return id, namespace, nil
}

func newID() string {
	var id [idBytes]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

func isID(s string) bool {
	return len(s) == 2*idBytes && strings.Trim(s, "0123456789abcdef") == ""
}

func checkNamespace(namespace string) error {
	if strings.ContainsRune(namespace, 0) {
		return invalid("the namespace contains NUL")
	}
	return checkText("namespace", namespace, 1, store.MaxKeyLength)
}
