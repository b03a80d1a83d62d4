// Package geometry indexes the plots of one asteroid: what overlaps a plot, which sides are the longest, and where the
// nearest free land is. It knows a claim only as a plot and an id. docs/store.md is a guide to it.
package geometry

import (
	"slices"
	"sync"
	"sync/atomic"

	"gridstake/internal/land"
)

// An Entry is a claim in a tree.
type Entry struct {
	Plot land.Plot
	ID   land.Position
}

// Longer reports whether e beats f as the claim with the longest side. The earlier wins a tie.
// Any claim beats the zero Entry.
func (e Entry) Longer(f Entry) bool {
	a, b := e.Plot.LongestSide(), f.Plot.LongestSide()
	return a > b || a == b && e.ID < f.ID
}

// A Tree holds distinct plots, and answers what overlaps a plot and which side is the longest. The zero Tree is empty.
//
// It is a crit-bit trie over the key (x, y, width, height), read from the top bits down, with a bounding box at
// each node. Plots thus share a subtree only if they are alike in both place and shape, which keeps the boxes tight
// where an R-tree's degenerate: amid rings and strips. Its depth is at most the 128 bits of a key.
// Its shape depends only on the plots that it holds, and not on the order in which they came and went.
type Tree struct {
	root Node
	// ShortLived makes a tree that is soon thrown away grow its leaves with fewer copies, and waste more memory.
	ShortLived bool

	// Copy-on-write: while a reader has the tree frozen, a change first copies each node, at most once in an epoch.
	frozen atomic.Int32
	epoch  atomic.Uint64
}

// A Node is a subtree: a fork if it has more than leafSize plots, and else a leaf. The zero Node is an empty leaf,
// which only a root may be. The fields that a search for overlaps reads come first, to share a cache line.
type Node struct {
	box         land.Plot      // bounds every plot below
	children    *[2]Node       // of a fork, by the bit split
	split       keyBit         // of a fork: the first bit in which the keys below differ
	changes     uint8          // below a fork, since it last tried to make its projections
	count       uint32         // of the plots below
	entries     []Entry        // of a leaf
	projections *[2]projection // of a large fork, by axis; nil if it has neither

	first, last land.Position // the least and the greatest id below
	longest     Entry         // doubles as a sample of the key bits that all plots below a fork share
	area        area          // the sum over the plots below
	epoch       uint64        // in which its children, entries and projections were copied
}

const (
	leafSize = 64
	// leafGrowth is the least capacity that a full leaf gains. Doubling would waste a third of the tree's memory.
	leafGrowth = 6
	// parallelBuild is the number of entries from which building is worth another goroutine.
	parallelBuild = 1 << 16
)

func (n *Node) isLeaf() bool { return n.split == noBit }

// Build returns a tree of the entries, and reorders them. It is several times quicker than adding each.
func Build(entries []Entry) *Tree { return &Tree{root: build(entries)} }

func build(entries []Entry) Node {
	split := noBit
	if len(entries) > leafSize {
		split = firstDifference(entries)
	}
	if split == noBit {
		return newLeaf(entries...)
	}
	zeros, ones := partition(entries, split)
	if len(entries) < parallelBuild {
		return newFork(split, &[2]Node{build(zeros), build(ones)})
	}
	children := new([2]Node)
	var wg sync.WaitGroup
	wg.Go(func() { children[0] = build(zeros) })
	children[1] = build(ones)
	wg.Wait()
	return newFork(split, children)
}

func newLeaf(entries ...Entry) Node {
	n := Node{entries: append([]Entry(nil), entries...)}
	n.summarizeLeaf()
	return n
}

func newFork(split keyBit, children *[2]Node) Node {
	n := Node{split: split, children: children}
	n.summarizeFork()
	n.reproject()
	return n
}

// summarizeLeaf recomputes the summary of a leaf: its box, count, area and so on.
func (n *Node) summarizeLeaf() {
	*n = Node{entries: n.entries, epoch: n.epoch}
	for _, e := range n.entries {
		n.include(e)
	}
}

// summarizeFork recomputes the summary of a fork, other than its projections.
func (n *Node) summarizeFork() {
	a, b := &n.children[0], &n.children[1]
	n.box = a.box.Union(b.box)
	n.first, n.last = min(a.first, b.first), max(a.last, b.last)
	n.count, n.area = a.count+b.count, a.area.plus(b.area)
	n.longest = a.longest
	if b.longest.Longer(a.longest) {
		n.longest = b.longest
	}
}

// include adds an entry to the summary.
func (n *Node) include(e Entry) {
	if n.count == 0 {
		n.box, n.first = e.Plot, e.ID
	}
	n.box = n.box.Union(e.Plot)
	n.first, n.last = min(n.first, e.ID), max(n.last, e.ID)
	n.count++
	n.area = n.area.plus(areaOf(e.Plot))
	if e.Longer(n.longest) {
		n.longest = e
	}
}

// Root returns the whole tree, for reading until it next changes.
func (t *Tree) Root() *Node { return &t.root }

// Freeze returns a root that will not change before Thaw is called, and so needs no lock to read.
// The tree must not be changing during the call.
func (t *Tree) Freeze() *Node {
	t.frozen.Add(1)
	t.epoch.Add(1)
	root := t.root
	return &root
}

// Thaw ends one Freeze. It needs no lock.
func (t *Tree) Thaw() { t.frozen.Add(-1) }

// unshare copies what n points to, if a reader may have it. The node itself must be unshared already.
func (t *Tree) unshare(n *Node) {
	if t.frozen.Load() > 0 {
		n.copyParts(t.epoch.Load())
	}
}

func (n *Node) copyParts(epoch uint64) {
	if n.epoch == epoch {
		return
	}
	n.epoch = epoch
	n.entries = slices.Clone(n.entries)
	if n.children != nil {
		children := *n.children
		n.children = &children
	}
	if p := n.projections; p != nil {
		n.projections = &[2]projection{slices.Clone(p[xAxis]), slices.Clone(p[yAxis])}
	}
}

// Add puts in a plot that the tree does not hold.
func (t *Tree) Add(e Entry) { t.addBelow(&t.root, e) }

func (t *Tree) addBelow(n *Node, e Entry) {
	if n.isLeaf() {
		t.addToLeaf(n, e)
		return
	}
	k := keyOf(e.Plot)
	if split := k.xor(keyOf(n.longest.Plot)).topBit(); split > n.split {
		children := &[2]Node{*n, *n}
		children[k.bit(split)] = newLeaf(e)
		*n = newFork(split, children)
		return
	}
	t.unshare(n)
	n.include(e)
	t.addBelow(&n.children[k.bit(n.split)], e)
	n.projectAdded(e.Plot)
}

func (t *Tree) addToLeaf(n *Node, e Entry) {
	t.unshare(n)
	if len(n.entries) == cap(n.entries) {
		capacity := len(n.entries) + leafGrowth
		if t.ShortLived {
			capacity = max(capacity, leafSize+1)
		}
		n.entries = append(slices.Grow([]Entry(nil), capacity), n.entries...)
	}
	n.entries = append(n.entries, e)
	n.include(e)
	if len(n.entries) > leafSize {
		*n = build(n.entries)
	}
}

// Remove takes out an entry that the tree holds.
func (t *Tree) Remove(e Entry) { t.removeBelow(&t.root, e) }

func (t *Tree) removeBelow(n *Node, e Entry) {
	t.unshare(n)
	if n.isLeaf() {
		i := slices.Index(n.entries, e)
		n.entries = slices.Delete(n.entries, i, i+1)
		if len(n.entries)+2*leafGrowth <= cap(n.entries) && !t.ShortLived {
			n.entries = append([]Entry(nil), n.entries...)
		}
		n.summarizeLeaf()
		return
	}
	side := keyOf(e.Plot).bit(n.split)
	child, other := &n.children[side], &n.children[1-side]
	t.removeBelow(child, e)
	switch {
	case child.count == 0:
		*n = *other
	case child.isLeaf() && other.isLeaf() && child.count+other.count <= leafSize:
		*n = newLeaf(slices.Concat(child.entries, other.entries)...)
	default:
		n.summarizeFork()
		n.projectRemoved(e.Plot)
	}
}
