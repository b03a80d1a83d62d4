package store

import (
	"hash/maphash"
	"maps"
)

// A shrinkingMap is a map that gives memory back, which Go's own never does. The zero value is empty.
type shrinkingMap[K comparable, V any] struct {
	entries map[K]V
	peak    int // the most entries since it was last rebuilt
}

func (m *shrinkingMap[K, V]) set(key K, value V) {
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	m.entries[key] = value
	m.peak = max(m.peak, len(m.entries))
}

// delete rebuilds the map each time it has lost a quarter of its entries.
func (m *shrinkingMap[K, V]) delete(key K) {
	delete(m.entries, key)
	if left := len(m.entries); 4*left < 3*m.peak {
		smaller := make(map[K]V, left)
		maps.Copy(smaller, m.entries) // Clone would keep the capacity.
		m.entries, m.peak = smaller, left
	}
}

// A hashMap is a shrinkingMap in several parts, so that no rebuild takes long. The zero value is empty.
type hashMap[K comparable, V any] struct {
	parts [256]shrinkingMap[K, V]
	len   int
}

var hashSeed = maphash.MakeSeed()

// partOf maps a hash to one of n parts, the last of which gets twice as many hashes as the first. Maps of equal size
// would all double at the same moment. These do not, so their total memory follows the number of entries.
func partOf(hash uint64, n int) int {
	x := hash >> 40 // a fraction of 24 bits
	return int((x + x*(1<<24-x)/3>>24) * uint64(n) >> 24)
}

func (m *hashMap[K, V]) part(key K) *shrinkingMap[K, V] {
	return &m.parts[partOf(maphash.Comparable(hashSeed, key), len(m.parts))]
}

// get returns the zero value unless the key has one.
func (m *hashMap[K, V]) get(key K) V { return m.part(key).entries[key] }

func (m *hashMap[K, V]) set(key K, value V) {
	part := m.part(key)
	m.len -= len(part.entries)
	part.set(key, value)
	m.len += len(part.entries)
}

func (m *hashMap[K, V]) delete(key K) {
	part := m.part(key)
	m.len -= len(part.entries)
	part.delete(key)
	m.len += len(part.entries)
}
