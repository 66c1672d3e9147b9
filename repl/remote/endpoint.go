package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/repl"
)

// greetingPatience is how long a game has to answer at all.
const greetingPatience = 5 * time.Second

// endpoint is where a game listens.
type endpoint struct {
	client      *http.Client
	base, token string
}

// newEndpoint follows no redirect and uses no proxy, so the token goes nowhere else.
func newEndpoint(network, address, token string) *endpoint {
	transport := &http.Transport{
		MaxIdleConnsPerHost: 4,
		IdleConnTimeout:     ioTimeout,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	e := &endpoint{client: &http.Client{Transport: transport, CheckRedirect: stay}, base: "http://game", token: token}
	if network == "tcp" {
		e.base = "http://" + address
	}
	return e
}

func locate(target string) (*endpoint, error) {
	if path, ok := strings.CutPrefix(target, "unix:"); ok {
		return newEndpoint("unix", path, ""), nil
	}
	if !strings.HasPrefix(target, "http://") {
		found, err := find(target)
		return newEndpoint("unix", found.path, ""), err
	}
	u, err := url.Parse(target)
	if err != nil || u.Port() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("want an address like http://HOST:PORT, with the token in " + TokenVariable)
	}
	return newEndpoint("tcp", u.Host, os.Getenv(TokenVariable)), nil
}

// reach finds a game and greets it.
func reach(ctx context.Context, target string) (*endpoint, error) {
	e, err := locate(target)
	if err != nil {
		return nil, err
	}
	if _, err := e.greet(ctx, greetingPatience); err != nil {
		e.client.CloseIdleConnections()
		return nil, fmt.Errorf("cannot reach %s: %w", target, err)
	}
	return e, nil
}

func (e *endpoint) greet(ctx context.Context, patience time.Duration) (g greeting, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it did not answer within %s", patience))
	defer cancel()
	switch err := call(ctx, e, "hello", struct{}{}, &g); {
	case errors.Is(err, repl.ErrDisconnected):
		return g, err.(*lost).cause //nolint:errorlint // there was no connection yet to lose
	case err == nil && g.Protocol != protocol:
		return g, fmt.Errorf("it speaks version %d of the protocol, and this ecsctl version %d", g.Protocol, protocol)
	default:
		return g, err
	}
}

// lost is a failure of the transport.
type lost struct{ cause error }

func (l *lost) Error() string { return repl.ErrDisconnected.Error() + ": " + l.cause.Error() }
func (l *lost) Unwrap() error { return repl.ErrDisconnected }

// broken explains an error in sending or receiving.
func broken(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if inner, ok := errors.AsType[*os.SyscallError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	return &lost{err}
}

func (e *endpoint) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, e.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.token != "" {
		req.Header.Set("Authorization", "Bearer "+e.token)
	}
	response, err := e.client.Do(req)
	if err != nil {
		return nil, broken(ctx, err)
	}
	return response, nil
}

func call[P, R any](ctx context.Context, e *endpoint, method string, params P, result *R) error {
	raw, err := json.Marshal(params, wire)
	if err != nil {
		return err
	}
	body, err := json.Marshal(rpcRequest{Version: "2.0", ID: jsontext.Value("1"), Method: method, Params: raw})
	if err != nil {
		return err
	}
	if len(body) > maxRequest {
		return errTooLarge
	}
	response, err := e.send(ctx, http.MethodPost, "/", body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return decodeResponse(response, result)
}

func decodeResponse[R any](response *http.Response, result *R) error {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return broken(response.Request.Context(), err)
	}
	var reply rpcResponse
	switch {
	case json.Unmarshal(body, &reply, wire) != nil || reply.Version != "2.0":
		return fmt.Errorf("the answer (%s) is not that of a game served for ecsctl", response.Status)
	case reply.Error != nil && reply.Error.Code == codeNoSession:
		return &lost{reply.Error}
	case reply.Error != nil:
		return reply.Error
	}
	return json.Unmarshal(reply.Result, result, wire)
}
