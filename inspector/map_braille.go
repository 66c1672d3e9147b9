package inspector

import "math"

// A braille character has two columns of four dots, so it can show where in a cell an entity is.
const (
	brailleBlank   = '⠀'
	brailleColumns = 2
	brailleRows    = 4
)

// brailleDots holds the bit that Unicode gives to each dot, by row and column.
var brailleDots = [brailleRows][brailleColumns]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// densities holds a character for each number of dots from one to eight.
var densities = []rune("⠂⠢⠪⡪⡺⣺⣻⣿")

// dot returns the braille dot for the place of a point within its cell.
func (g grid) dot(x, y float64) rune {
	part := func(cells float64, parts int) int {
		fraction := cells - math.Floor(cells)
		return min(max(int(fraction*float64(parts)), 0), parts-1)
	}
	return brailleDots[part(y/g.height, brailleRows)][part(x/g.width, brailleColumns)]
}

// density returns a braille character with a dot for each entity of a cell. If the busiest cell has
// more entities than a character has dots, that cell gets all the dots and the others fewer.
func density(count, busiest int64) rune {
	share := math.Sqrt(float64(count) / float64(busiest)) // The root keeps thin crowds apart from single entities.
	dots := min(int64(math.Ceil(share*float64(len(densities)))), count)
	return densities[dots-1]
}
