package remote

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/testutil/fuzztest"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

const testToken = "0123456789abcdef"

// post sends a body with the given header names and values, and returns the status and the reply.
func post(t *testing.T, e *endpoint, body string, header ...string) (int, string) {
	t.Helper()
	defer e.httpClient.CloseIdleConnections()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, e.baseURL+"/", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	response, err := e.httpClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(reply)
}

func execBody(params string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"exec","params":` + params + `}`
}

// exchanges pairs each request with a part of the reply that it must get.
var exchanges = []struct{ request, reply string }{
	{execBody(`{"text":"print n + 1","args":{"n":2}}`), `{"jsonrpc":"2.0","id":1,"result":{"results":[{"kind":"value","value":3}]}}`},
	{execBody(`{"text":"spawn @a; select self"}`), `"kind":"rows","columns":["self"],"rows":[[{"$entity":"@1","name":"a"}]],"total":1`},
	{execBody(`{"text":"count\nprint x"}`), `"code":1,"message":"2:7: unknown name x`},
	{execBody(`{"text":"source /etc/hostname"}`), `{"kind":"include","path":"/etc/hostname"}`},
	{execBody(`{"text":"atomic { source a.ecs }"}`), `a world opens no file for a client`},
	{`{"jsonrpc":"2.0"}`, `"id":null,"error":{"code":-32600`},
	{`{"jsonrpc":"2.0","id":7}`, `"id":7,"error":{"code":-32600`},
	{`{"jsonrpc":"2.0","id":{},"method":"hello"}`, `"id":null,"error":{"code":-32600`},
	{`{"jsonrpc":"2.0","id":true,"method":"hello"}`, `"id":null,"error":{"code":-32600`},
	{`{"jsonrpc":"2.0","method":"hello","params":"bar"}`, `"id":null,"error":{"code":-32600`},
	{execBody(`{"text":"let gone = 1"}`), `"results":[]`},
	{execBody(`{"text":"print gone"}`), `unknown name gone`},
	{execBody(`{"txt":"count"}`), `"code":-32602,"message":"bad params: text is missing"`},
	{execBody(`{"text":7}`), `"code":-32602,"message":"bad params: /text has the wrong kind of value"`},
	{execBody(`{"text":"count","session":"nope"}`), `"code":2`},
	{execBody(`{"text":"print v","args":{"v":` + strings.Repeat("[", 500) + strings.Repeat("]", 500) + `}}`), `too large`},
	{`{"jsonrpc":"2.0","id":"x","method":"hello"}`, `"id":"x","result":{"protocol":1,"name":"game"`},
	{`{"jsonrpc":"2.0","id":1,"method":"launch"}`, `"code":-32601,"message":"there is no method \"launch\""`},
	{`{"id":1,"method":"hello"}`, `"code":-32600`},
	{`[1]`, `"id":null,"error":{"code":-32600,"message":"bad request: want one JSON object"`},
	{"\x00garbage", `"code":-32700`},
	{``, `"code":-32700`},
	{`{"params":` + strings.Repeat("[", 100_000), `"code":-32700`},
}

func TestPlainHTTP(t *testing.T) {
	e := newEndpoint("unix", serve(t, world.New()).socketPath, "")
	for _, exchange := range exchanges {
		if _, reply := post(t, e, exchange.request); !strings.Contains(reply, exchange.reply) {
			t.Errorf("%.80s\n got %.300s\nwant %s", exchange.request, reply, exchange.reply)
		}
	}
	const notification = `{"jsonrpc":"2.0","method":"exec","params":{"text":"let kept = 7","handOver":true}}`
	if status, reply := post(t, e, notification); status != http.StatusNoContent {
		t.Errorf("a notification got %d %s", status, reply)
	}
	if _, reply := post(t, e, execBody(`{"text":"print kept"}`)); !strings.Contains(reply, `"value":7`) {
		t.Errorf("a call with no session did not hand its variable over: %s", reply)
	}
}

func FuzzRequest(f *testing.F) {
	fuzztest.LimitMinimization(f)
	for _, exchange := range exchanges {
		f.Add(exchange.request)
	}
	f.Fuzz(func(t *testing.T, body string) {
		s := &Server{world: world.New(), config: config{budget: 50 * time.Millisecond, lease: time.Minute}}
		defer s.sessions.close(time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		w := httptest.NewRecorder()
		s.serveRPC(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(body)))
		var reply rpcResponse
		if w.Code == http.StatusNoContent {
			return
		}
		err := json.Unmarshal(w.Body.Bytes(), &reply, wireOptions)
		panicked := reply.Error != nil && reply.Error.Code == codeInternal
		if err != nil || panicked {
			t.Errorf("%v: %s", err, w.Body)
		}
	})
}

func TestOversizedRequestIsRefusedUnread(t *testing.T) {
	srv := serve(t, world.New())
	c, err := net.Dial("unix", srv.socketPath)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	_, _ = io.WriteString(c, "POST / HTTP/1.1\r\nHost: game\r\nContent-Length: 16777217\r\n\r\n")
	if reply, _ := io.ReadAll(c); !bytes.Contains(reply, []byte("at most 16 MiB")) {
		t.Errorf("got %s", reply)
	}
	_, err = dial(t, repl.Options{}).Exec(t.Context(), repl.Request{Text: strings.Repeat(" ", maxRequestBytes)})
	wantError(t, err, "at most 16 MiB")
}

func TestTCPNeedsTheTokenAndNoBrowser(t *testing.T) {
	srv := serve(t, world.New(), Listen("127.0.0.1:0", testToken))
	tcp := newEndpoint("tcp", strings.TrimPrefix(srv.URL(), "http://"), "")
	socket := newEndpoint("unix", srv.socketPath, "")
	for _, c := range []struct {
		e      *endpoint
		header []string
		status int
	}{
		{tcp, nil, 401},
		{tcp, []string{"Authorization", testToken}, 401},
		{tcp, []string{"Authorization", "Bearer " + testToken + "0"}, 401},
		{tcp, []string{"Authorization", "Bearer " + testToken, "Origin", "null"}, 403},
		{tcp, []string{"Authorization", "Bearer " + testToken, "Sec-Fetch-Site", "none"}, 403},
		{socket, []string{"Origin", "null"}, 403},
		{tcp, []string{"Authorization", "Bearer " + testToken}, 200},
	} {
		if status, reply := post(t, c.e, execBody(`{"text":"spawn"}`), c.header...); status != c.status {
			t.Errorf("with %q: got %d %s, want %d", c.header, status, reply, c.status)
		}
	}

	t.Setenv(TokenVariable, "")
	_, err := Dial(t.Context(), srv.URL(), repl.Options{})
	wantError(t, err, "the token is missing or wrong")
	_, err = Follow(t.Context(), srv.URL(), nil)
	wantError(t, err, "the token is missing or wrong")
	t.Setenv(TokenVariable, testToken)
	conn, err := Dial(t.Context(), srv.URL(), repl.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if n := exec(t, conn, "count")[0]; n != (repl.Value{Value: int64(1)}) {
		t.Errorf("refused requests ran: count is %v", n)
	}

	_, err = Serve(world.New(), "other", Listen("127.0.0.1:0", "short"))
	wantError(t, err, "at least 16 characters")
}

func TestListeningBeyondLoopbackWarns(t *testing.T) {
	for ip, warned := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		var log bytes.Buffer
		warnIfExposed(slog.New(slog.NewTextHandler(&log, nil)), &net.TCPAddr{IP: net.ParseIP(ip)})
		if (log.Len() > 0) != warned {
			t.Errorf("for %s the log is %q", ip, &log)
		}
	}
}

func TestDialExplainsAnIncompatibleServer(t *testing.T) {
	for reply, message := range map[string]string{
		`<html>`: "not that of a game",
		`{"jsonrpc":"2.0","id":1,"result":{"protocol":2}}`: "version 2 of the protocol",
	} {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, reply)
		}))
		_, err := Dial(t.Context(), other.URL, repl.Options{})
		wantError(t, err, message)
		other.Close()
	}
}

func TestUnknownResultBecomesAWarning(t *testing.T) {
	var done execResult
	const reply = `{"results":[{"kind":"hologram"},{"kind":"value","value":1,"extra":2}]}`
	if err := json.Unmarshal([]byte(reply), &done, wireOptions); err != nil {
		t.Fatal(err)
	}
	if note, _ := done.Results[0].(repl.Note); !note.Warning || done.Results[1] != (repl.Value{Value: int64(1)}) {
		t.Errorf("got %#v", done.Results)
	}
}
