package remote

import (
	"bufio"
	"bytes"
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

// serveFeed sets no deadline: the feed bounds what a slow reader leaves waiting, and then tells it so.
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
	f, err := feed.Follow(s.world, wanted)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer f.Close()
	defer context.AfterFunc(r.Context(), f.Close)()

	w.Header().Set("Content-Type", "application/jsonl")
	mark := func(m feedMark) {
		_ = json.MarshalWrite(w, m) // a failed write ends the request's context
		_, _ = io.WriteString(w, "\n")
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
			_, _ = w.Write(append(event, '\n'))
		}
	}
}

// Feed is a game's changes, as package feed gives them in the game.
type Feed struct {
	body  io.Closer
	lines *bufio.Reader
}

// Follow starts a feed from the game that target names, as for [Dial]. If start
// is not nil, the world that the feed begins from is written to it. The feed lasts no longer than ctx.
func Follow(ctx context.Context, target string, start io.Writer) (*Feed, error) {
	e, _, err := reach(ctx, target)
	if err != nil {
		return nil, err
	}
	defer e.client.CloseIdleConnections()
	path := "/feed"
	if start != nil {
		path += "?start"
	}
	response, err := e.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	f := &Feed{response.Body, bufio.NewReader(response.Body)}
	if response.StatusCode != http.StatusOK {
		err = errors.Join(decodeResponse(response, new(struct{})), response.Body.Close())
	} else if start != nil {
		err = f.readStart(start)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Feed) readStart(start io.Writer) error {
	var m feedMark
	line, err := f.lines.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &m) != nil || m.Start == nil {
		return repl.ErrDisconnected
	}
	_, err = io.WriteString(start, *m.Start)
	return err
}

// Next waits for the next event and returns it, with no newline. It returns
// io.EOF once the game has closed its server, or [feed.ErrFellBehind].
func (f *Feed) Next() ([]byte, error) {
	line, err := f.lines.ReadBytes('\n')
	if err != nil {
		return nil, repl.ErrDisconnected
	}
	if !bytes.HasPrefix(line, []byte(`{"end":`)) {
		return line[:len(line)-1], nil
	}
	var m feedMark
	if json.Unmarshal(line, &m) == nil && m.End == endBehind {
		return nil, feed.ErrFellBehind
	}
	return nil, io.EOF
}

// Close ends the feed.
func (f *Feed) Close() { _ = f.body.Close() }
