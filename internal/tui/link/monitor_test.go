package link

import (
	"context"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

const tickLength = time.Second / 60

// mirroredCommand runs on a mirror, whose copy mixes mirrorTicks ticks.
const (
	mirroredCommand = "mirrored"
	mirrorTicks     = 5
)

// simulation runs a monitor on a virtual clock, against a game that ticks at 60 Hz and answers
// every read with its tick.
type simulation struct {
	repl.Conn
	monitor *Monitor
	now     time.Time
	events  []event

	// held is how long each command holds the game.
	held map[string]time.Duration
	// latency is how long a reply takes to arrive, and slow has the commands that take even longer.
	latency  time.Duration
	slow     map[string]time.Duration
	paused   bool
	entities int
	// sampleAge is how old each reply says that it is.
	sampleAge time.Duration

	totalHeld time.Duration
	batches   int
	// delay is how long the reply to the request that was just made takes to arrive.
	delay time.Duration

	panes []*testPane
}

type event struct {
	at   time.Time
	fire func()
}

// testPane is a feed that sends its commands one after another, and keeps the tick of each reply.
type testPane struct {
	Feed[[]int64]
	commands  []string
	updates   int
	freshness Freshness
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{now: time.Unix(0, 0), held: map[string]time.Duration{}, slow: map[string]time.Duration{}}
	loop := ui.NewLoop(t.Context())
	loop.Now = func() time.Time { return s.now }
	loop.Every = s.every
	s.monitor = &Monitor{Conn: Open(s, nil), Loop: loop, OnStatus: func() {}}
	return s
}

func (s *simulation) addPane(commands ...string) *testPane {
	p := &testPane{commands: commands}
	p.OnUpdate = func([]int64, string) { p.updates++ }
	s.panes = append(s.panes, p)
	return p
}

func (p *testPane) read(ctx context.Context, conn repl.Conn) (ticks []int64, err error) {
	for _, command := range p.commands {
		result, err := read[repl.Value](ctx, conn, Window{}, Raw(command), command == mirroredCommand)
		if err != nil {
			return nil, err
		}
		ticks = append(ticks, result.Value.(int64))
	}
	return ticks, nil
}

func (s *simulation) Batch(_ context.Context, reads []repl.Read) (repl.Batch, error) {
	s.batches++
	s.delay += s.latency
	tick := s.now.Add(s.delay).UnixNano() / int64(tickLength)
	if s.paused {
		tick = 0
	}

	batch := repl.Batch{Status: repl.Status{Tick: tick, Version: uint64(tick), Paused: s.paused, Entities: s.entities}}
	for _, read := range reads {
		held := s.held[read.Text]
		s.totalHeld += held
		s.delay += s.slow[read.Text]
		reply := repl.Reply{
			Results: []repl.Result{repl.Value{Value: tick}},
			Held:    held,
			Took:    held,
			Age:     s.sampleAge,
			Version: uint64(tick),
		}
		if read.Mirror {
			reply.Mirrored = true
			reply.MixedTicks = mirrorTicks
		}
		batch.Replies = append(batch.Replies, reply)
	}
	batch.TotalHeld = s.totalHeld
	return batch, nil
}

func (s *simulation) schedule(delay time.Duration, fire func()) {
	s.events = append(s.events, event{s.now.Add(delay), fire})
	slices.SortStableFunc(s.events, func(a, b event) int { return a.at.Compare(b.at) })
}

func (s *simulation) every(interval time.Duration, poll func() tea.Msg) tea.Cmd {
	s.schedule(interval, func() {
		if !s.start(poll) {
			s.every(interval, poll)
		}
	})
	return nil
}

// start runs a command now, and delivers its message once the replies have had time to arrive.
func (s *simulation) start(cmd tea.Cmd) (hasMessage bool) {
	s.delay = 0
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.start(cmd)
		}
	case ui.Then:
		s.schedule(s.delay, func() { s.update(msg) })
	default:
		return false
	}
	return true
}

// update does what the inspector does with a message.
func (s *simulation) update(msg ui.Then) {
	msg()
	for _, p := range s.panes {
		p.freshness = s.monitor.Observe(func() { p.Request(s.monitor, "key", p.read) })
	}
	s.monitor.SendFrame()
	if cmd := s.monitor.Loop.Flush(); cmd != nil {
		s.start(cmd)
	}
}

func (s *simulation) run(length time.Duration) {
	if !s.monitor.HasStatus {
		s.update(s.monitor.Refresh)
	}
	end := s.now.Add(length)
	for len(s.events) > 0 && s.events[0].at.Before(end) {
		next := s.events[0]
		s.events = s.events[1:]
		s.now = next.at
		next.fire()
	}
	s.now = end
}

func TestLatencyDoesNotSlowTheScreen(t *testing.T) {
	s := newSimulation(t)
	s.latency = 20 * time.Millisecond
	s.held["a"] = 100 * time.Microsecond
	p := s.addPane("a")
	s.run(10 * time.Second)
	if p.updates < 290 {
		t.Errorf("the pane was updated %d times in 600 ticks", p.updates)
	}
}

func TestCheapFeedsShareOneRequestAndOneTick(t *testing.T) {
	s := newSimulation(t)
	s.latency = 20 * time.Millisecond
	first, second := s.addPane("a", "b", "c"), s.addPane("d")
	s.run(time.Second)
	s.batches, first.updates = 0, 0

	for range 30 {
		s.run(100 * time.Millisecond)
		ticks := slices.Concat(first.Value, second.Value, []int64{s.monitor.Status.Tick})
		if slices.Min(ticks) != slices.Max(ticks) {
			t.Fatalf("the screen shows the ticks %v", ticks)
		}
	}
	if s.batches > first.updates+1 {
		t.Errorf("%d updates took %d requests", first.updates, s.batches)
	}
}

func TestReadsKeepToTheirShareOfTheGame(t *testing.T) {
	const length = 60 * time.Second
	for _, held := range []time.Duration{time.Millisecond, 2 * time.Millisecond, 30 * time.Millisecond} {
		s := newSimulation(t)
		s.held["a"], s.held["b"] = held, held
		s.addPane("a")
		s.addPane("b")
		s.run(length)
		if share := s.totalHeld.Seconds() / length.Seconds(); share < 0.02 || share > 0.04 {
			t.Errorf("reads of %s took %.1f%% of the game's time", held, 100*share)
		}
	}
}

func TestTheShareIsReported(t *testing.T) {
	s := newSimulation(t)
	s.held["a"] = 500 * time.Microsecond
	s.addPane("a")
	s.run(10 * time.Second)
	if share, known := s.monitor.Share(); !known || share < 0.014 || share > 0.016 {
		t.Errorf("the share is %v, %v; want 0.015", share, known)
	}
}

func TestACheapFeedNeverWaitsForAnExpensiveOne(t *testing.T) {
	s := newSimulation(t)
	s.held["scan"] = 20 * time.Millisecond
	s.slow["scan"] = time.Second
	cheap, expensive := s.addPane("a"), s.addPane("scan")

	var cheapAge, expensiveAge time.Duration
	for range 100 {
		s.run(100 * time.Millisecond)
		cheapAge = max(cheapAge, cheap.freshness.Age)
		expensiveAge = max(expensiveAge, expensive.freshness.Age)
		if cheap.freshness.OtherTick != 0 || (expensive.updates > 0 && expensive.freshness.OtherTick != expensive.Value[0]) {
			t.Fatalf("the feeds claim the ticks %d and %d", cheap.freshness.OtherTick, expensive.freshness.OtherTick)
		}
	}
	if cheap.updates < 290 || expensive.updates < 5 {
		t.Errorf("the feeds were updated %d and %d times", cheap.updates, expensive.updates)
	}
	if cheapAge > 100*time.Millisecond || expensiveAge < time.Second/2 {
		t.Errorf("the feeds were up to %s and %s old", cheapAge, expensiveAge)
	}
}

func TestAPausedWorldIsOnlyPolledAndNeverAges(t *testing.T) {
	s := newSimulation(t)
	s.paused = true
	p := s.addPane("a")
	s.run(10 * time.Second)
	s.update(func() {})
	if p.updates != 1 || s.batches > 42 || p.freshness.Age != 0 {
		t.Errorf("there were %d updates and %d requests, and the age is %s", p.updates, s.batches, p.freshness.Age)
	}
}

func TestAFeedShowsTheAgeOfASample(t *testing.T) {
	s := newSimulation(t)
	s.sampleAge = 2 * time.Second
	p := s.addPane("a")
	s.run(time.Second)
	if p.freshness.Age != s.sampleAge {
		t.Errorf("the age is %s, want %s", p.freshness.Age, s.sampleAge)
	}
}

func TestValuesThatFollowAMirrorShowTheTickOfTheStatus(t *testing.T) {
	s := newSimulation(t)
	s.entities = LargeWorld
	s.slow[mirroredCommand] = 110 * time.Millisecond
	list := s.addPane(mirroredCommand, "rows")
	s.addPane("entity")
	s.run(time.Second)

	updates := 0
	list.OnUpdate = func([]int64, string) {
		updates++
		if rows, status := list.Value[1], s.monitor.Status.Tick; rows != status {
			t.Errorf("the rows are of tick %d, and the status of tick %d", rows, status)
		}
	}
	s.run(5 * time.Second)
	if updates < 10 || list.freshness.MixedTicks != mirrorTicks {
		t.Errorf("there were %d updates, which mix %d ticks", updates, list.freshness.MixedTicks)
	}

	s.paused = true
	list.OnUpdate = nil
	s.run(time.Second)
	if list.Value[1] != 0 {
		t.Errorf("the rows of the paused world are of tick %d", list.Value[1])
	}
}
