package link

import (
	"context"
	"maps"

	"github.com/ecsctl/ecsctl/repl"
)

// Moment is a point in the world's history.
type Moment struct {
	// Tick is a count of complete ticks, and Step a count of the next tick's system runs.
	Tick, Step int64
}

// TickUnderWay returns the number of the tick that has partly run or, between two ticks, of the last one.
func (moment Moment) TickUnderWay() int64 {
	if moment.Step > 0 {
		return moment.Tick + 1
	}
	return moment.Tick
}

// Code returns the moment as commands spell it.
func (moment Moment) Code() Code {
	if moment.Step > 0 {
		return Fill("% step %", moment.TickUnderWay(), moment.Step)
	}
	return Fill("%", moment.Tick)
}

// Moment returns the point in history that the feeds show, or nil if they show the present.
func (m *Monitor) Moment() *Moment { return m.moment }

// ShowMoment makes the feeds show a point in history or, given nil, the present.
func (m *Monitor) ShowMoment(moment *Moment) {
	m.moment = moment
	m.Invalidate()
}

// Shown returns a connection whose commands look at the moment that the feeds show.
func (m *Monitor) Shown() repl.Conn {
	if m.moment == nil {
		return m.Conn
	}
	return momentConn{m.Conn, m.moment}
}

// rewrite returns read as it is at the moment, which may be nil for the present. The numbers are
// arguments, so that the game can reuse the parsed command.
func (moment *Moment) rewrite(read repl.Read) repl.Read {
	if moment == nil {
		return read
	}
	args := map[string]any{"$atTick": moment.TickUnderWay()}
	when := "$atTick"
	if moment.Step > 0 {
		args["$atStep"] = moment.Step
		when += " step $atStep"
	}
	maps.Copy(args, read.Args)
	read.Args = args
	read.Text = "at " + when + " { " + read.Text + "\n}"
	read.Mirror = false
	return read
}

type momentConn struct {
	repl.Conn
	moment *Moment
}

// Exec implements [repl.Conn].
func (c momentConn) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	return c.Conn.Exec(ctx, requestOf(c.moment.rewrite(readOf(req))))
}
