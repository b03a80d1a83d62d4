package store

import (
	"math/bits"
	"slices"

	"gridstake/internal/land"
)

// An entry is a claim as the plot indexes know it. The zero entry stands for none.
type entry struct {
	plot land.Plot
	id   land.Position
}

// longer reports whether e beats f as the claim with the longest side. The earlier wins a tie.
func (e entry) longer(f entry) bool {
	a, b := e.plot.LongestSide(), f.plot.LongestSide()
	return a > b || a == b && e.id < f.id
}

// A node is a tree of distinct plots that answers what overlaps a plot, and which side is the longest.
// The nil node is the empty tree.
//
// It is a crit-bit trie over the key (x, y, width, height), read from the top bits down, with a bounding box at
// each node. Plots thus share a subtree only if they are alike in both place and shape, which keeps the boxes tight
// where an R-tree's degenerate: amid rings and strips. The order of arrival cannot unbalance it, and its depth
// is at most the 128 bits of a key.
type node struct {
	box         land.Plot     // bounds every plot below
	first, last land.Position // the least and the greatest id below
	longest     entry         // doubles as a sample of the key bits that all plots below a fork share

	split    keyBit   // in a fork, the first bit in which the keys below differ
	children [2]*node // of a fork, by that bit
	entries  []entry  // of a leaf
}

const leafSize = 64

type key [4]uint32

func keyOf(p land.Plot) key {
	return key{uint32(p.Min.X), uint32(p.Min.Y), uint32(p.Width()), uint32(p.Height())}
}

func (k key) xor(l key) key { return key{k[0] ^ l[0], k[1] ^ l[1], k[2] ^ l[2], k[3] ^ l[3]} }
func (k key) or(l key) key  { return key{k[0] | l[0], k[1] | l[1], k[2] | l[2], k[3] | l[3]} }

// A keyBit numbers the bits of a key from 1, interleaved: a greater one is read earlier. 0 is no bit.
type keyBit uint8

// topBit returns the earliest bit that is set.
func (k key) topBit() keyBit {
	level := bits.Len32(k[0]|k[1]|k[2]|k[3]) - 1
	for part := 3; part >= 0 && level >= 0; part-- {
		if k[part]>>level != 0 {
			return keyBit(level*4 + part + 1)
		}
	}
	return 0
}

func (k key) bit(b keyBit) uint32 { return k[(b-1)%4] >> ((b - 1) / 4) & 1 }

func (n *node) isLeaf() bool { return n.split == 0 }

// build makes a tree of the entries, and reorders them.
func build(entries []entry) *node {
	if len(entries) == 0 {
		return nil
	}
	if len(entries) <= leafSize {
		return (&node{entries: slices.Clone(entries)}).summarize()
	}
	var differing key
	sample := keyOf(entries[0].plot)
	for i := range entries {
		differing = differing.or(keyOf(entries[i].plot).xor(sample))
	}
	split, zeros := differing.topBit(), 0
	for i, e := range entries {
		// The bit is a coin toss, so swapping every time is quicker than branching on it.
		entries[i], entries[zeros] = entries[zeros], e
		zeros += int(1 - keyOf(e.plot).bit(split))
	}
	return (&node{split: split, children: [2]*node{build(entries[:zeros]), build(entries[zeros:])}}).summarize()
}

// summarize works out what n knows of the plots below it afresh, and returns n.
func (n *node) summarize() *node {
	if n.isLeaf() {
		e := n.entries[0]
		n.box, n.first, n.last, n.longest = e.plot, e.id, e.id, e
		for _, e := range n.entries[1:] {
			n.include(e)
		}
		return n
	}
	a, b := n.children[0], n.children[1]
	n.box, n.first, n.last, n.longest = a.box.Union(b.box), min(a.first, b.first), max(a.last, b.last), a.longest
	if b.longest.longer(a.longest) {
		n.longest = b.longest
	}
	return n
}

func (n *node) include(e entry) {
	n.box, n.first, n.last = n.box.Union(e.plot), min(n.first, e.id), max(n.last, e.id)
	if e.longer(n.longest) {
		n.longest = e
	}
}

// with returns the tree with a plot added that it does not hold.
func (n *node) with(e entry) *node {
	if n == nil {
		return build([]entry{e})
	}
	if n.isLeaf() {
		if len(n.entries) == cap(n.entries) {
			// Doubling would waste a third of the index's memory.
			n.entries = append(make([]entry, 0, len(n.entries)+8), n.entries...)
		}
		if n.entries = append(n.entries, e); len(n.entries) > leafSize {
			return build(n.entries)
		}
		n.include(e)
		return n
	}
	k := keyOf(e.plot)
	if split := k.xor(keyOf(n.longest.plot)).topBit(); split > n.split {
		fork := &node{split: split}
		fork.children[k.bit(split)], fork.children[1-k.bit(split)] = build([]entry{e}), n
		return fork.summarize()
	}
	n.include(e)
	side := k.bit(n.split)
	if child := n.children[side].with(e); child != n.children[side] {
		n.children[side] = child
	}
	return n
}

// without returns the tree less a plot that it holds.
func (n *node) without(p land.Plot) *node {
	if n.isLeaf() {
		n.entries = fit(slices.DeleteFunc(n.entries, func(e entry) bool { return e.plot == p }))
		if len(n.entries) == 0 {
			return nil
		}
		return n.summarize()
	}
	side := keyOf(p).bit(n.split)
	child, other := n.children[side].without(p), n.children[1-side]
	switch {
	case child == nil:
		return other
	case child.isLeaf() && other.isLeaf() && len(child.entries)+len(other.entries) <= leafSize/2:
		return build(slices.Concat(child.entries, other.entries))
	}
	n.children[side] = child
	return n.summarize()
}

// find returns the id of this very plot, or else 0.
func (n *node) find(p land.Plot) land.Position {
	if n == nil {
		return 0
	}
	for k := keyOf(p); !n.isLeaf(); {
		n = n.children[k.bit(n.split)]
	}
	if i := slices.IndexFunc(n.entries, func(e entry) bool { return e.plot == p }); i >= 0 {
		return n.entries[i].id
	}
	return 0
}

// overlapping returns the id of a plot that overlaps p and is not in ignored, or else 0.
func (n *node) overlapping(p land.Plot, ignored map[land.Position]bool) land.Position {
	if n == nil || !n.box.Overlaps(p) {
		return 0
	}
	for i := range n.entries {
		if e := &n.entries[i]; e.plot.Overlaps(p) && !ignored[e.id] {
			return e.id
		}
	}
	if id := n.children[0].overlapping(p, ignored); id != 0 {
		return id
	}
	return n.children[1].overlapping(p, ignored)
}
