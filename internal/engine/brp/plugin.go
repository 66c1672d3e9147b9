package brp

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// renewInterval is how often the session's lease is renewed. The plugin ends it after 5 s.
	renewInterval = time.Second
	// closeTimeout is how long Close waits for the game. The lease frees one that does not answer.
	closeTimeout = time.Second
)

// PluginSession is an exact session on a game that has the plugin in agents/bevy. It reads through
// the plugin, and writes as a [Session] does.
type PluginSession struct {
	base         *Session
	id           uint64
	stopRenewing context.CancelFunc

	// tick is the number of frames that are complete.
	tick int64
	// systems has the game's systems by the plugin's numbers.
	systems map[int]*journal.System
	// unreported has the systems in running order, if no delta has had them yet.
	unreported []*journal.System
	// lateSystemsNamed is how many of the systems that the plugin could not wrap the user has been told of.
	lateSystemsNamed int

	// resources has the number of each resource, by type path.
	resources map[string]int
	// userDefined has the names of the components that the user has defined.
	userDefined []string
	// inUse has the components and resources that exist in the held game. It is nil if that is unknown.
	inUse map[int]bool
	// outOfSync has the components whose rows in the mirror may differ from the plugin's copy, as
	// they do after an edit.
	outOfSync map[int]bool
	// entitiesOutOfSync is set if the mirror's list of entities may differ from the plugin's.
	entitiesOutOfSync bool
	screen            screenReads
	// hasSnapshot is set while the snapshot of base, which validates edits, matches the game.
	hasSnapshot bool
	// warned has the components of which a value could not be read.
	warned map[int]bool
}

var _ interface {
	engine.Session
	engine.Stepper
	engine.BatchWriter
} = (*PluginSession)(nil)

// UsePlugin returns a [PluginSession], which takes s over. If the game has no plugin, or that is
// not available, it returns s. It closes s if it fails.
func (s *Session) UsePlugin(ctx context.Context) (engine.Session, error) {
	if !s.hasPlugin {
		return s, nil
	}
	r := s.client.call(ctx, newRequest(openMethod, jsonObject{"protocol": pluginProtocol}))
	if r.hasCode(codePluginRefused) {
		s.pluginRefusal = r.Error.Message
		return s, nil
	}
	var opened struct{ Session uint64 }
	if err := r.decode(&opened); err != nil {
		return nil, errors.Join(err, s.Close())
	}

	renewCtx, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	p := &PluginSession{
		base:         s,
		id:           opened.Session,
		stopRenewing: stopRenewing,
		resources:    map[string]int{},
		outOfSync:    map[int]bool{},
		warned:       map[int]bool{},
	}
	for _, c := range s.reflectedResources() {
		p.resources[s.components[c].path] = c
	}
	go p.keepRenewing(renewCtx)
	if err := p.awaitFirstHold(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// awaitFirstHold waits until the game is held, which is where the session's time starts.
func (p *PluginSession) awaitFirstHold(ctx context.Context) error {
	for {
		state, err := p.poll(ctx, true)
		if err != nil || state.Held {
			p.tick = state.Frames
			return err
		}
	}
}

// keepRenewing renews the lease until ctx ends.
func (p *PluginSession) keepRenewing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewInterval):
			_ = p.call(ctx, renewMethod, nil) // The next command meets the same error.
		}
	}
}

// call calls one of the plugin's methods. The plugin refuses only if the session has ended.
func (p *PluginSession) call(ctx context.Context, method string, params jsonObject) reply {
	all := jsonObject{"session": p.id}
	maps.Copy(all, params)
	client := p.base.client
	r := client.exchange(ctx, []request{newRequest(method, all)})[0]
	if r.hasCode(codePluginRefused) {
		return reply{transportErr: client.markDisconnected(r.Error)}
	}
	return r
}

// Describe implements [engine.Session].
func (p *PluginSession) Describe() engine.Description {
	description := p.base.Describe()
	description.Name += " with the plugin"
	description.PausedClock = ""
	description.AnnouncesSystems = true
	return description
}

// Capabilities implements [engine.Session].
func (*PluginSession) Capabilities() capability.Set { return PluginCapabilities() }

// Close implements [engine.Session].
func (p *PluginSession) Close() error {
	p.stopRenewing()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = p.call(ctx, closeMethod, nil) // The game may be gone already.
	return p.base.Close()
}

// Spawn implements [engine.BatchWriter].
func (p *PluginSession) Spawn(ctx context.Context, n int) ([]schema.Entity, error) {
	p.noteGameChanged()
	p.entitiesOutOfSync = true
	return p.base.Spawn(ctx, n)
}

// Validate implements [engine.BatchWriter].
func (p *PluginSession) Validate(ctx context.Context, writes []engine.Write) ([]error, error) {
	p.noteWrites(writes) // The mirror keeps a write that is left out of the commit.
	if len(writes) > 0 && !p.hasSnapshot {
		if err := p.base.takeSnapshot(ctx); err != nil {
			return nil, err
		}
		p.hasSnapshot = true
	}
	return p.base.Validate(ctx, writes)
}

// Apply implements [engine.Session], by the rules of an [engine.BatchWriter].
func (p *PluginSession) Apply(ctx context.Context, writes []engine.Write) (int, error) {
	p.noteGameChanged()
	p.noteWrites(writes)
	return p.base.Apply(ctx, writes)
}

// noteWrites marks what the writes touch as out of sync.
func (p *PluginSession) noteWrites(writes []engine.Write) {
	for _, w := range writes {
		if w.Op == engine.Despawn {
			p.entitiesOutOfSync = true
		} else {
			p.outOfSync[p.base.layoutNumbers[w.Component]] = true
		}
	}
}

// Leftovers implements [engine.BatchWriter].
func (p *PluginSession) Leftovers(reverts []engine.Write) []string { return p.base.Leftovers(reverts) }

// noteGameChanged forgets what was known of the held game.
func (p *PluginSession) noteGameChanged() {
	p.inUse = nil
	p.hasSnapshot = false
}
