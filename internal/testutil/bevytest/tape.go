package bevytest

import (
	"bytes"
	"compress/gzip"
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

// exchange is a request and the game's answer.
type exchange struct {
	// Writes counts the requests before it that may have changed the game.
	Writes   int             `json:"writes"`
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response"`
}

var (
	reading = regexp.MustCompile(`"method":"(rpc\.discover|registry\.schema|world\.(query|list_components|get_components|get_resources))"`)
	// fatal matches the methods that can panic a game whatever is checked first.
	fatal = regexp.MustCompile(`"method":"world\.(mutate_components|reparent_entities)"`)
)

// Tape stands in front of a game that changes only when it is told to.
type Tape struct {
	Address string

	t    testing.TB
	game *Game // nil in a replay

	mu        sync.Mutex
	exchanges []exchange
	writes    int
	requests  []string
	rewrite   func(request, response []byte) []byte
}

// Play replays the recording at path. If [Variable] is set it passes requests to
// the real game instead, and with -update it records them.
func Play(t testing.TB, path, mode string) *Tape {
	t.Helper()
	tape := &Tape{t: t}
	if os.Getenv(Variable) != "" {
		tape.game = Start(t, mode, 500)
		if update := flag.Lookup("update"); update != nil && update.Value.String() == "true" {
			t.Cleanup(func() { tape.save(path) })
		}
	} else if err := tape.load(path); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(tape)
	t.Cleanup(server.Close)
	tape.Address = server.Listener.Addr().String()
	return tape
}

// Requests returns those made since it was last called.
func (p *Tape) Requests() (made []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	made, p.requests = p.requests, nil
	return made
}

// Rewrite has fn change each response from now on. It is not recorded.
func (p *Tape) Rewrite(fn func(request, response []byte) []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rewrite = fn
}

func (p *Tape) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch []json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
		p.t.Error(err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, request := range batch {
		p.requests = append(p.requests, string(request))
		if fatal.Match(request) {
			p.t.Errorf("this request can panic the game: %s", request)
		}
		if p.game != nil {
			batch[i] = p.record(request)
		} else {
			batch[i] = p.replay(request)
		}
		if !reading.Match(request) {
			p.writes++
		}
		if p.rewrite != nil {
			batch[i] = p.rewrite(request, batch[i])
		}
	}
	_ = json.NewEncoder(w).Encode(batch) // the client reports it
}

// latest returns the game's last answer to a request, as of the writes so far.
func (p *Tape) latest(request []byte) *exchange {
	for i, e := range slices.Backward(p.exchanges) {
		if e.Writes <= p.writes && bytes.Equal(e.Request, request) {
			return &p.exchanges[i]
		}
	}
	return nil
}

func (p *Tape) record(request []byte) []byte {
	resp, err := http.Post("http://"+p.game.Address, "application/json", bytes.NewReader(request))
	if err != nil {
		p.t.Error(err)
		return nil
	}
	defer resp.Body.Close()
	response, _ := io.ReadAll(resp.Body) // the client reports a cut one
	if known := p.latest(request); known == nil || known.Writes < p.writes {
		p.exchanges = append(p.exchanges, exchange{p.writes, request, response})
	}
	return response
}

// replay answers a read as the game did after as many writes. Writes may come in another order, but each only once.
func (p *Tape) replay(request []byte) []byte {
	read := reading.Match(request)
	for i, e := range p.exchanges {
		if bytes.Equal(e.Request, request) && (!read || e.Writes == p.writes) {
			if !read {
				p.exchanges = slices.Delete(p.exchanges, i, i+1)
			}
			return e.Response
		}
	}
	p.t.Errorf("the recording lacks %.300s\nIf the request is right, record again: set %s, and run this test with -update.", request, Variable)
	return []byte(`{"error":{"code":0,"message":"not recorded"}}`)
}

func (p *Tape) load(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return json.NewDecoder(text).Decode(&p.exchanges)
}

func (p *Tape) save(path string) {
	var file bytes.Buffer
	text, _ := gzip.NewWriterLevel(&file, gzip.BestCompression) // the level is valid
	err := json.NewEncoder(text).Encode(p.exchanges)
	text.Close()
	if err == nil {
		err = os.WriteFile(path, file.Bytes(), 0o644)
	}
	if err != nil {
		p.t.Error(err)
	}
}
