package read

// A box is a rectangle on a page, in points. Unlike in a PDF, y grows downwards.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }
func (b box) midX() float64   { return (b.left + b.right) / 2 }
func (b box) midY() float64   { return (b.top + b.bottom) / 2 }

func (b box) holds(x, y float64) bool {
	return b.left <= x && x <= b.right && b.top <= y && y <= b.bottom
}

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// between returns the box with two opposite corners, given in a PDF's coordinates.
func between(x0, y0, x1, y1 float64) box {
	return box{min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1)}
}

// A matrix is a PDF's transformation of coordinates.
type matrix [6]float64

func (m matrix) apply(x, y float64) (float64, float64) {
	return m[0]*x + m[2]*y + m[4], m[1]*x + m[3]*y + m[5]
}

// then returns the transformation that applies m and then outer.
func (m matrix) then(outer matrix) matrix {
	x, y := outer.apply(m[4], m[5])
	return matrix{
		m[0]*outer[0] + m[1]*outer[2], m[0]*outer[1] + m[1]*outer[3],
		m[2]*outer[0] + m[3]*outer[2], m[2]*outer[1] + m[3]*outer[3], x, y,
	}
}

// turned returns where a box is when text of that many turns is made level.
func (b box) turned(turns int) box {
	for range turns % slanted {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

// touches is true of boxes that overlap, or are no more than a distance apart.
func (b box) touches(o box, distance float64) bool {
	return b.left-distance <= o.right && o.left-distance <= b.right && b.top-distance <= o.bottom && o.top-distance <= b.bottom
}

// sharesColumn is true of boxes that stand above each other, at least in part.
func (b box) sharesColumn(o box) bool { return b.left < o.right && o.left < b.right }
