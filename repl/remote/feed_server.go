package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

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

	var start strings.Builder
	var startWriter io.Writer // It stays nil unless the client asks for the starting world.
	if r.URL.Query().Has("start") {
		startWriter = &start
	}
	changes, err := feed.Follow(r.Context(), s.world, startWriter)
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	defer changes.Close()
	stopWatching := context.AfterFunc(r.Context(), func() { _ = changes.Close() })
	defer stopWatching()

	w.Header().Set("Content-Type", "application/jsonl")
	if startWriter != nil {
		writeMarker(w, feedMarker{Start: new(start.String())})
	}
	writeEvents(w, changes)
}

// writeEvents sends each event as it comes, until the feed ends or the connection fails.
func writeEvents(w http.ResponseWriter, changes *feed.Feed) {
	for {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
		event, err := changes.Next(context.Background())
		if errors.Is(err, feed.ErrFellBehind) {
			writeMarker(w, feedMarker{End: endBehind})
			return
		}
		if err != nil {
			writeMarker(w, feedMarker{End: endClosed})
			return
		}
		writeWithTimeout(w, append(event, '\n'))
	}
}

func writeMarker(w http.ResponseWriter, marker feedMarker) {
	line, _ := json.Marshal(marker, wireOptions) // A marker holds only strings, so this cannot fail.
	writeWithTimeout(w, append(line, '\n'))
}
