// Package goname derives Go identifiers from the names in a spec. The result is
// part of users' APIs, so it must never change. It imports only the standard
// library.
package goname

import (
	"slices"
	"strings"
	"unicode"
)

var initialisms = strings.Fields(`
	ACL AMQP API ASCII CPU CSS DB DNS EOF GID GUID HTML HTTP HTTPS ID IP JSON QPS RAM RPC RTP SIP SLA
	SMTP SQL SSH TCP TLS TS TTL UDP UI UID URI URL UTF8 UUID VM XML XMPP XSRF XSS`)

// Exported returns name in Go's mixed caps: TaskID for task_id. The result may
// be empty, or start with a digit or a letter that has no upper case.
func Exported(name string) string {
	var out strings.Builder
	for _, word := range words(name) {
		if upper := strings.ToUpper(word); slices.Contains(initialisms, upper) {
			out.WriteString(upper)
			continue
		}
		runes := []rune(strings.ToLower(word))
		runes[0] = unicode.ToUpper(runes[0])
		out.WriteString(string(runes))
	}
	return out.String()
}

// Unexported lowers the first word of a Go name: urlPath for URLPath.
func Unexported(goName string) string {
	parts := words(goName)
	if len(parts) == 0 || !strings.HasPrefix(goName, parts[0]) {
		return goName
	}
	return strings.ToLower(parts[0]) + goName[len(parts[0]):]
}

// Snake returns name as it appears in a file name: review_request.
func Snake(name string) string {
	return strings.ToLower(strings.Join(words(name), "_"))
}

// words splits name at punctuation, spaces and changes of case.
func words(name string) []string {
	// Go identifiers cannot hold combining marks, which do not end a word.
	runes := slices.DeleteFunc([]rune(name), unicode.IsMark)
	var out []string
	for _, field := range strings.FieldsFunc(string(runes), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters, start := []rune(field), 0
		for i := 1; i < len(letters); i++ {
			endsCapitals := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || endsCapitals) {
				out, start = append(out, string(letters[start:i])), i
			}
		}
		out = append(out, string(letters[start:]))
	}
	return out
}
