package pages

import "time"

// A Frame is what surrounds every page.
type Frame struct {
	Title string
	// Machines are the tabs at the top, and Crumbs lead back from the page.
	Machines, Crumbs []Link
	Actor            string
	// Mode is a word about the whole site, such as "read-only".
	Mode string
	// Toast tells what was just done.
	Toast string
	Now   time.Time

	// Refresh is how often the script fetches the page again, or zero for never. While a form
	// is in use or Hold is set, it only tells of a new Revision, unless Follow is set.
	Refresh      time.Duration
	Revision     string
	Follow, Hold bool
}

// A Link leads to another page.
type Link struct {
	Text, URL string
	Current   bool
	// Dangerous means that it leads to what cannot be undone.
	Dangerous bool
}

// A Problem is the page for a request that failed.
type Problem struct {
	Frame
	Heading, Text string
	// Detail is a message of the program's, and Remedies lead to what can be done.
	Detail   string
	Remedies []Link
}

func (Problem) template() string { return "problem.html" }

// A Scope is the choice of a namespace.
type Scope struct {
	// Machine and Namespace are as in a link.
	Machine, Namespace string
	// Choices are those that the user may read, unless Free says that it is any.
	Choices []string
	Free    bool
}
