package picture

import (
	"image"
	"image/color"
	"math"

	"gridstake/internal/engine/board"
)

// Blue on the yellow of the wood stays distinct in the common kinds of colour blindness,
// and the region has a dark border as well.
var (
	regionColor       = rgb(0x9fd4f5)
	regionBorderColor = rgb(0x0072b2)
	regionMosaicColor = rgb(0x2f8fd6)
	openColor         = rgb(0xc81e1e)
	sekiColor         = rgb(0x0072b2)
	falseEyeColor     = rgb(0x7b2d8e)
	forcedFillColor   = rgb(0x00784f)
	askedColor        = rgb(0xd55e00)
)

// A material is what one player's stones are made of.
type material struct{ body, sheen, rim color.NRGBA }

var materials = [...]material{
	board.Black: {body: rgb(0x0e0e10), sheen: rgb(0x5c5e63), rim: black},
	board.White: {body: rgb(0xd9d8d2), sheen: white, rim: rgb(0x77736a)},
}

func (t *table) stoneRadius() float64 { return float64(t.pitch) * 0.48 }

func (t *table) liveStone(player board.Color) []shape {
	m, radius := materials[player], t.stoneRadius()
	if t.cramped() {
		return []shape{{outline: circle{radius: radius}, color: plain(player)}}
	}
	return []shape{
		{outline: circle{radius * 0.06, radius * 0.1, radius}, color: faded(black, 0.25)},
		{outline: circle{radius: radius}, color: m.rim},
		{outline: circle{radius: radius - 0.7}, color: m.body, sheen: m.sheen},
	}
}

func (t *table) deadStone(player board.Color) []shape {
	stone := circle{radius: t.stoneRadius()}
	return []shape{
		{outline: stone, color: faded(plain(player), 0.45)},
		{outline: ring{stone, 1}, color: faded(materials[player].rim, 0.5)},
	}
}

// A territory mark is square, so that it is never taken for a small stone or a star point.
func (t *table) territoryMark(player board.Color) []shape {
	reach := max(1, t.pitch/7)
	if t.cramped() {
		return []shape{{outline: squareAround(reach), color: plain(player)}}
	}
	return []shape{
		{outline: squareAround(reach + 1), color: materials[player].rim},
		{outline: squareAround(reach), color: plain(player)},
	}
}

// The marks that explain a count differ in shape as well as in colour. Each has a white edge, to show on a dead stone.

func edged(edge, mark outline, fill color.NRGBA) []shape {
	return []shape{{outline: edge, color: white}, {outline: mark, color: fill}}
}

func (t *table) openMark() []shape {
	pitch := float64(t.pitch)
	return edged(saltire(pitch*0.36, pitch*0.1), saltire(pitch*0.32, pitch*0.06), openColor)
}

func (t *table) sekiMark() []shape {
	return edged(circle{radius: float64(t.pitch) * 0.23}, circle{radius: float64(t.pitch) * 0.19}, sekiColor)
}

func (t *table) falseEyeMark() []shape {
	return edged(triangle(float64(t.pitch)*0.36), triangle(float64(t.pitch)*0.28), falseEyeColor)
}

func (t *table) forcedFillMark() []shape {
	return edged(diamond(float64(t.pitch)*0.36), diamond(float64(t.pitch)*0.29), forcedFillColor)
}

// enclosedMark leaves the middle free for a territory mark.
func (t *table) enclosedMark() []shape {
	pitch := float64(t.pitch)
	edge, mark := ring{circle{radius: pitch * 0.38}, pitch * 0.13}, ring{circle{radius: pitch * 0.36}, pitch * 0.09}
	return edged(edge, mark, forcedFillColor)
}

func diamond(radius float64) polygon {
	tip := vertex{0, -radius}
	return polygon{turned(tip, 0), turned(tip, math.Pi/2), turned(tip, math.Pi), turned(tip, 3*math.Pi/2)}
}

// saltire is an X whose arms reach so far from the middle, and are twice halfWidth wide.
func saltire(reach, halfWidth float64) polygon {
	var outline polygon
	for arm := range 4 {
		angle := math.Pi/4 + float64(arm)*math.Pi/2
		for _, corner := range []vertex{{halfWidth, -halfWidth}, {reach, -halfWidth}, {reach, halfWidth}} {
			outline = append(outline, turned(corner, angle))
		}
	}
	return outline
}

// triangle points up.
func triangle(radius float64) polygon {
	tip := vertex{0, -radius}
	return polygon{turned(tip, 0), turned(tip, 2*math.Pi/3), turned(tip, 4*math.Pi/3)}
}

// turned rotates v about the origin, and moves it so that the origin is the middle of a pixel.
func turned(v vertex, angle float64) vertex {
	sin, cos := math.Sincos(angle)
	return vertex{0.5 + v.x*cos - v.y*sin, 0.5 + v.x*sin + v.y*cos}
}

func (t *table) askedRing() []shape {
	pitch := float64(t.pitch)
	return []shape{
		{outline: ring{circle{radius: pitch * 0.41}, pitch * 0.14}, color: white},
		{outline: ring{circle{radius: pitch * 0.385}, pitch * 0.09}, color: askedColor},
	}
}

// mosaicSquare returns the look of a point in a mosaic: the wood, stained with a player's colour.
func (t *table) mosaicSquare(strength float64) func(board.Color) []shape {
	return func(player board.Color) []shape {
		return []shape{{outline: t.pointSquare(), color: mix(woodColor, plain(player), strength)}}
	}
}

// pointSquare is all the pixels that belong to a point.
func (t *table) pointSquare() polygon {
	return box(image.Rect(0, 0, t.pitch, t.pitch).Sub(image.Pt(t.pitch/2, t.pitch/2)))
}

// squareAround reaches equally far each way from the pixel at the origin.
func squareAround(reach int) polygon { return box(image.Rect(0, 0, 1, 1).Inset(-reach)) }

func plain(player board.Color) color.NRGBA {
	if player == board.Black {
		return black
	}
	return white
}
