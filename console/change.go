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

func parseSight(text string) (s sight, err error) {
	if _, err := fmt.Sscanf(text, "%d@%d", &s.version, &s.created); err != nil {
		return s, refusal("The form does not say which version it is for.")
	}
	return s, nil
}

// seen returns the sight that the form was sent with.
func (v *visit) seen() (sight, error) { return parseSight(v.r.PostForm.Get("seen")) }

// A ticket lets a form be confirmed. It is a random ID for the request, and a hash of what was previewed.
func newTicket(previewed string) string { return rand.Text() + ticketEnd(previewed) }

func ticketEnd(previewed string) string {
	return fmt.Sprintf(".%.12x", sha256.Sum256([]byte(previewed)))
}

// ticket returns the one that the form was sent with, if that is for what was previewed.
func (v *visit) ticket(previewed string) string {
	if ticket := v.r.PostForm.Get("ticket"); strings.HasSuffix(ticket, ticketEnd(previewed)) {
		return ticket
	}
	return ""
}

// A change is an event or an override. Its form is sent twice: first for a preview, which
// gives it a ticket, and then with that to make it.
type change struct {
	// what is all that was typed, but for the reason.
	what          string
	seen, current sight
	preview       func() (inspect.Effect, error)
	commit        func(store.FireOptions) error
}

// submit takes a form a step on, and reports whether the change has been made. If not, the
// attempt has its preview, unless there is an error.
func (v *visit) submit(c change, attempt *pages.Attempt) (done bool, err error) {
	if attempt.Reason == "" {
		return false, errNoReason
	}
	previewed := c.seen.String() + c.what
	if ticket := v.ticket(previewed); ticket != "" && c.seen.created == c.current.created {
		err := v.commit(ticket, c.seen, c.commit)
		if err != nil && !errors.Is(err, fsm.ErrStale) && c.seen == c.current {
			attempt.Ticket = ticket
		}
		return err == nil, err
	}
	if c.seen != c.current {
		return false, fsm.ErrStale
	}
	effect, err := c.preview()
	if err == nil {
		attempt.Effect, attempt.Ticket = &effect, newTicket(previewed)
	}
	return false, err
}

// commit leaves it to the store to judge the version, which it does after the ID. So a form
// that is sent again succeeds, and changes nothing.
func (v *visit) commit(ticket string, seen sight, write func(store.FireOptions) error) error {
	id, _, _ := strings.Cut(ticket, ".")
	options := store.FireOptions{ID: "console-" + id, Actor: v.access.Actor, Reason: v.reason()}
	if seen != (sight{}) {
		options.Version = &seen.version
	}
	err := write(options)
	if errors.Is(err, store.ErrNoHistory) {
		// Such a store takes no ID. The version alone refuses the form the second time.
		options.ID = ""
		err = write(options)
	}
	return err
}

func (v *visit) reason() string { return strings.TrimSpace(v.r.PostForm.Get("reason")) }

// readInputs returns what was typed into an event's inputs, and the attempt that shows it again.
// A secret goes back to the browser only sealed, and stands until another is typed.
func (v *visit) readInputs(inputs []inspect.Input) (_ inspect.Typed, _ *pages.Attempt, err error) {
	sent, typed := pages.TypedIn(v.r.PostForm), inspect.Typed{}
	attempt := &pages.Attempt{Typed: inspect.Typed{}, Reason: v.reason()}
	for _, input := range inputs {
		text, purpose := sent[input.Name], "secret of "+v.access.Actor
		if sealed := v.r.PostForm.Get(pages.SealedPrefix + input.Name); input.Secret && text == "" && sealed != "" {
			var ok bool
			text, ok = v.sealer.open(purpose, sealed)
			if !ok {
				err = refusal("Type " + input.Name + " again. It was kept for another user, or by another server.")
			}
		}
		typed[input.Name], attempt.Typed[input.Name] = text, text
		if input.Secret && text != "" {
			attempt.Typed[input.Name] = v.sealer.seal(purpose, text)
		}
	}
	return typed, attempt, err
}
