// Package ordered has the memory store's two indexes: a sorted set of numbers and
// a heap. Both keep their keys in flat slices, because at a million entries an
// operation costs what its cache misses cost.
//
// It imports only the standard library.
package ordered

import (
	"iter"
	"math/bits"
	"slices"
)

// maxChunk trades the copying within a chunk against the number of chunks.
const maxChunk = 128

// A Set is a sorted set of numbers: a B-tree of two levels, whose items are words
// of 64 neighbours. The zero Set is empty.
type Set struct {
	// No chunk is empty, and any two neighbours hold more than maxChunk/2.
	chunks [][]word
	// lasts holds the base of each chunk's last word.
	lasts []uint64
}

// A word has bit i set if base+i is in the set. It is never empty.
type word struct{ base, bits uint64 }

func wordOf(n uint64) word { return word{n &^ 63, 1 << (n & 63)} }

// Empty reports whether the set has no number.
func (s *Set) Empty() bool { return len(s.chunks) == 0 }

// find returns the place of the first word whose base is at least base, or else the
// end of the last chunk. The set is not empty.
func (s *Set) find(base uint64) (c, i int) {
	c, _ = slices.BinarySearch(s.lasts[:len(s.lasts)-1], base)
	// Written out, because a comparison function would double the cost of a move.
	words := s.chunks[c]
	for end := len(words); i < end; {
		if middle := (i + end) / 2; words[middle].base < base {
			i = middle + 1
		} else {
			end = middle
		}
	}
	return c, i
}

// Add puts n in the set.
func (s *Set) Add(n uint64) {
	added := wordOf(n)
	if s.Empty() {
		s.chunks, s.lasts = append(s.chunks, []word{added}), append(s.lasts, added.base)
		return
	}
	c, i := s.find(added.base)
	if i < len(s.chunks[c]) && s.chunks[c][i].base == added.base {
		s.chunks[c][i].bits |= added.bits
		return
	}
	// Numbers mostly arrive in rising runs, so one that falls between two chunks
	// extends the first.
	if i == 0 && c > 0 && len(s.chunks[c-1]) < maxChunk {
		c, i = c-1, len(s.chunks[c-1])
	}
	if len(s.chunks[c]) < maxChunk {
		s.replace(c, slices.Insert(s.chunks[c], i, added))
		return
	}
	s.split(c, i)
	s.Add(n)
}

// split halves the full chunk c, into which a word is to go at i. At the very end of
// the set it moves only one word, so that rising numbers fill their chunks.
func (s *Set) split(c, i int) {
	words, at := s.chunks[c], maxChunk/2
	if i == maxChunk {
		at = maxChunk - 1
	}
	s.chunks, s.lasts = slices.Insert(s.chunks, c+1, slices.Clone(words[at:])), slices.Insert(s.lasts, c+1, s.lasts[c])
	s.replace(c, slices.Clone(words[:at]))
}

func (s *Set) replace(c int, words []word) {
	s.chunks[c], s.lasts[c] = words, words[len(words)-1].base
}

func (s *Set) drop(c int) {
	s.chunks, s.lasts = slices.Delete(s.chunks, c, c+1), slices.Delete(s.lasts, c, c+1)
}

// Remove takes out n, which is in the set.
func (s *Set) Remove(n uint64) {
	removed := wordOf(n)
	c, i := s.find(removed.base)
	s.chunks[c][i].bits &^= removed.bits
	if s.chunks[c][i].bits != 0 {
		return
	}
	if words := slices.Delete(s.chunks[c], i, i+1); len(words) == 0 {
		s.drop(c)
	} else {
		if len(words) < cap(words)/3 {
			words = slices.Clone(words)
		}
		s.replace(c, words)
		s.merge(c)
	}
	s.merge(c - 1)
}

// merge joins chunk c and the next, if they exist and are small.
func (s *Set) merge(c int) {
	if c >= 0 && c+1 < len(s.chunks) && len(s.chunks[c])+len(s.chunks[c+1]) <= maxChunk/2 {
		s.replace(c, slices.Concat(s.chunks[c], s.chunks[c+1]))
		s.drop(c + 1)
	}
}

// Ascend yields the numbers from low up to high. The set must not change meanwhile.
func (s *Set) Ascend(low, high uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if s.Empty() {
			return
		}
		for c, i := s.find(wordOf(low).base); c < len(s.chunks); c, i = c+1, 0 {
			for _, w := range s.chunks[c][i:] {
				for ; w.bits != 0; w.bits &= w.bits - 1 {
					if n := w.base + uint64(bits.TrailingZeros64(w.bits)); n > high || n >= low && !yield(n) {
						return
					}
				}
			}
		}
	}
}

// Descend is Ascend from high down to low.
func (s *Set) Descend(low, high uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if s.Empty() {
			return
		}
		for c, i := s.find(wordOf(high).base); c >= 0; c, i = c-1, maxChunk {
			for _, w := range slices.Backward(s.chunks[c][:min(i+1, len(s.chunks[c]))]) {
				for w.bits != 0 {
					top := bits.Len64(w.bits) - 1
					w.bits &^= 1 << top
					if n := w.base + uint64(top); n < low || n <= high && !yield(n) {
						return
					}
				}
			}
		}
	}
}
