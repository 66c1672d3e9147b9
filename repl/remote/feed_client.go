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

	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world/feed"
)

// Feed is a stream of a game's changes. It has the events that package feed gives inside the game.
type Feed struct {
	events chan []byte
	// endErr is why the feed ended. It is set before events is closed.
	endErr error
	cancel context.CancelCauseFunc
}

// Follow starts a feed from the game that target names, as for [Dial]. If start is not nil, the
// world that the feed begins from is written to it. Once Follow has returned, ctx has no effect on
// the feed.
func Follow(ctx context.Context, target string, start io.Writer) (*Feed, error) {
	e, err := connectEndpoint(ctx, target)
	if err != nil {
		return nil, err
	}
	defer e.httpClient.CloseIdleConnections()
	var parameters []string
	if start != nil {
		parameters = append(parameters, "start")
	}
	if event.WantsDetail(ctx) {
		parameters = append(parameters, "detailed")
	}
	path := strings.TrimSuffix("/feed?"+strings.Join(parameters, "&"), "?")

	// The request outlives ctx, which can cancel it only until Follow returns.
	alive, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	defer stopWatching()

	response, err := e.send(alive, http.MethodGet, path, nil) //nolint:bodyclose // The goroutine below closes it.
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
		f.endErr = f.read(alive, lines)
	}()
	return f, nil
}

// readStart reads a feed's first line, and writes the world that it holds to start.
func readStart(lines *bufio.Reader, start io.Writer) error {
	line, err := lines.ReadBytes('\n')
	if err != nil {
		return repl.ErrDisconnected
	}
	var marker feedMarker
	if err := json.Unmarshal(line, &marker); err != nil || marker.Start == nil {
		return repl.ErrDisconnected
	}
	_, err = io.WriteString(start, *marker.Start)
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
			return endMarkerError(line)
		}
		select {
		case f.events <- line[:len(line)-1]:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// endMarkerError returns the error that Next gives after a feed's last line.
func endMarkerError(line []byte) error {
	var marker feedMarker
	if err := json.Unmarshal(line, &marker); err == nil && marker.End == endBehind {
		return feed.ErrFellBehind
	}
	return io.EOF
}

// Next waits for the next event and returns it, with no newline. It returns
// io.EOF once the feed or the game's server is closed, or [feed.ErrFellBehind].
func (f *Feed) Next(ctx context.Context) ([]byte, error) {
	select {
	case line, ok := <-f.events:
		if !ok {
			return nil, f.endErr
		}
		return line, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Close ends the feed.
func (f *Feed) Close() error {
	f.cancel(io.EOF)
	for range f.events { //nolint:revive // Draining the channel waits for the reading goroutine to end.
	}
	return nil
}
