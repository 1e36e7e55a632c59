package pages

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
)

var functions = template.FuncMap{
	"asset":   func(name string) string { return assets()[name] },
	"slug":    slug,
	"number":  number,
	"size":    size,
	"span":    span,
	"repeat":  strings.Repeat,
	"moment":  func(at, now time.Time) Moment { return Moment{at.UTC(), now} },
	"fromNow": func(at time.Time) Moment { return Moment{at.UTC(), time.Now()} },
	"plural": func(n int, one, many string) string {
		if n == 1 {
			return one
		}
		return many
	},
}

// A Moment is a time as seen from another.
type Moment struct{ At, Now time.Time }

// Exact returns the time in UTC, to the second.
func (m Moment) Exact() string { return m.At.Format("2 Jan 2006, 15:04:05 UTC") }

// Relative returns how long ago the time was, or how soon it will be.
func (m Moment) Relative() string {
	switch ahead := m.At.Sub(m.Now); {
	case ahead >= time.Second:
		return "in " + span(ahead)
	case ahead > -time.Minute:
		return "just now"
	default:
		return span(m.Now.Sub(m.At)) + " ago"
	}
}

// Lasted returns how long it has been since the time.
func (m Moment) Lasted() string {
	if m.Now.Sub(m.At) < time.Minute {
		return "since just now"
	}
	return "for " + span(m.Now.Sub(m.At))
}

// span returns a duration in its largest unit, and the next if that matters.
func span(d time.Duration) string {
	units := []struct {
		name string
		size time.Duration
	}{{"y", 365 * 24 * time.Hour}, {"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}}
	for i, unit := range units {
		if d < unit.size {
			continue
		}
		text := fmt.Sprintf("%d %s", d/unit.size, unit.name)
		if unit.size >= time.Hour && d < 10*unit.size && d%unit.size >= units[i+1].size {
			text += fmt.Sprintf(" %d %s", d%unit.size/units[i+1].size, units[i+1].name)
		}
		return text
	}
	return d.String()
}

// number groups the digits of a count.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// compact writes a count in at most five characters, up to a billion.
func compact(n int) string {
	switch {
	case n < 10_000:
		return number(n)
	case n < 1_000_000:
		return fmt.Sprint(n/1000, "k")
	default:
		return fmt.Sprint(float64(n/100_000)/10, "M")
	}
}

func size(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
