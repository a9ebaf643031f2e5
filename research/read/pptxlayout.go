package read

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"
	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// A slideShape is the text of a shape, and where it stands. One that takes its place from the slide's layout has an empty box.
type slideShape struct {
	box
	blocks []evidence.Block
}

// length reads an attribute of n, which may be nil, as a distance in points.
func length(n *html.Node, key string) float64 {
	const unitsPerPoint = 12700
	units, _ := strconv.Atoi(attrAt(n, key))
	return float64(units) / unitsPerPoint
}

func placeOf(shape *html.Node) box {
	place := cmp.Or(child(shape, "xfrm"), child(shape, "spPr", "xfrm"), child(shape, "grpSpPr", "xfrm"))
	left := length(child(place, "off"), "x")
	top := length(child(place, "off"), "y")
	return box{left, top, left + length(child(place, "ext"), "cx"), top + length(child(place, "ext"), "cy")}
}

// iconOver returns what stands for a picture that has been laid over a cell of a table, or "".
func iconOver(cell box, table *html.Node) string {
	const maxShapes = 200 // after the table
	n := nextElement(table)
	for i := 0; n != nil && i < maxShapes; i++ {
		place := placeOf(n)
		if n.Data == "pic" && cell.holds(place.midX(), place.midY()) && place.width() < cell.width() {
			return pictureLabel(child(n, "nvPicPr", "cNvPr"))
		}
		n = nextElement(n)
	}
	return ""
}

// inReadingOrder reads shapes from the top down, since a file has them in the order in which they were made.
// Where several rows of shapes stand in the same columns, as cards do, those of one column belong together.
func inReadingOrder(shapes []slideShape) (blocks []evidence.Block) {
	slices.SortStableFunc(shapes, func(a, b slideShape) int { return cmp.Compare(a.top, b.top) })
	var rows [][]slideShape
	for i, shape := range shapes {
		// Boxes are drawn with room to spare, and so often overlap a little.
		if i == 0 || shape.top >= shapes[i-1].midY() {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], shape)
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b slideShape) int { return cmp.Compare(a.left, b.left) })
	}
	for len(rows) > 0 {
		count := 1
		for count < len(rows) && slices.EqualFunc(rows[0], rows[count], func(a, b slideShape) bool { return a.sharesColumn(b.box) }) {
			count++
		}
		blocks = append(blocks, columnBlocks(rows[:count])...)
		rows = rows[count:]
	}
	return blocks
}

// columnBlocks reads rows of shapes that stand in the same columns: as a table if each is one short line, and else a column at a time.
func columnBlocks(rows [][]slideShape) (blocks []evidence.Block) {
	const maxCell = 60 // bytes
	isCell := func(s slideShape) bool { return len(s.blocks) == 1 && len(s.blocks[0].Text) <= maxCell }
	if len(rows) > 1 && len(rows[0]) > 1 && lo.EveryBy(slices.Concat(rows...), isCell) {
		return tableBlocks(lo.Map(rows, func(row []slideShape, _ int) []cell {
			return lo.Map(row, func(s slideShape, _ int) cell { return cell{text: s.blocks[0].Text} })
		}), 0)
	}
	for column := range rows[0] {
		for _, row := range rows {
			blocks = append(blocks, row[column].blocks...)
		}
	}
	return blocks
}
