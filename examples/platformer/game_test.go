package platformer

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

// startAt returns a game and its player, one frame after the player was put at x, y.
func startAt(x, y float64) (*Game, *entity) {
	g := New(0, false)
	player := g.entities.all[0]
	player.Transform.Position = vec{x, y}
	g.Frame()
	return g, player
}

func (g *Game) play(frames int) {
	for range frames {
		g.Frame()
	}
}

func (g *Game) count(tag string) (n int) {
	for e := range g.entities.each {
		if e.Tag == tag {
			n++
		}
	}
	return n
}

func TestFallingHasATopSpeed(t *testing.T) {
	g, player := startAt(2, -40)
	g.play(60)
	if player.Transform.Velocity.Y != 20 || player.State.Motion != air {
		t.Errorf("after a second: %+v, %s", player.Transform, player.State.Motion)
	}
	g.play(200)
	if player.Transform.Position != startPosition || player.State.Motion != stand || g.score.Falls != 0 {
		t.Errorf("in the end: %+v, %s, %+v", player.Transform, player.State.Motion, g.score)
	}
}

func TestABoxBreaksOnlyFromBelow(t *testing.T) {
	g, player := startAt(9, 5)
	boxes := g.count(boxTag)
	g.play(60)
	if player.Transform.Position.Y != 7 || g.count(boxTag) != boxes {
		t.Fatalf("the player is at %v, not on the box", player.Transform.Position)
	}
	g, _ = startAt(9, 11)
	g.Press(Jump)
	g.play(15)
	if g.count(boxTag) != boxes-1 || g.score.Boxes != 1 || g.count("chip") != 2 {
		t.Errorf("%d of %d boxes are left, with %d chips", g.count(boxTag), boxes, g.count("chip"))
	}
	g.play(120)
	if g.count("chip") != 0 {
		t.Error("the chips stay")
	}
}

func TestOnlyABoundingBoxStopsThePlayer(t *testing.T) {
	for solid, want := range map[bool]float64{false: 10, true: 4.1} {
		g, player := startAt(2, 11)
		for e := range g.entities.each {
			if solid && e.Tag == "sign" {
				e.makeSolid()
			}
		}
		g.Press(Right)
		g.play(60)
		if math.Abs(player.Transform.Position.X-want) > 1e-3 {
			t.Errorf("with a solid sign %v, the player is at %v, want %v", solid, player.Transform.Position.X, want)
		}
	}
}

func TestNoJumpingInTheAir(t *testing.T) {
	g, player := startAt(2, 3)
	g.Press(Jump)
	g.Frame()
	if player.Transform.Velocity.Y <= 0 {
		t.Errorf("the velocity is %v", player.Transform.Velocity)
	}
}

func TestAPitStartsTheLevelAgain(t *testing.T) {
	g, player := startAt(16.5, 11)
	g.play(60)
	if g.score.Falls != 1 || player.Transform.Position != startPosition {
		t.Errorf("%+v at %v", g.score, player.Transform.Position)
	}
}

func TestAdditionsAndRemovalsWait(t *testing.T) {
	var m entityManager
	first := m.add("first")
	m.flush()
	second := m.add("second")
	if second == nil || !slices.Equal(slices.Collect(m.each), []*entity{first}) {
		t.Error("an addition did not wait")
	}
	first.destroy()
	if len(m.all) != 2 {
		t.Error("a removal did not wait")
	}
	m.flush()
	if len(m.all) != 1 || slices.Collect(m.each)[0].Tag != "second" {
		t.Errorf("%d entities are left", len(m.all))
	}
}

func TestOnlyAnimationGoesOnWhilePaused(t *testing.T) {
	g, player := startAt(2, 11)
	g.Press(Right)
	g.Frame()
	g.Host.World().Pause()
	was := *player.Transform
	glyphs := map[string]bool{}
	for range 20 {
		g.Frame()
		glyphs[player.Animation.Glyph] = true
	}
	if *player.Transform != was || len(glyphs) != 2 {
		t.Errorf("it went from %v to %v, and showed %v", was, *player.Transform, glyphs)
	}
}

func TestItPlaysItselfTheSameWayAndKeepsGoing(t *testing.T) {
	for seed := range uint64(3) {
		g, twin := New(seed, true), New(seed, true)
		entities := len(g.entities.all)
		for range 2 {
			was := g.score
			g.play(1500)
			if g.score.Laps == was.Laps || g.score.Boxes == was.Boxes || len(g.entities.all) > entities+10 {
				t.Fatalf("seed %d went from %+v to %+v, with %d entities", seed, was, g.score, len(g.entities.all))
			}
		}
		twin.play(3000)
		if !reflect.DeepEqual(g.Scene(), twin.Scene()) {
			t.Errorf("seed %d gave two different games", seed)
		}
	}
}

// A client can take any component off, and put any number in.
func TestAnyEditIsSurvived(t *testing.T) {
	for _, edit := range []func(*entity){
		func(e *entity) { e.Transform = nil },
		func(e *entity) { e.Input, e.State = nil, nil },
		func(e *entity) { e.State, e.Animation = nil, nil },
		func(e *entity) { e.BoundingBox = nil },
		func(e *entity) { e.Gravity = &gravity{Pull: math.NaN()} },
		func(e *entity) { e.Animation = &animation{} },
		func(e *entity) { e.Animation = &animation{Frames: []string{"", ""}, Elapsed: math.MaxInt} },
	} {
		g := New(0, true)
		for e := range g.entities.each {
			edit(e)
		}
		g.Press(Jump)
		g.play(100)
		g.Scene()
		if g.count(playerTag) != 1 {
			t.Error("the player is gone")
		}
	}
}
