package deadstones

// A pointSet can be emptied in constant time: a point is in it if it bears the current stamp.
type pointSet struct {
	stamps []uint32
	stamp  uint32 // the budget runs out long before it wraps
}

func newPointSet(cells int) pointSet { return pointSet{make([]uint32, cells), 1} }

func (s *pointSet) clear() { s.stamp++ }

func (s *pointSet) has(p point) bool { return s.stamps[p] == s.stamp }

func (s *pointSet) remove(p point) { s.stamps[p] = 0 }

// add reports whether p is new to the set.
func (s *pointSet) add(p point) bool {
	isNew := !s.has(p)
	s.stamps[p] = s.stamp
	return isNew
}
