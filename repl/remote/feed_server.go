package remote

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/world/feed"
)

// A feedMarker is a line of a feed that is not an event. It is the first line or the last.
type feedMarker struct {
	// Start is the world that the feed begins from, as a world file.
	Start *string `json:"start,omitzero"`
	// End says why the feed ended.
	End string `json:"end,omitzero"`
}

// The values of feedMarker.End.
const (
	endClosed = "closed"
	endBehind = "behind"
)

// serveFeed streams the world's changes, one JSON object a line. A slow reader is told that it fell
// behind, and a reader that has stopped is disconnected when a write times out.
func (s *Server) serveFeed(w http.ResponseWriter, r *http.Request) {
	releaseSlot, err := s.sessions.reserveSlot()
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer releaseSlot()

	w.Header().Set("Content-Type", "application/jsonl")
	out := timeoutWriter{w}
	start := &startLine{out: out}
	var startWriter io.Writer // It stays nil unless the client asks for the starting world.
	if r.URL.Query().Has("start") {
		startWriter = start
	}
	ctx := r.Context()
	if r.URL.Query().Has("detailed") {
		ctx = event.WithDetail(ctx)
	}
	changes, err := feed.Follow(ctx, s.world, startWriter)
	if err != nil {
		if start.text == nil {
			refuse(w, http.StatusServiceUnavailable, err.Error())
		}
		return
	}
	defer changes.Close()
	stopWatching := context.AfterFunc(r.Context(), func() { _ = changes.Close() })
	defer stopWatching()

	if start.text != nil {
		_, _ = io.WriteString(out, "\"}\n") // If this fails, so does the next write.
	}
	writeEvents(w, changes)
}

// startLine streams the starting world into a feed's first line, and leaves that line open.
type startLine struct {
	out io.Writer
	// text is nil until the line has begun.
	text *stringWriter
}

func (line *startLine) Write(p []byte) (int, error) {
	if line.text == nil {
		line.text = &stringWriter{out: line.out}
		if _, err := io.WriteString(line.out, `{"start":"`); err != nil {
			return 0, err
		}
	}
	return line.text.Write(p)
}

// writeEvents sends each event as it comes, until the feed ends or the connection fails.
func writeEvents(w http.ResponseWriter, changes *feed.Feed) {
	for {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
		err := changes.WriteNext(context.Background(), timeoutWriter{w})
		if errors.Is(err, feed.ErrFellBehind) {
			writeMarker(w, feedMarker{End: endBehind})
			return
		}
		if err != nil {
			writeMarker(w, feedMarker{End: endClosed})
			return
		}
	}
}

func writeMarker(w http.ResponseWriter, marker feedMarker) {
	line, _ := json.Marshal(marker, wireOptions) // A marker holds only strings, so this cannot fail.
	_, _ = timeoutWriter{w}.Write(append(line, '\n'))
}
