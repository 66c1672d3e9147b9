package inspector

import (
	"context"
	"errors"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// This file moves all the panes through history. The world itself does not move.

var errNoPastView = errors.New("this game's ecsctl is too old to show the past; r takes back a tick")

// historyEvents is the result of the timeline command.
type historyEvents struct {
	// start is the earliest tick that can be shown. end is the last tick of a recording, and otherwise 0.
	start, end int64
	// edits and stops are the ticks that have those.
	edits, stops []int64
}

func readHistoryEvents(ctx context.Context, conn repl.Conn) (events historyEvents, err error) {
	rows, err := link.Read[repl.Rows](ctx, conn, link.Window{}, link.Raw("timeline events"))
	// A game that lacks the command takes it for an expression, and objects to one of its two words.
	failure, refused := errors.AsType[*repl.Error](err)
	if refused && (strings.Contains(failure.Message, "timeline") || strings.Contains(failure.Message, "events")) {
		return events, errNoPastView
	}
	for _, row := range rows.Rows {
		tick := as[int64](row[0])
		switch row[1] {
		case message.TimelineStart:
			events.start = tick
		case message.TimelineEnd:
			events.end = tick
		case message.TimelineEdit:
			events.edits = append(events.edits, tick)
		case message.TimelineStop:
			events.stops = append(events.stops, tick)
		}
	}
	return events, err
}

// inPast reports whether the panes show a point in history, and not the present.
func (s *session) inPast() bool { return s.Moment() != nil }

// isStill reports whether the data that the panes show stands still.
func (s *session) isStill() bool { return s.Status.Paused || s.inPast() }

// shownTick returns the number of complete ticks at the moment that the panes show.
func (s *session) shownTick() int64 {
	if moment := s.Moment(); moment != nil {
		return moment.Tick
	}
	return s.Status.Tick
}

// presentTickUnderWay returns the number of the tick that has partly run or, between two ticks, of the last one.
func (s *session) presentTickUnderWay() int64 {
	if s.Status.MidTick {
		return s.Status.Tick + 1
	}
	return s.Status.Tick
}

// lastTick returns the latest tick that can be shown. In a recording, that may be after the present.
func (s *session) lastTick() int64 { return max(s.Status.Tick, s.historyEnd) }

// isPresent reports whether a moment is the present, or is later than anything that can be shown.
func (s *session) isPresent(moment link.Moment) bool {
	if s.historyEnd > s.Status.Tick {
		return moment == link.Moment{Tick: s.Status.Tick} && !s.Status.MidTick
	}
	return moment.Tick >= s.presentTickUnderWay()
}

func (s *session) setHistoryBounds(events historyEvents) {
	s.historyStart = events.start
	s.historyEnd = events.end
}

// needLater is the [ui.Need] of a key that looks at a later moment.
func (s *session) needLater() string {
	if s.historyEnd > s.Status.Tick {
		return ""
	}
	return s.needPast()
}

// needPast is the [ui.Need] of a key that works only while the panes show the past.
func (s *session) needPast() string {
	return ui.Unless(!s.inPast(), "this is the present; the comma key goes back a tick")()
}

func (s *session) returnToNow() {
	if s.inPast() {
		s.ShowMoment(nil)
	}
}

// showTick makes the panes show the world after a number of complete ticks, or as near as history goes.
func (s *session) showTick(tick int64) { s.showMoment(link.Moment{Tick: tick}, "") }

// showMoment makes the panes show a moment. lastSystem is the system that ran last, if the moment is
// inside a tick.
func (s *session) showMoment(moment link.Moment, lastSystem string) {
	if s.historyEnd > s.Status.Tick && moment.Tick > s.historyEnd {
		moment = link.Moment{Tick: s.historyEnd}
	}
	if s.isPresent(moment) {
		s.returnToNow()
		return
	}
	show := func() {
		if moment.Tick < s.historyStart {
			moment = link.Moment{Tick: s.historyStart}
		}
		if s.isPresent(moment) {
			s.returnToNow()
			s.setMessage(ui.Yellow, "history holds no earlier tick")
			return
		}
		s.lastSystem = lastSystem
		s.ShowMoment(&moment)
	}
	if s.inPast() {
		show()
		return
	}
	fetch(s, readHistoryEvents, func(events historyEvents) {
		s.setHistoryBounds(events)
		show()
	})
}

// moveByTicks moves the panes through history. A tick that has partly run counts as one.
func (s *session) moveByTicks(ticks int) {
	insideTick := s.Status.MidTick
	if moment := s.Moment(); moment != nil {
		insideTick = moment.Step > 0
	}
	if ticks < 0 && insideTick {
		ticks++
	}
	s.showTick(s.shownTick() + int64(ticks))
}

// fetchRuns calls done with the names of the systems that ran in a tick.
func (s *session) fetchRuns(tick int64, done func(systems []string)) {
	read := func(ctx context.Context, _ repl.Conn) (systems []string, err error) {
		rows, err := link.Read[repl.Rows](ctx, s.Conn, link.Window{}, link.Fill("timeline %", tick))
		for _, row := range rows.Rows {
			systems = append(systems, as[string](row[1]))
		}
		return systems, err
	}
	fetch(s, read, done)
}

// showRun shows the moment after the first count runs of a tick, whose systems are given.
func (s *session) showRun(tick int64, systems []string, count int) {
	switch {
	case count >= len(systems):
		s.showTick(tick)
	case count <= 0:
		s.showTick(tick - 1)
	default:
		s.showMoment(link.Moment{Tick: tick - 1, Step: int64(count)}, systems[count-1])
	}
}

// showPreviousRun moves the panes back by one system run.
func (s *session) showPreviousRun() {
	moment := s.Moment()
	tick := s.shownTick()
	if (moment == nil && s.Status.MidTick) || (moment != nil && moment.Step > 0) {
		tick++
	}
	s.fetchRuns(tick, func(systems []string) {
		count := len(systems)
		if moment != nil && moment.Step > 0 {
			count = int(moment.Step)
		}
		if len(systems) == 0 {
			s.showTick(tick - 1)
		} else {
			s.showRun(tick, systems, count-1)
		}
	})
}

// showNextRun moves the panes forward by one system run.
func (s *session) showNextRun() {
	moment := *s.Moment()
	s.fetchRuns(moment.Tick+1, func(systems []string) { s.showRun(moment.Tick+1, systems, int(moment.Step)+1) })
}

// showLastWrite shows the tick of the latest write to a place. In the past, the changes pane already
// lists the tick that is shown.
func (s *session) showLastWrite(place link.Code) {
	if s.inPast() {
		return
	}
	read := func(ctx context.Context, conn repl.Conn) (repl.Rows, error) {
		return link.Read[repl.Rows](ctx, conn, link.Window{}, link.Fill("why % limit 1", place))
	}
	await(s, read, func(writes repl.Rows, err error) {
		if err != nil || len(writes.Rows) == 0 {
			return // The entity has opened all the same.
		}
		if tick := as[int64](writes.Rows[0][0]); tick < s.Status.Tick {
			s.showTick(tick)
		}
	})
}

// pastKeys returns the keys that move through history from any pane.
func (s *session) pastKeys() []ui.Binding {
	now := ui.Bind("$", "return to now", s.returnToNow).Needs(s.needPast)
	if s.inPast() {
		now.Hint = "now"
	}
	return []ui.Binding{
		now,
		ui.Bind(",", "look a tick earlier, in every pane", func() { s.moveByTicks(-1) }).Needs(s.needConnection),
		ui.Bind(".", "look a tick later", func() { s.moveByTicks(1) }).Needs(s.needLater),
		ui.Bind("{", "look a system run earlier", s.showPreviousRun).Needs(s.needConnection),
		ui.Bind("}", "look a system run later", s.showNextRun).Needs(s.needPast),
	}
}
