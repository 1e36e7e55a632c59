// Package pages is the look of the console and of the simulator: the data of each page,
// its template, the style sheet and the script. It knows no store.
//
// Every page is at the same depth and every link is relative, so the pages work under any
// prefix. No template is given markup, so whatever a user wrote stays text.
package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"sync"
)

//go:embed templates assets
var files embed.FS

// A Page is the data for one of the templates.
type Page interface{ template() string }

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*"))
})

// Write sends a page, and nothing of it unless all of it could be made.
func Write(w http.ResponseWriter, status int, page Page) {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, page.template(), page); err != nil {
		slog.Error("console: a page could not be made", "error", err)
		http.Error(w, "The page could not be made.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser has gone
}

// Redirect sends the browser to a relative link. http.Redirect would make that absolute,
// from a path that may have lost its prefix.
func Redirect(w http.ResponseWriter, link string) {
	w.Header().Set("Location", link)
	w.WriteHeader(http.StatusSeeOther)
}

// Name returns the last part of a request's path, which is all that tells the pages apart.
func Name(r *http.Request) string { return r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:] }

const (
	policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxForm is the most bytes in a form that is sent.
	maxForm = 1 << 20
)

// Handler serves the assets, and passes to next the other requests, with their forms parsed.
// It refuses a write from another origin, and any method but GET, HEAD and POST.
func Handler(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		r = r.WithContext(r.Context()) // a handler must not change the request that it was given
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		switch _, isAsset := assets()[Name(r)]; {
		case r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPost:
			header.Set("Allow", "GET, HEAD, POST")
			Write(w, http.StatusMethodNotAllowed, Problem{Heading: "Not a request for a page", Text: "Pages are read with GET, and forms are sent with POST."})
		case origins.Check(r) != nil:
			Write(w, http.StatusForbidden, Problem{Heading: "Refused", Text: "The form was sent from another site, so nothing has changed."})
		case r.ParseForm() != nil:
			Write(w, http.StatusBadRequest, Problem{Heading: "The request could not be read", Text: "The address is malformed, or the form is larger than 1 MiB. Nothing has changed."})
		case isAsset:
			header.Set("Cache-Control", "max-age=31536000, immutable")
			http.ServeFileFS(w, r, files, "assets/"+Name(r))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// assets has, by name, a link to each that changes with its content.
var assets = sync.OnceValue(func() map[string]string {
	links := map[string]string{}
	entries, _ := fs.ReadDir(files, "assets") // they are embedded
	for _, entry := range entries {
		content, _ := files.ReadFile("assets/" + entry.Name())
		hash := sha256.Sum256(content)
		links[entry.Name()] = fmt.Sprintf("%s?v=%x", entry.Name(), hash[:6])
	}
	return links
})
