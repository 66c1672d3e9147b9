package roguelike

import "github.com/ecsctl/ecsctl/world"

// directions has the straight steps first, so that paths prefer them.
var directions = [...]intent{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

func (p position) plus(step intent) position { return position{p.X + step.DX, p.Y + step.DY} }

// board says what is where. It is built afresh for each use, because an index
// kept between ticks would not see edits, loads and rewinds.
type board struct {
	rows     [][]rune
	blockers map[position]world.Entity
}

func (g *Game) board(tx *world.Tx) board {
	b := board{blockers: map[position]world.Entity{}}
	for _, row := range g.dungeon.Get(tx).Rows {
		b.rows = append(b.rows, []rune(row))
	}
	for e, at := range g.position.Each(tx, world.All(g.blocks)) {
		b.blockers[at] = e
	}
	return b
}

func (b board) floor(p position) bool {
	return p.Y >= 0 && p.Y < len(b.rows) && p.X >= 0 && p.X < len(b.rows[p.Y]) && b.rows[p.Y][p.X] == '.'
}

func (b board) free(p position) bool { return b.floor(p) && b.blockers[p] == 0 }

// nearest searches breadth first, through free cells, for the closest of the
// goals within limit steps. It returns that goal and the first step towards it,
// or nil and a wait.
func (b board) nearest(from position, limit int, goals map[position]world.Entity) (world.Entity, intent) {
	type path struct {
		end    position
		first  intent
		length int
	}
	if len(goals) == 0 {
		return 0, intent{}
	}
	seen := map[position]bool{from: true}
	for queue := []path{{end: from}}; len(queue) > 0 && queue[0].length < limit; queue = queue[1:] {
		for _, step := range directions {
			p := path{queue[0].end.plus(step), queue[0].first, queue[0].length + 1}
			if seen[p.end] {
				continue
			}
			seen[p.end] = true
			if p.length == 1 {
				p.first = step
			}
			if goal, ok := goals[p.end]; ok {
				return goal, p.first
			}
			if b.free(p.end) {
				queue = append(queue, p)
			}
		}
	}
	return 0, intent{}
}
