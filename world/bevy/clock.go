package bevy

import (
	"context"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

// clock implements [core.Clock] by the game's virtual time.
type clock struct {
	source *source
	step   string // the game's method, or ""
}

// refusals returns why the game cannot do what it cannot, by command.
func (c *clock) refusals() map[string]string {
	const (
		theirs  = "Bevy's protocol cannot run, stop or switch a game's systems"
		sampled = "a Bevy game is only sampled, so its past cannot be restored; undo takes back your own edits"
	)
	why := map[string]string{
		"system":  "a Bevy game's tick is its own, so script systems cannot join it",
		"tick":    theirs + "; pause and resume act on its virtual time",
		"systems": theirs + ", so they are not listed",
		"enable":  theirs, "disable": theirs,
		"back": sampled, "rewind": sampled,
		"rate": "a Bevy game sets its own frame rate; to slow its virtual time, set Time_Virtual.context.relative_speed",
	}
	if c.step == "" {
		why["step"] = theirs + ", and this game has added no method named step or step_system"
	}
	if c.source.clock == nil {
		why["pause"] = "this Bevy game has no virtual time to pause"
		why["resume"] = why["pause"]
	}
	return why
}

func (c *clock) Paused(ctx context.Context) (bool, error) {
	if err := c.source.refresh(ctx); err != nil {
		return false, err
	}
	return c.source.clock != nil && c.source.clock.Context.Paused, nil
}

func (c *clock) SetPaused(ctx context.Context, paused bool) error {
	if c.source.clock == nil {
		return nil // a breakpoint then stops only the sampling
	}
	return c.source.call(ctx, "world.mutate_resources", members{"resource": virtualPath, "path": "context.paused", "value": paused}).err()
}

func (c *clock) Step(ctx context.Context, system string) error {
	var params members
	if system != "" {
		params = members{"system": system}
	}
	return c.source.call(ctx, c.step, params).err()
}

const (
	// shortestRest is how long polls go by one view of a quick game.
	shortestRest = 100 * time.Millisecond
	// restFactor is how many times as long as a view took the game is left alone after it.
	restFactor = 4
)

// door implements [core.Door]. It lets in one client at a time, and has polls share a view until the game has rested.
type door struct {
	client *client
	turn   chan struct{}
	// When the view began, and how long the client had waited for the game by then.
	opened time.Time
	waited int64
}

func newDoor(c *client) *door { return &door{client: c, turn: make(chan struct{}, 1)} }

func (d *door) Enter(ctx context.Context) (moved bool, err error) {
	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	waited := d.client.waited.Load()
	rest := max(shortestRest, (1+restFactor)*time.Duration(waited-d.waited))
	if core.IsBackground(ctx) && time.Since(d.opened) < rest && d.client.lost.Load() == nil {
		return false, nil
	}
	d.opened, d.waited = time.Now(), waited
	return true, nil
}

func (d *door) Leave() { <-d.turn }
