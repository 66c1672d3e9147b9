package bevytest

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// recordingFrameRate is high because each request waits for the end of a frame.
const recordingFrameRate = 500

var (
	// readRequest matches the requests that do not change the game.
	readRequest = regexp.MustCompile(`"method":"(rpc\.discover|registry\.schema|schedule\.graph|world\.(query|list_components|get_components|get_resources))"`)
	// unsafeRequest matches the requests that can panic a game however well they are validated.
	unsafeRequest = regexp.MustCompile(`"method":"world\.(mutate_components|reparent_entities)"`)
)

// Tape is an HTTP server that records or replays a game's responses. The game must change only
// in response to requests.
type Tape struct {
	Address string

	t    testing.TB
	game *Game // nil during a replay

	mu        sync.Mutex
	exchanges []exchange
	writes    int      // the number of requests so far that may have changed the game
	requests  []string // the requests since the last call of Requests
	rewrite   func(request, response []byte) []byte
}

// Play replays the recording at path. If [Variable] is set, it forwards requests to the real game
// in the given mode instead, and with -update it saves a new recording.
func Play(t testing.TB, path, mode string) *Tape {
	t.Helper()
	if os.Getenv(Variable) == "" {
		return Replay(t, path)
	}
	tape := &Tape{t: t, game: Start(t, mode, recordingFrameRate)}
	if isUpdating() {
		t.Cleanup(func() {
			if err := saveRecording(path, tape.exchanges); err != nil {
				t.Error(err)
			}
		})
	}
	return tape.serve()
}

// Replay replays the recording at path, even if the real game is available.
func Replay(t testing.TB, path string) *Tape {
	t.Helper()
	exchanges, err := loadRecording(path)
	if err != nil {
		t.Fatal(err)
	}
	tape := &Tape{t: t, exchanges: exchanges}
	return tape.serve()
}

// serve starts the tape's server, and returns the tape.
func (tape *Tape) serve() *Tape {
	server := httptest.NewServer(tape)
	tape.t.Cleanup(server.Close)
	tape.Address = server.Listener.Addr().String()
	return tape
}

// isUpdating reports whether the -update flag, which package transcript defines, is set.
func isUpdating() bool {
	update := flag.Lookup("update")
	return update != nil && update.Value.String() == "true"
}

// Requests returns the requests that were made since its last call.
func (tape *Tape) Requests() []string {
	tape.mu.Lock()
	defer tape.mu.Unlock()
	requests := tape.requests
	tape.requests = nil
	return requests
}

// Rewrite passes every later response through fn. The recording keeps the original responses.
func (tape *Tape) Rewrite(fn func(request, response []byte) []byte) {
	tape.mu.Lock()
	defer tape.mu.Unlock()
	tape.rewrite = fn
}

// ServeHTTP answers a JSON-RPC batch.
func (tape *Tape) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var requests []json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&requests); err != nil {
		tape.t.Error(err)
	}
	tape.mu.Lock()
	defer tape.mu.Unlock()
	var responses []json.RawMessage
	for _, request := range requests {
		responses = append(responses, tape.respond(request))
	}
	_ = json.NewEncoder(w).Encode(responses) // The client reports a failed write.
}

func (tape *Tape) respond(request []byte) []byte {
	tape.requests = append(tape.requests, string(request))
	if unsafeRequest.Match(request) {
		tape.t.Errorf("this request can panic the game: %s", request)
	}
	var response []byte
	if tape.game != nil {
		response = tape.record(request)
	} else {
		response = tape.replay(request)
	}
	if !readRequest.Match(request) {
		tape.writes++
	}
	if tape.rewrite != nil {
		response = tape.rewrite(request, response)
	}
	return response
}

// record forwards a request to the game. It records the exchange, unless the same request has
// already been recorded since the last write.
func (tape *Tape) record(request []byte) []byte {
	resp, err := http.Post("http://"+tape.game.Address, "application/json", bytes.NewReader(request))
	if err != nil {
		tape.t.Error(err)
		return nil
	}
	defer resp.Body.Close()
	response, _ := io.ReadAll(resp.Body) // The client reports a truncated response.
	if tape.findSinceLastWrite(request) < 0 {
		tape.exchanges = append(tape.exchanges, exchange{Writes: tape.writes, Request: request, Response: response})
	}
	return response
}

// replay returns the recorded response. A read gets the response that the game gave after the
// same number of writes. Writes may arrive in any order, but each is replayed only once.
func (tape *Tape) replay(request []byte) []byte {
	if readRequest.Match(request) {
		if i := tape.findSinceLastWrite(request); i >= 0 {
			return tape.exchanges[i].Response
		}
	} else if i := slices.IndexFunc(tape.exchanges, func(e exchange) bool { return bytes.Equal(e.Request, request) }); i >= 0 {
		response := tape.exchanges[i].Response
		tape.exchanges = slices.Delete(tape.exchanges, i, i+1)
		return response
	}
	tape.t.Errorf("the recording lacks %.300s\nIf the request is right, record again: set %s, and run this test with -update.", request, Variable)
	return []byte(`{"error":{"code":0,"message":"not recorded"}}`)
}

// findSinceLastWrite returns the index of the exchange for request at the current write count, or -1.
func (tape *Tape) findSinceLastWrite(request []byte) int {
	return slices.IndexFunc(tape.exchanges, func(e exchange) bool {
		return e.Writes == tape.writes && bytes.Equal(e.Request, request)
	})
}
