package geometry

import (
	"math/bits"

	"gridstake/internal/land"
)

// A key places a plot in a tree. It is a struct because the compiler keeps no array in registers.
type key struct{ x, y, width, height uint32 }

func keyOf(p land.Plot) key {
	return key{uint32(p.Min.X), uint32(p.Min.Y), uint32(p.Width()), uint32(p.Height())}
}

func (k key) xor(l key) key { return key{k.x ^ l.x, k.y ^ l.y, k.width ^ l.width, k.height ^ l.height} }
func (k key) or(l key) key  { return key{k.x | l.x, k.y | l.y, k.width | l.width, k.height | l.height} }

// A keyBit numbers the bits of a key from 1, with its four parts interleaved. A greater one is read earlier.
type keyBit uint8

const noBit keyBit = 0

// topBit returns the earliest bit that is set, or else noBit.
func (k key) topBit() keyBit {
	levels := bits.Len32(k.x | k.y | k.width | k.height)
	if levels == 0 {
		return noBit
	}
	return keyBit(4*(levels-1) + bits.Len32(k.level(uint8(levels-1))))
}

// level gathers one bit of each part.
func (k key) level(n uint8) uint32 {
	n %= 32 // which spares each shift a test for a greater count
	return k.x>>n&1 | k.y>>n&1<<1 | k.width>>n&1<<2 | k.height>>n&1<<3
}

// bit returns 0 or 1.
func (k key) bit(b keyBit) uint32 { return k.level(uint8(b-1)/4) >> ((b - 1) % 4) & 1 }

// firstDifference returns the earliest bit in which the keys of some entries differ, or else noBit.
func firstDifference(entries []Entry) keyBit {
	var differing key
	sample := keyOf(entries[0].Plot)
	for i := range entries {
		differing = differing.or(keyOf(entries[i].Plot).xor(sample))
	}
	return differing.topBit()
}

// partition reorders entries by one bit of their keys.
func partition(entries []Entry, b keyBit) (zeros, ones []Entry) {
	n := 0
	for i, e := range entries {
		// The bit is unpredictable, so it is quicker to swap every time, and count, than to branch on it.
		entries[i], entries[n] = entries[n], e
		n += 1 - int(keyOf(e.Plot).bit(b))
	}
	return entries[:n], entries[n:]
}
