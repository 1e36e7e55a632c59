package console

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/storeimpl"
)

// A sight is the entry that was on screen. The time of its creation tells it from a later one
// under the same key. It is zero for an entry that does not decode.
type sight struct {
	version uint64
	created int64
}

func sightOf(entry storeimpl.Entry) sight {
	if entry.Created.IsZero() {
		return sight{}
	}
	return sight{entry.Machine.Version(), entry.Created.UnixMicro()}
}

func (s sight) String() string { return fmt.Sprintf("%d@%d", s.version, s.created) }

// seen returns the sight that the form was sent with.
func (v *visit) seen() (s sight, err error) {
	if _, err := fmt.Sscanf(v.r.PostForm.Get("seen"), "%d@%d", &s.version, &s.created); err != nil {
		return s, refusal("The form does not say which version it is for.")
	}
	return s, nil
}

// A change is an event or an override. Its form is sent twice: first for a preview, which
// gives it a ticket, and then with that to make it.
type change struct {
	// what is all that was typed, but for the reason.
	what    string
	current sight
	preview func() (inspect.Effect, error)
	commit  func(store.FireOptions) error
}

// submit takes a form a step on, and reports whether the change has been made. If not, the
// attempt has its preview, unless there is an error.
func (v *visit) submit(c change, attempt *pages.Attempt) (done bool, err error) {
	seen, err := v.seen()
	if err != nil {
		return false, err
	}
	if attempt.Reason == "" {
		return false, errNoReason
	}
	// A ticket is a random ID for the request, and a hash of what was previewed.
	previewed := fmt.Sprintf("%.12x", sha256.Sum256([]byte(seen.String()+c.what)))
	ticket := v.r.PostForm.Get("ticket")
	if id, ok := strings.CutSuffix(ticket, "."+previewed); ok && seen.created == c.current.created {
		err := v.commit(c, "console-"+id, seen, attempt.Reason)
		if err != nil && !errors.Is(err, fsm.ErrStale) && seen == c.current {
			attempt.Ticket = ticket
		}
		return err == nil, err
	}
	if seen != c.current {
		return false, fsm.ErrStale
	}
	effect, err := c.preview()
	if err == nil {
		attempt.Effect, attempt.Ticket = &effect, rand.Text()+"."+previewed
	}
	return false, err
}

// commit leaves it to the store to judge the version, which it does after the ID. So a form
// that is sent again succeeds, and changes nothing.
func (v *visit) commit(c change, id string, seen sight, reason string) error {
	options := store.FireOptions{ID: id, Actor: v.access.Actor, Reason: reason}
	if seen != (sight{}) {
		options.Version = &seen.version
	}
	err := c.commit(options)
	if errors.Is(err, store.ErrNoHistory) {
		// Such a store takes no ID. The version alone refuses the form the second time.
		options.ID = ""
		err = c.commit(options)
	}
	return err
}

func (v *visit) reason() string { return strings.TrimSpace(v.r.PostForm.Get("reason")) }
