package supervisor

import (
	"cmp"

	"github.com/fsmkit/fsmkit/fsm/store"
)

// A Scope is a supervisor as one namespace sees it. No call on it can see or
// touch the tasks of another. Get one from [Supervisor.In].
//
// Where a method takes an id, a [Task.Handle] will do as well. Any other string
// is [ErrMalformed].
type Scope struct {
	core      *core
	namespace string
}

// check is what every call begins with.
func (s Scope) check() error {
	if s.core.open.Err() != nil {
		return ErrClosed
	}
	return cmp.Or(s.core.misconfigured, checkNamespace(s.namespace))
}

// key is the only way from a caller's text to a stored task. The namespace of
// the key is always the scope's, so the store itself keeps callers apart.
func (s Scope) key(id string) (store.Key, error) {
	if err := s.check(); err != nil {
		return store.Key{}, err
	}
	if isID(id) {
		return store.Key{Namespace: s.namespace, ID: id}, nil
	}
	id, namespace, err := ParseHandle(id)
	if err != nil {
		return store.Key{}, err
	}
	if namespace != s.namespace {
		return store.Key{}, ErrNotFound
	}
	return store.Key{Namespace: s.namespace, ID: id}, nil
}
