package inspector

import (
	"regexp"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// guessMapFields picks the fields that position and draw an entity, by their names and types.
func (c *catalog) guessMapFields() {
	glyphs := c.fieldsOfType(ofKind(schema.KindString, schema.KindInt))
	c.glyph = firstNamed(glyphs, "glyph", "char", "rune", "symbol", "ch")
	c.color = firstNamed(c.fieldsOfType(canHoldColor), "color", "colour", "fg", "foreground", "tint")
	c.x, c.y = c.guessPosition()
	c.hierarchy = c.guessHierarchy(c.x, c.y)
}

// positionName matches the name of a list whose items are coordinates.
var positionName = regexp.MustCompile(`(?i)(pos|position|translation|loc|location|coords?|coordinates|xyz?)$`)

// isParent reports whether the name of a field suggests that it holds an entity's parent.
func isParent(f field) bool { return f.mentions("parent", "childof", "child_of") }

// firstNamed returns the field that has the earliest of the candidate names, or the zero field.
func firstNamed(fields []field, candidates ...string) field {
	for _, name := range candidates {
		for _, f := range fields {
			if strings.EqualFold(f.name, name) {
				return f
			}
		}
	}
	return field{}
}

func canHoldColor(t *schema.Type) bool {
	members := t.Required().Fields
	isRGB := len(members) >= 3 && strings.EqualFold(members[0].Name, "r")
	return isRGB || ofKind(schema.KindString, schema.KindEnum, schema.KindInt, schema.KindUint)(t)
}

// guessPosition returns the adjacent x and y fields that are most likely to be a position.
func (c *catalog) guessPosition() (bestX, bestY field) {
	bestScore := 0
	numbers := c.fieldsOfType(isNumeric)
	for i := 0; i+1 < len(numbers); i++ {
		x, y := numbers[i], numbers[i+1]
		if x.component != y.component || !strings.EqualFold(x.name+y.name, "xy") {
			continue
		}
		score := positionScore(x)
		// An engine may register many types that no entity has, so one that is in use wins.
		if c.ranks[x.component] > 0 && score > 1 {
			score += 4
		}
		if score > bestScore {
			bestX, bestY = x, y
			bestScore = score
		}
	}
	return bestX, bestY
}

// positionScore rates from 1 to 4 how likely a field is to be an entity's position, and not its
// speed or size.
func positionScore(f field) int {
	switch {
	case f.mentions("prev", "last", "old", "vel", "speed", "accel", "size", "scale", "target", "global", "scroll"):
		return 1
	case f.mentions("pos", "translation", "loc", "coord"):
		return 4
	case f.mentions("transform"):
		return 3
	}
	return 2
}
