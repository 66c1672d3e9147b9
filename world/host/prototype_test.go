package host_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/host"
)

type (
	vec2      struct{ X, Y float32 }
	shipHull  struct{ HP, Max int }
	shipTrail struct{ Color [3]float64 }
	ship      struct {
		ID     int
		Motion *shipMotion
		Hull   *shipHull
		Trail  *shipTrail
	}
	shipMotion struct{ Velocity, Thrust vec2 }
)

// shipGame is a game whose components hold vector types of its own.
type shipGame struct {
	ships []*ship
}

// openShipGame connects to a paused game that has the given ships.
func openShipGame(t *testing.T, ships ...*ship) (*shipGame, repl.Conn) {
	f := &shipGame{ships: ships}
	nextID := len(ships)
	h := host.New(host.Structs[ship, int]{
		Entities: func() []*ship { return f.ships },
		ID:       func(s *ship) int { return s.ID },
		Spawn: func() *ship {
			s := &ship{ID: nextID}
			nextID++
			f.ships = append(f.ships, s)
			return s
		},
		Despawn: func(s *ship) {
			f.ships = slices.DeleteFunc(f.ships, func(other *ship) bool { return other == s })
		},
	}.World(), host.Lock(new(sync.Mutex)))
	h.World().Pause()
	h.Frame(frameLength)

	conn := transcript.Open(t, h.World(), repl.Options{})
	t.Cleanup(func() { _ = conn.Close() })
	return f, conn
}

func mustExec(t *testing.T, conn repl.Conn, text string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), repl.Request{Text: text}); err != nil {
		t.Fatal(err)
	}
}

func TestVectorsOfTheGamesOwnTypes(t *testing.T) {
	near := &ship{ID: 0, Motion: &shipMotion{Velocity: vec2{3, 4}, Thrust: vec2{2, -2}}}
	far := &ship{ID: 1, Motion: &shipMotion{Velocity: vec2{30, 40}}}
	_, conn := openShipGame(t, near, far)
	mustExec(t, conn, `
		assert length(@0.motion.velocity) == 5
		assert avg(motion.velocity) == {x: 16.5, y: 22}
		assert nearest(motion.velocity, [25, 25]) == @1
		set motion.velocity += motion.thrust * 0.5`)
	if near.Motion.Velocity != (vec2{4, 3}) || far.Motion.Velocity != (vec2{30, 40}) {
		t.Errorf("the velocities are %v and %v", near.Motion.Velocity, far.Motion.Velocity)
	}
}

func TestAFixedArrayAddsAVectorButJoinsAList(t *testing.T) {
	s := &ship{Trail: &shipTrail{Color: [3]float64{1, 2, 3}}}
	_, conn := openShipGame(t, s)
	mustExec(t, conn, `
		let color = @0.trail.color
		assert color + color == [2, 4, 6]
		assert color + [1, 0, 0] * 2 == [3, 2, 3]
		assert color + [4, 5, 6] == [1, 2, 3, 4, 5, 6]
		assert concat(color, color) == [1, 2, 3, 1, 2, 3]
		set color += [4, 5, 6]
		assert color == [1, 2, 3, 4, 5, 6]
		set trail.color += [1, 1, 1]
		set trail.color *= 2`)
	if want := [3]float64{4, 6, 8}; s.Trail.Color != want {
		t.Errorf("the color is %v, want %v", s.Trail.Color, want)
	}
}

func TestPrefabsOfTheGamesOwnTypes(t *testing.T) {
	f, conn := openShipGame(t)
	wantHulls := func(want ...shipHull) {
		t.Helper()
		var got []shipHull
		for _, s := range f.ships {
			got = append(got, *s.Hull)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the hulls are %v, want %v", got, want)
		}
	}

	mustExec(t, conn, `
		prefab scout hull{hp: 3, max: 3} trail
		prefab cruiser like scout hull{max: 9}
		spawn like scout
		spawn like scout hull{hp: 1}
		spawn like cruiser`)
	wantHulls(shipHull{3, 3}, shipHull{1, 3}, shipHull{3, 9})

	mustExec(t, conn, `prefab scout hull{hp: 5, max: 5} motion{thrust: {x: 2}}`)
	wantHulls(shipHull{5, 5}, shipHull{1, 5}, shipHull{5, 9})
	for _, s := range f.ships {
		if s.Trail != nil || s.Motion == nil || s.Motion.Thrust.X != 2 {
			t.Errorf("after the update, a ship is %+v", s)
		}
	}

	mustExec(t, conn, "undo")
	wantHulls(shipHull{3, 3}, shipHull{1, 3}, shipHull{3, 9})
	for _, s := range f.ships {
		if s.Trail == nil || s.Motion != nil {
			t.Errorf("after the undo, a ship is %+v", s)
		}
	}
}
