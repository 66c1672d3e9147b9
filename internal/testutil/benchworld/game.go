package benchworld

import "github.com/ecsctl/ecsctl/world"

// Game is the standard world with Go components.
type Game struct {
	*world.World
	Position world.Component[Position]
	Velocity world.Component[Velocity]
	Health   world.Component[Health]
	AI       world.Component[AI]
}

// NewGame returns a game of n entities.
func NewGame(n int, options ...world.Option) *Game {
	w := world.New(options...)
	g := &Game{
		World:    w,
		Position: world.Register[Position](w),
		Velocity: world.Register[Velocity](w),
		Health:   world.Register[Health](w),
		AI:       world.Register[AI](w),
	}
	must(w.Update(func(tx *world.Tx) error {
		for data := range Entities(n) {
			e := tx.Spawn(g.Position.Of(data.Position))
			if data.Velocity != nil {
				g.Velocity.Set(tx, e, *data.Velocity)
			}
			if data.Health != nil {
				g.Health.Set(tx, e, *data.Health)
			}
			if data.AI != nil {
				g.AI.Set(tx, e, *data.AI)
			}
		}
		return nil
	}))
	return g
}
