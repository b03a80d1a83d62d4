package geometry

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/tidwall/btree"
	"gridstake/internal/land"
)

// Box is the smallest plot around those of n. It is empty if there are none.
func (n *Node) Box() land.Plot { return n.box }

// Longest returns the entry with the longest side: the earliest on a tie, and the zero Entry if there is none.
func (n *Node) Longest() Entry { return n.longest }

// Children returns the two halves of a fork, or nil for a leaf.
func (n *Node) Children() *[2]Node { return n.children }

// Entries returns those of a leaf, in no fixed order. The caller must not change them.
func (n *Node) Entries() []Entry { return n.entries }

// Find returns the id of an identical plot, or else 0.
func (n *Node) Find(p land.Plot) land.Position {
	for k := keyOf(p); !n.isLeaf(); {
		n = &n.children[k.bit(n.split)]
	}
	if i := slices.IndexFunc(n.entries, func(e Entry) bool { return e.Plot == p }); i >= 0 {
		return n.entries[i].ID
	}
	return 0
}

// EachOverlapping visits the entries that overlap p, until visit returns false. It reports whether it saw them all.
func (n *Node) EachOverlapping(p land.Plot, visit func(Entry) bool) bool {
	if n.isLeaf() {
		for i := range n.entries {
			if e := &n.entries[i]; overlaps(&e.Plot, p) && !visit(*e) {
				return false
			}
		}
		return true
	}
	if n.projections != nil && n.mayBeCrossedBy(p) && n.hasGapFor(p) {
		return true
	}
	zeros, ones := &n.children[0], &n.children[1]
	if zeros.box.Overlaps(p) && !zeros.EachOverlapping(p, visit) {
		return false
	}
	return !ones.box.Overlaps(p) || ones.EachOverlapping(p, visit)
}

// overlaps is Plot.Overlaps with one branch in place of four, which the CPU cannot predict among the plots of a leaf.
func overlaps(p *land.Plot, q land.Plot) bool {
	return (p.Min.X-q.Max.X)&(q.Min.X-p.Max.X)&(p.Min.Y-q.Max.Y)&(q.Min.Y-p.Max.Y) < 0
}

// An area is a number of squares in 128 bits. Unlike a sum of floats, it does not depend on the order of its terms.
type area struct{ hi, lo uint64 }

func areaOf(p land.Plot) area { return area{lo: uint64(p.Area())} }

func (a area) plus(b area) area {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return area{a.hi + b.hi + carry, lo}
}

// Totals sum up some plots.
type Totals struct {
	Count int
	Box   land.Plot // the smallest around them
	area  area
}

// Area is the sum of their areas. It is exact up to 2^53.
func (t Totals) Area() float64 { return float64(t.area.hi)*0x1p64 + float64(t.area.lo) }

// Plus returns the totals of both sets of plots.
func (t Totals) Plus(u Totals) Totals {
	switch {
	case t.Count == 0:
		return u
	case u.Count == 0:
		return t
	}
	return Totals{t.Count + u.Count, t.Box.Union(u.Box), t.area.plus(u.area)}
}

// Totals sums up the plots of n.
func (n *Node) Totals() Totals { return Totals{int(n.count), n.box, n.area} }

// TotalsWithout sums up the plots of n other than gone, all of which n must hold. It reorders gone.
func (n *Node) TotalsWithout(gone []Entry) Totals {
	if len(gone) == 0 {
		return n.Totals()
	}
	if !n.isLeaf() {
		zeros, ones := partition(gone, n.split)
		return n.children[0].TotalsWithout(zeros).Plus(n.children[1].TotalsWithout(ones))
	}
	var t Totals
	for _, e := range n.entries {
		if !slices.Contains(gone, e) {
			t = t.Plus(Totals{1, e.Plot, areaOf(e.Plot)})
		}
	}
	return t
}

// An IDSearch asks for the least ids, with After < id <= Through, of the entries that overlap a box and are accepted.
type IDSearch struct {
	Box            land.Plot
	After, Through land.Position
	Accept         func(Entry) bool
	Want           int // the most ids to return
	Budget         int // the most nodes and entries to look at

	hits []land.Position
}

// Run returns the ids in order, or reports false if the budget runs out.
func (s IDSearch) Run(roots []*Node) (ids []land.Position, ok bool) {
	for _, root := range roots {
		if !s.visit(root) {
			return nil, false
		}
	}
	s.trim()
	return s.hits, true
}

// visit reports false when the budget runs out.
func (s *IDSearch) visit(n *Node) bool {
	if n.last <= s.After || n.first > s.Through || !n.mayOverlap(s.Box) {
		return true
	}
	s.Budget -= 1 + len(n.entries)
	if s.Budget < 0 {
		return false
	}
	if !n.isLeaf() {
		early, late := &n.children[0], &n.children[1]
		if late.first < early.first {
			early, late = late, early
		}
		return s.visit(early) && s.visit(late)
	}
	for _, e := range n.entries {
		if s.After < e.ID && e.ID <= s.Through && e.Plot.Overlaps(s.Box) && s.Accept(e) {
			s.hits = append(s.hits, e.ID)
		}
	}
	if len(s.hits) >= 2*s.Want {
		s.trim()
	}
	return true
}

// trim sorts the hits. If there are enough, it keeps the least, and narrows the search to ids that could beat them.
func (s *IDSearch) trim() {
	slices.Sort(s.hits)
	if len(s.hits) >= s.Want {
		s.hits = s.hits[:s.Want]
		s.Through = s.hits[s.Want-1]
	}
}

// LongestFirst yields the entries of some trees, the longest side first, by a best-first search.
// It skips most entries outside the box, but yields a few, so that the work between two yields is bounded.
func LongestFirst(roots []*Node, box land.Plot) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		r := ranking{box, btree.NewBTreeGOptions(subtree.longer, btree.Options{NoLocks: true})}
		for _, root := range roots {
			r.offer(root)
		}
		for r.queue.Len() > 0 {
			if !yield(r.next()) {
				return
			}
		}
	}
}

// A ranking is the state of LongestFirst.
type ranking struct {
	box   land.Plot
	queue *btree.BTreeG[subtree]
}

// A subtree is queued with the longest of its entries that has not been taken.
type subtree struct {
	longest Entry
	root    *Node
}

func (s subtree) longer(t subtree) bool { return s.longest.Longer(t.longest) }

func (r *ranking) offer(n *Node) {
	if n.mayOverlap(r.box) {
		r.queue.Set(subtree{n.longest, n})
	}
}

// next takes the longest entry, and queues the rest of its subtree.
func (r *ranking) next() Entry {
	top, _ := r.queue.PopMin()
	n, k := top.root, keyOf(top.longest.Plot)
	for !n.isLeaf() {
		side := k.bit(n.split)
		r.offer(&n.children[1-side])
		n = &n.children[side]
		if !n.mayOverlap(r.box) {
			return top.longest
		}
	}
	var runnerUp Entry // The zero entry is shorter than any.
	for _, e := range n.entries {
		if e.Longer(runnerUp) && top.longest.Longer(e) && e.Plot.Overlaps(r.box) {
			runnerUp = e
		}
	}
	if runnerUp.ID != 0 {
		r.queue.Set(subtree{runnerUp, n})
	}
	return top.longest
}
