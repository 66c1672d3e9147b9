package brp

import (
	"context"
	"errors"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Session is a connection to a Bevy game. It ends when the game does, and does not resume if the
// game is restarted.
//
// Its unexported methods identify a component or resource by number, which is its index in components.
type Session struct {
	client      *client
	codec       codec
	pacer       pacer
	stopMonitor context.CancelFunc

	version    string
	stepMethod string // the game's method for stepping, or ""
	hasPlugin  bool
	// pluginRefusal is the reason that the game's plugin gave for not opening a session, or "".
	pluginRefusal string
	// hasGraph is set if the game can describe its schedules, and systemsListed once a delta has had them.
	hasGraph      bool
	systemsListed bool

	registry   map[string]*typeInfo // the game's type registry, by type path
	quirks     map[string]quirk     // by type path
	disabling  disabling
	components []*component
	numbers    map[string]int // the numbers of the components, but not of the resources, by type path

	// layouts has the layout of each component, by number, and layoutNumbers is its inverse.
	layouts       []*column.Layout
	layoutNumbers map[*column.Layout]int
	// reported holds the layouts that a delta has reported.
	reported map[*column.Layout]bool

	// listings holds the components that each entity had when it was last asked. Listings outlive
	// a snapshot, because they are slow to get and are the only way to see unreflected components.
	listings map[uint64]listing
	snapshot *snapshot

	// followed holds the entities that a screen has read lately.
	followed map[uint64]*followedEntity
	// dead holds the followed entities that have died, for as long as a cached query lists them.
	dead map[uint64]bool
}

var _ interface {
	engine.Session
	engine.Pauser
	engine.SampledStepper
	engine.Fetcher
	engine.BatchWriter
} = (*Session)(nil)

// Dial connects to the game at HOST:PORT.
func Dial(ctx context.Context, address string) (*Session, error) {
	c := newClient(address)
	s := &Session{
		client:        c,
		codec:         newCodec(),
		pacer:         pacer{client: c},
		numbers:       map[string]int{},
		quirks:        map[string]quirk{},
		reported:      map[*column.Layout]bool{},
		layoutNumbers: map[*column.Layout]int{},
		listings:      map[uint64]listing{},
		followed:      map[uint64]*followedEntity{},
		dead:          map[uint64]bool{},
	}
	server, err := c.discover(ctx)
	if err == nil {
		err = s.loadCatalog(ctx)
	}
	if err != nil {
		c.transport.CloseIdleConnections()
		return nil, err
	}
	s.version = server.Info.Version
	s.stepMethod = server.stepMethod()
	s.hasPlugin = server.hasMethod(openMethod)
	s.hasGraph = server.hasMethod(graphMethod)
	s.extendLayouts(nil)

	monitorCtx, stopMonitor := context.WithCancel(context.WithoutCancel(ctx))
	s.stopMonitor = stopMonitor
	go c.monitor(monitorCtx)
	return s, nil
}

// Describe implements [engine.Session].
func (s *Session) Describe() engine.Description {
	name := "Bevy " + s.version
	if s.pluginRefusal != "" {
		name += " (sampled; the game has the plugin, but " + s.pluginRefusal + ")"
	}
	return engine.Description{
		Name:            name,
		IDs:             s.codec.ids,
		PausedClock:     PausedClock,
		NameComponent:   s.layoutOf(namePath),
		ParentComponent: s.layoutOf(childOfPath),
	}
}

// Capabilities implements [engine.Session].
func (s *Session) Capabilities() capability.Set {
	return Capabilities(Features{
		VirtualTime:   s.hasVirtualTime(),
		StepMethod:    s.stepMethod != "",
		ScheduleGraph: s.hasGraph,
		PluginRefusal: s.pluginRefusal,
	})
}

// Close implements [engine.Session].
func (s *Session) Close() error {
	_ = s.client.markDisconnected(errors.New("it was closed"))
	s.stopMonitor()
	s.client.transport.CloseIdleConnections()
	return nil
}

// IsDisconnected reports whether the session is closed, or has noticed the end of its game.
func (s *Session) IsDisconnected() bool { return s.client.disconnected.Load() != nil }

// layoutOf returns the layout of the component with the given type path, or nil.
func (s *Session) layoutOf(path string) *column.Layout {
	if c := s.numberOf(path); c >= 0 {
		return s.layouts[c]
	}
	return nil
}

// numbersOf returns the numbers of the components with the given layouts.
func (s *Session) numbersOf(layouts []*column.Layout) []int {
	numbers := make([]int, len(layouts))
	for i, l := range layouts {
		numbers[i] = s.layoutNumbers[l]
	}
	return numbers
}

// idOf returns the game's id for an entity.
func (s *Session) idOf(e schema.Entity) uint64 {
	id, _ := s.codec.ids.ID(e)
	return id
}

// handlesOf returns the entities that have the ids. It skips an id that is not known to be alive.
func (s *Session) handlesOf(ids []uint64) (entities []schema.Entity) {
	for _, id := range ids {
		if e := s.codec.ids.Living(id); e != 0 {
			entities = append(entities, e)
		}
	}
	return entities
}
