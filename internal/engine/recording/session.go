// Package recording replays a recording as an engine's session. It turns each event of the file
// into a delta, so it needs none of the game's code. Package recfile reads the file.
package recording

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// maxTickTime caps how long a resumed replay waits after one tick.
const maxTickTime = time.Second

// Source is the bytes of a recording, such as an open file.
type Source interface {
	io.ReaderAt
	io.Closer
}

// Session implements [engine.Session], [engine.Stepper] and [engine.Seeker].
type Session struct {
	source Source
	file   *recfile.File
	index  *index
	ids    backend.IDs

	keyframes *keyframeStore
	// isFork is set if the source and the keyframes belong to another session.
	isFork bool

	// layouts has the components and resources at the current position, by name. It is nil until the
	// starting world has been reported.
	layouts map[string]*column.Layout
	// nextTickAt is when a resumed replay may go on.
	nextTickAt time.Time
}

// Open checks and indexes a recording. The session closes the source, and so does a failure.
func Open(ctx context.Context, source Source) (*Session, error) {
	index := &index{}
	file, err := recfile.Open(ctx, source, index)
	if err != nil {
		_ = source.Close() // The first error says more.
		return nil, err
	}
	return &Session{source: source, file: file, index: index, ids: index.takeIDs(), keyframes: &keyframeStore{}}, nil
}

// Capabilities returns what every recording can do.
func Capabilities() capability.Set {
	var set capability.Set
	set.Deny("a recording cannot be changed; save it as FILE.json for a world that can be",
		capability.Edit, capability.Spawn, capability.Rollback, capability.ShareComponents)
	set.Deny("a recording replays its systems as they ran",
		capability.StepByName, capability.SwitchSystems, capability.ScriptSystems, capability.SetRate)
	return set
}

// Capabilities implements [engine.Session].
func (*Session) Capabilities() capability.Set { return Capabilities() }

// Describe implements [engine.Session].
func (s *Session) Describe() engine.Description {
	return engine.Description{Name: "recording", IDs: s.ids}
}

// Warnings returns what the user must know before trusting the recording.
func (s *Session) Warnings() (warnings []string) {
	if s.file.Truncated {
		last := s.index.marks[len(s.index.marks)-1]
		end := fmt.Sprintf("at tick %d", last.Tick)
		if last.MidTick {
			end = fmt.Sprintf("partway through tick %d", last.Tick+1)
		}
		warnings = append(warnings, "the recording was cut short; it ends with its last whole event, "+end)
	}
	if len(s.file.Unrecorded) > 0 {
		warnings = append(warnings, "these were not being recorded all the time, so earlier ticks may show later values: "+
			names.List(s.file.Unrecorded))
	}
	return warnings
}

// Pull implements [engine.Session]. Once it has reported the starting world, nothing changes outside Run.
func (s *Session) Pull(ctx context.Context, _ engine.Subscription) (engine.Delta, error) {
	if s.layouts != nil {
		return engine.Delta{}, nil
	}
	return s.Restart(ctx, 0)
}

// Apply implements [engine.Session].
func (*Session) Apply(context.Context, []engine.Write) (int, error) {
	return 0, new(Capabilities()).Require(capability.Edit)
}

// Close implements [engine.Session].
func (s *Session) Close() error {
	if s.isFork {
		return nil
	}
	s.keyframes.close()
	return s.source.Close()
}

// Fork implements [engine.Seeker].
func (s *Session) Fork() engine.Session {
	return &Session{source: s.source, file: s.file.Clone(), index: s.index, ids: s.ids, keyframes: s.keyframes, isFork: true}
}

// Marks implements [engine.Seeker].
func (s *Session) Marks() []engine.Mark { return s.index.marks }

// Unrecorded implements [core.Archive].
func (s *Session) Unrecorded() []string { return s.file.Unrecorded }

// Stops implements [core.Archive].
func (s *Session) Stops() []int64 { return s.file.Stops }

// Content implements [core.Archive].
func (s *Session) Content() io.Reader { return io.NewSectionReader(s.source, 0, math.MaxInt64) }

// Run implements [engine.Stepper].
func (s *Session) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	for position := plan.From.Replayed + 1; position < len(s.index.marks); position++ {
		if plan.Free {
			s.awaitTick(ctx)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // The end of the context is a request to stop.
		}
		delta, err := s.deltaTo(position, plan.Free)
		if err != nil {
			return err
		}
		if !yield(delta) {
			return nil
		}
	}
	return engine.ErrEnded
}

func (s *Session) awaitTick(ctx context.Context) {
	if wait := time.Until(s.nextTickAt); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// pace delays the next delta of a resumed replay by the game time that has just passed.
func (s *Session) pace(seconds float64) {
	length := time.Duration(min(max(seconds, 0), maxTickTime.Seconds()) * float64(time.Second))
	if length == 0 {
		return
	}
	if now := time.Now(); now.Sub(s.nextTickAt) > length {
		s.nextTickAt = now // The replay was paused or has fallen behind, and does not catch up.
	}
	s.nextTickAt = s.nextTickAt.Add(length)
}

// deltaTo returns the delta that leads to a position from the one before it.
func (s *Session) deltaTo(position int, paced bool) (*engine.Delta, error) {
	number, isGap := s.index.eventAt(position)
	delta := gapDelta(s.index.marks[position].Tick)
	if !isGap {
		text, err := s.file.Event(number)
		if err != nil {
			return nil, err
		}
		if delta, err = s.decode(text); err != nil {
			return nil, damagedEvent(number, err)
		}
	}

	update := delta.Meta
	delta.Meta = func(m *journal.Meta) error {
		before := m.Time
		if err := update(m); err != nil {
			return damagedEvent(number, err)
		}
		m.Replayed = position
		if paced {
			s.pace(m.Time - before)
		}
		return nil
	}
	return delta, nil
}

func damagedEvent(number int, cause error) error {
	return recfile.Damaged(fmt.Errorf("event %d: %w", number+1, cause))
}

// gapDelta returns the delta that completes the ticks up to the given one, in which nothing changed.
func gapDelta(tick int64) *engine.Delta {
	return &engine.Delta{
		Author: journal.Author{Cause: journal.ByTick},
		Meta: func(m *journal.Meta) error {
			m.Time += float64(tick-m.Tick) * cmp.Or(m.DT, 1/m.Rate)
			m.Tick = tick
			m.LastSystem = ""
			m.DT = 0
			return nil
		},
	}
}

// decode returns the delta of an event, and moves s.layouts past it.
func (s *Session) decode(text []byte) (*engine.Delta, error) {
	var ev event.Event
	if err := json.Unmarshal(text, &ev); err != nil {
		return nil, err
	}
	builder := newDeltaBuilder(s.ids, s.layouts)
	for i := range ev.Changes {
		if err := builder.add(&ev.Changes[i]); err != nil {
			return nil, fmt.Errorf("change %d: %w", i+1, err)
		}
	}
	s.layouts = builder.layouts

	delta := builder.finish()
	cause, _ := event.ParseCause(ev.By, ev.Run) // The index has checked it.
	delta.Author = journal.Author{Cause: cause, Name: ev.Author}
	delta.Meta = func(m *journal.Meta) error {
		m.NextID = 1 // A clock that has no next id keeps this one, which must be valid.
		if err := ev.ApplyMeta(s.ids, m); err != nil {
			return err
		}
		if ev.Clock.NextID == "" {
			m.NextID = backend.Unissued
		}
		if ev.Systems != nil {
			markReplayed(m.Systems)
		}
		return nil
	}
	return delta, nil
}

// markReplayed makes newly read systems the engine's own, so that ecsctl does not run the scripts among them.
func markReplayed(systems []*journal.System) {
	for _, sys := range systems {
		sys.External = true
	}
}
