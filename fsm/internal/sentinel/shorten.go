package sentinel

import (
	"fmt"
	"strings"
)

// Shorten cuts the middle out of a long text, so that an error which repeats a
// name from a request stays fit for a log. Any name in a spec is kept whole.
func Shorten(text string) string { return shorten(text, 200) }

// ShortenError does the same to the message of an error from another package,
// such as encoding/json, which repeats the number or the key that it refuses.
func ShortenError(err error) error {
	message := err.Error()
	if short := shorten(message, 2000); short != message {
		return Explain(err, short)
	}
	return err
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := text[:most/2], text[len(text)-most/2:]
	return fmt.Sprintf("%s…(%d bytes)…%s", strings.ToValidUTF8(head, ""), len(text), strings.ToValidUTF8(tail, ""))
}
