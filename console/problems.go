package console

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/fsmkit/fsmkit/console/internal/inspect"
	"github.com/fsmkit/fsmkit/console/internal/pages"
	"github.com/fsmkit/fsmkit/fsm"
	"github.com/fsmkit/fsmkit/fsm/store"
	"github.com/fsmkit/fsmkit/fsm/store/sqlstore"
)

// A problemError is a failure as a page tells of it.
type problemError struct {
	status        int
	heading, text string
}

func (p *problemError) Error() string { return p.text }

var (
	errNoAccess  = &problemError{http.StatusForbidden, "No access", "You have no access here. You may need to sign in."}
	errNotLocal  = &problemError{http.StatusForbidden, "No access", "This console is open only to the computer that it runs on, at localhost. To open it to others, set console.Options.Authorize."}
	errForbidden = &problemError{http.StatusForbidden, "Not allowed", "You may not do that in this namespace."}
	errNoPage    = &problemError{http.StatusNotFound, "No such page", "There is nothing at this address."}
	errOldLink   = &problemError{http.StatusBadRequest, "This link has expired", "Start again from the first page of the list."}
	errNoReason  = refusal("Give a reason, for whoever reads about this later.")
)

func refusal(text string) error {
	return &problemError{http.StatusUnprocessableEntity, "Refused", text}
}

func conflict(text string) error { return &problemError{http.StatusConflict, "Refused", text} }

// explain returns what to tell the user of err. The text of a failure that it does not know
// may have anything in it, so that goes to the log instead.
func (v *visit) explain(err error) *problemError {
	if known, ok := errors.AsType[*problemError](err); ok {
		return known
	}
	_, rejected := errors.AsType[*fsm.Rejection](err)
	switch {
	case errors.Is(err, fsm.ErrStale):
		return &problemError{http.StatusConflict, "Refused", "Refused: the entry has changed since you saw it. Check how it is now before you try again."}
	case rejected || errors.Is(err, fsm.ErrInvalid) || errors.Is(err, fsm.ErrInvariant):
		return &problemError{http.StatusUnprocessableEntity, "Refused", inspect.Shorten(v.withoutMachine(err), longestMessage)}
	case errors.Is(err, store.ErrNotFound):
		return &problemError{http.StatusNotFound, "No such entry", "It may have been purged, or its retention may have ended."}
	case errors.Is(err, sqlstore.ErrUpgradeNeeded):
		return &problemError{http.StatusServiceUnavailable, "Not indexed yet", "This filter needs an index that older entries lack. It will work once the service has called the store’s Upgrade."}
	}
	if v.r.Context().Err() == nil {
		slog.ErrorContext(v.r.Context(), "console: a request failed", "machine", v.machine, "page", pages.Name(v.r), "error", err)
	}
	if errors.As(err, new(*fsm.PanicError)) {
		return &problemError{http.StatusInternalServerError, "Failed", "An expression of the spec panicked, and nothing has changed. The server’s log says more."}
	}
	if v.posted() {
		return &problemError{http.StatusServiceUnavailable, "The store failed", "The store failed, and the change may or may not have been made. It is safe to send it again. The server’s log says more."}
	}
	return &problemError{http.StatusServiceUnavailable, "The store failed", "It could not be read. The server’s log says why."}
}

// withoutMachine drops the machine's name from the front of a message, since the page has it.
func (v *visit) withoutMachine(err error) string {
	text := strings.TrimPrefix(err.Error(), v.sections[v.machine].def.Name+": ")
	if rest, ok := strings.CutPrefix(text, "cannot "); ok {
		return "Cannot " + rest
	}
	return text
}

func (v *visit) fail(err error) {
	p := v.explain(err)
	page := pages.Problem{Frame: v.frame, Heading: p.heading, Text: p.text}
	page.Title = p.heading
	if len(v.frame.Machines) > 0 {
		page.Remedies = []pages.Link{{Text: "Go to the start", URL: "./"}}
	}
	pages.Write(v.w, p.status, page)
}
