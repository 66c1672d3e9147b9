package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/feed"
)

// feedMark is a line of a feed that is not an event: the first, or the last.
type feedMark struct {
	Start *string `json:"start,omitzero"`
	End   string  `json:"end,omitzero"`
}

const (
	endClosed = "closed"
	endBehind = "behind"
)

// serveFeed tells a slow reader that it fell behind, and gives up on one that has stopped.
func (s *Server) serveFeed(w http.ResponseWriter, r *http.Request) {
	leave, err := s.sessions.seat()
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer leave()
	var start strings.Builder
	var wanted io.Writer
	if r.URL.Query().Has("start") {
		wanted = &start
	}
	f, err := feed.Follow(r.Context(), s.world, wanted)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer f.Close()
	defer context.AfterFunc(r.Context(), func() { _ = f.Close() })()

	w.Header().Set("Content-Type", "application/jsonl")
	mark := func(m feedMark) {
		line, _ := json.Marshal(m, wire) // it has only strings
		send(w, append(line, '\n'))
	}
	if wanted != nil {
		mark(feedMark{Start: new(start.String())})
	}
	for http.NewResponseController(w).Flush() == nil {
		switch event, err := f.Next(context.Background()); {
		case errors.Is(err, feed.ErrFellBehind):
			mark(feedMark{End: endBehind})
			return
		case err != nil:
			mark(feedMark{End: endClosed})
			return
		default:
			send(w, append(event, '\n'))
		}
	}
}

// Feed is a game's changes, as package feed gives them in the game.
type Feed struct {
	events chan []byte
	end    error // set before events is closed
	cancel context.CancelCauseFunc
}

// Follow starts a feed from the game that target names, as for [Dial]. If start
// is not nil, the world that the feed begins from is written to it. ctx bounds only the starting.
func Follow(ctx context.Context, target string, start io.Writer) (_ *Feed, err error) {
	e, err := reach(ctx, target)
	if err != nil {
		return nil, err
	}
	defer e.client.CloseIdleConnections()
	path := "/feed"
	if start != nil {
		path += "?start"
	}
	alive, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
	response, err := e.send(alive, http.MethodGet, path, nil) //nolint:bodyclose // the reading goroutine does
	if err != nil {
		cancel(err)
		return nil, err
	}
	lines := bufio.NewReader(response.Body)
	if response.StatusCode != http.StatusOK {
		err = decodeResponse(response, new(struct{}))
	} else if start != nil {
		err = readStart(lines, start)
	}
	if err != nil {
		cancel(err)
		return nil, errors.Join(err, response.Body.Close())
	}
	f := &Feed{events: make(chan []byte), cancel: cancel}
	go func() {
		defer close(f.events)
		defer response.Body.Close()
		f.end = f.read(alive, lines)
	}()
	return f, nil
}

func readStart(lines *bufio.Reader, start io.Writer) error {
	var m feedMark
	line, err := lines.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &m) != nil || m.Start == nil {
		return repl.ErrDisconnected
	}
	_, err = io.WriteString(start, *m.Start)
	return err
}

// read passes events to Next, and returns why there are no more.
func (f *Feed) read(ctx context.Context, lines *bufio.Reader) error {
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return cmp.Or(context.Cause(ctx), repl.ErrDisconnected)
		}
		if bytes.HasPrefix(line, []byte(`{"end":`)) {
			var m feedMark
			if json.Unmarshal(line, &m) == nil && m.End == endBehind {
				return feed.ErrFellBehind
			}
			return io.EOF
		}
		select {
		case f.events <- line[:len(line)-1]:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Next waits for the next event and returns it, with no newline. It returns
// io.EOF once the feed or the game's server is closed, or [feed.ErrFellBehind].
func (f *Feed) Next(ctx context.Context) ([]byte, error) {
	select {
	case event, ok := <-f.events:
		if !ok {
			return nil, f.end
		}
		return event, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Close ends the feed.
func (f *Feed) Close() error {
	f.cancel(io.EOF)
	for range f.events { //nolint:revive // until the reader has gone
	}
	return nil
}
