package roguelike

import "github.com/ecsctl/ecsctl/world"

// directions lists the eight steps. The straight ones come first, so that paths prefer them.
var directions = [...]intent{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

func (p position) plus(step intent) position { return position{p.X + step.DX, p.Y + step.DY} }

// A board is a spatial index of the dungeon. It is built afresh for each use, because an index
// kept between ticks would not see edits, loads and rewinds.
type board struct {
	rows [][]rune
	// blockers maps each occupied cell to the entity that blocks it.
	blockers map[position]world.Entity
}

func (g *Game) buildBoard(tx *world.Tx) board {
	b := board{blockers: map[position]world.Entity{}}
	for _, row := range g.dungeon.Get(tx).Rows {
		b.rows = append(b.rows, []rune(row))
	}
	for e, at := range g.position.Each(tx, world.All(g.blocks)) {
		b.blockers[at] = e
	}
	return b
}

// isFloor reports whether p is a floor cell of the map, occupied or not.
func (b board) isFloor(p position) bool {
	if p.Y < 0 || p.Y >= len(b.rows) {
		return false
	}
	row := b.rows[p.Y]
	return p.X >= 0 && p.X < len(row) && row[p.X] == '.'
}

// isFree reports whether an entity can step onto p.
func (b board) isFree(p position) bool { return b.isFloor(p) && b.blockers[p] == 0 }

// freeCellNear returns p if it is free, or else its first free neighbour.
func (b board) freeCellNear(p position) (cell position, ok bool) {
	if b.isFree(p) {
		return p, true
	}
	for _, step := range directions {
		if neighbour := p.plus(step); b.isFree(neighbour) {
			return neighbour, true
		}
	}
	return position{}, false
}

// A path is a route that nearestGoal is exploring.
type path struct {
	firstStep intent
	end       position
	length    int
}

// extend returns the path with one more step.
func (p path) extend(step intent) path {
	if p.length == 0 {
		p.firstStep = step
	}
	p.end = p.end.plus(step)
	p.length++
	return p
}

// nearestGoal searches breadth first, through free cells, for the closest goal within maxSteps.
// It returns that goal and the first step towards it. If no goal is in reach, both are zero.
func (b board) nearestGoal(from position, maxSteps int, goals map[position]world.Entity) (world.Entity, intent) {
	if len(goals) == 0 {
		return 0, intent{}
	}
	seen := map[position]bool{from: true}
	queue := []path{{end: from}}
	for len(queue) > 0 && queue[0].length < maxSteps {
		current := queue[0]
		queue = queue[1:]
		for _, step := range directions {
			next := current.extend(step)
			if seen[next.end] {
				continue
			}
			seen[next.end] = true
			if goal, ok := goals[next.end]; ok {
				return goal, next.firstStep
			}
			if b.isFree(next.end) {
				queue = append(queue, next)
			}
		}
	}
	return 0, intent{}
}
