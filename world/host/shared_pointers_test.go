package host_test

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/world/host"
)

type (
	sprite struct{ Frames int }
	troupe struct{ Items []*puppet }
	puppet struct {
		ID      int
		Active  bool
		Sprite  *sprite
		Troupe  *troupe
		Theatre *theatre
		Backup  *sprite `ecs:",shared"`
		age     int
	}
	// theatre has puppets that point back to it, and that share their sprites.
	theatre struct {
		*host.Host
		Score     int
		puppets   []*puppet
		idle, run sprite
	}
)

func (g *theatre) spawn() *puppet {
	g.puppets = append(g.puppets, &puppet{ID: len(g.puppets) + 1, Active: true, Sprite: &g.idle, Theatre: g})
	return g.puppets[len(g.puppets)-1]
}

// newTheatre returns a paused game of three puppets, and a client of it. If system is not nil, the
// game has a loop that runs it.
func newTheatre(t *testing.T, system func(*theatre)) (*theatre, *client) {
	g := &theatre{idle: sprite{1}, run: sprite{8}}
	g.spawn().Troupe = &troupe{[]*puppet{g.spawn()}}
	g.spawn().Backup = &g.run
	lock := make(chanLock, 1)
	p := attachTo(t, host.Structs[puppet, int]{
		Entities: func() []*puppet { return g.puppets },
		ID:       func(p *puppet) int { return p.ID },
		Alive:    func(p *puppet) bool { return p.Active },
		Spawn:    g.spawn,
		Despawn:  func(p *puppet) { p.Active = false },
	}.World(), host.Lock(lock))
	g.Host = p.Host
	g.World().Pause()
	if system != nil {
		loop(t, func() {
			lock.Lock()
			defer lock.Unlock()
			g.Frame(frameLength)
			g.System("act", func() { system(g) })
		})
	}
	return g, p
}

func TestAPointerBackToTheGameIsOpaque(t *testing.T) {
	g, p := newTheatre(t, nil)
	p.exec("assert @1.troupe.items[0] == @2; despawn @3")
	p.refuses("set @1.theatre.score = 1", "opaque")
	p.refuses("set @1.backup.frames = 1", "opaque")
	g.Score = 5
	p.exec("undo")
	if back := g.puppets[3]; g.Score != 5 || back.Theatre != g || back.Backup != &g.run || back.Sprite != &g.idle {
		t.Errorf("the score is %d, and the puppet came back as %+v", g.Score, back)
	}
}

func TestAnEditToASharedComponentWarns(t *testing.T) {
	g, p := newTheatre(t, nil)
	p.replay("shared")
	if g.idle.Frames != 2 || slices.ContainsFunc(g.puppets[:3], func(p *puppet) bool { return p.Sprite != &g.idle }) {
		t.Errorf("the idle sprite is %+v, and the first puppet %+v", g.idle, g.puppets[0])
	}
	if g.puppets[3].Sprite.Frames != 9 || g.puppets[4].Sprite != &g.idle {
		t.Errorf("the new puppets have %+v and %+v", g.puppets[3].Sprite, g.puppets[4].Sprite)
	}
}

func TestUndoOfADespawnLeavesASharedComponentAlone(t *testing.T) {
	g, p := newTheatre(t, nil)
	p.exec("despawn @3")
	g.idle.Frames = 4
	p.exec("undo; assert @1.sprite.frames == 4 && @4.sprite.frames == 1")
}

func TestBackTellsASwappedPointerFromAWriteThroughIt(t *testing.T) {
	g, p := newTheatre(t, func(g *theatre) {
		g.puppets[0].Sprite = &g.run
		g.puppets[1].Sprite.Frames++
		g.puppets[2].age++
	})
	p.exec("step; assert @1.sprite.frames == 8 && @3.sprite.frames == 2 && @3.age == 1")
	p.exec("back; assert count(sprite.frames == 1) == 3 && @3.age == 0")
	if g.run.Frames != 8 || g.idle.Frames != 1 || g.puppets[1].Sprite != &g.idle {
		t.Errorf("the sprites are %+v and %+v, and the second puppet is %+v", g.idle, g.run, g.puppets[1])
	}
	p.refuses("set @3.age = 5", "unexported")
}

func TestAnEditCannotKill(t *testing.T) {
	g, p := newTheatre(t, nil)
	p.refuses("set active = false", "use despawn; nothing was changed")
	if !g.puppets[0].Active {
		t.Error("the puppet died")
	}
}
