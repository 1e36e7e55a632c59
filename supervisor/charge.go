package supervisor

import "github.com/fsmkit/fsmkit/fsm/store"

// A charge is the bytes that one task held when it was last seen.
type charge struct {
	key     store.Key
	bytes   int
	version uint64
	// expires is in microseconds since 1970, or zero for never.
	expires int64
	// earlier and later are its neighbours in the queue, and queued means that it is evictable.
	earlier, later  *charge
	queued, noEvict bool
}

// A queue links charges through their own fields. Package list would take half as much again for
// each finished task.
type queue struct {
	first, last *charge
	size        int
}

func (q *queue) push(c *charge) {
	c.earlier, c.queued = q.last, true
	if q.last == nil {
		q.first = c
	} else {
		q.last.later = c
	}
	q.last = c
	q.size++
}

func (q *queue) remove(c *charge) {
	if c.earlier == nil {
		q.first = c.later
	} else {
		c.earlier.later = c.later
	}
	if c.later == nil {
		q.last = c.earlier
	} else {
		c.later.earlier = c.earlier
	}
	c.earlier, c.later, c.queued = nil, nil, false
	q.size--
}
