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

// helloTimeout is how long a client waits for a game to answer a hello or a close.
const helloTimeout = 5 * time.Second

// An endpoint is the client's HTTP route to one game.
type endpoint struct {
	httpClient *http.Client
	baseURL    string
	// token is sent with each request, unless it is "".
	token string
}

// newEndpoint returns an endpoint for a "unix" or "tcp" address. It follows no redirect and uses
// no proxy, so that the token goes nowhere else.
func newEndpoint(network, address, token string) *endpoint {
	httpClient := &http.Client{
		Transport: &http.Transport{
			MaxIdleConnsPerHost: 4,
			IdleConnTimeout:     ioTimeout,
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, address)
			},
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	baseURL := "http://game" // A Unix socket has no host, but a URL needs one.
	if network == "tcp" {
		baseURL = "http://" + address
	}
	return &endpoint{httpClient: httpClient, baseURL: baseURL, token: token}
}

// resolveEndpoint returns the endpoint for a target, which is as for [Dial].
func resolveEndpoint(target string) (*endpoint, error) {
	if path, ok := strings.CutPrefix(target, "unix:"); ok {
		return newEndpoint("unix", path, ""), nil
	}
	if !strings.HasPrefix(target, "http://") {
		found, err := findSocket(target)
		return newEndpoint("unix", found.Path, ""), err
	}
	u, err := url.Parse(target)
	if err != nil || u.Port() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("want an address like http://HOST:PORT, with the token in " + TokenVariable)
	}
	return newEndpoint("tcp", u.Host, os.Getenv(TokenVariable)), nil
}

// connectEndpoint resolves a target, and checks that a compatible game answers there.
func connectEndpoint(ctx context.Context, target string) (*endpoint, error) {
	e, err := resolveEndpoint(target)
	if err != nil {
		return nil, err
	}
	if _, err := e.hello(ctx, helloTimeout); err != nil {
		e.httpClient.CloseIdleConnections()
		return nil, fmt.Errorf("cannot reach %s: %w", target, err)
	}
	return e, nil
}

// hello asks the game to describe itself, and checks the version of its protocol.
func (e *endpoint) hello(ctx context.Context, timeout time.Duration) (helloResult, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not answer within %s", timeout))
	defer cancel()

	var result helloResult
	err := call(ctx, e, "hello", struct{}{}, &result)
	if disconnected, ok := errors.AsType[*disconnectedError](err); ok {
		// There was no connection yet to lose, so the cause alone is the better message.
		return result, disconnected.cause
	}
	if err == nil && result.Protocol != protocolVersion {
		err = fmt.Errorf("it speaks version %d of the protocol, and this ecsctl version %d", result.Protocol, protocolVersion)
	}
	return result, err
}

// A disconnectedError is [repl.ErrDisconnected] with the reason why the connection was lost.
type disconnectedError struct{ cause error }

func (e *disconnectedError) Error() string {
	return repl.ErrDisconnected.Error() + ": " + e.cause.Error()
}
func (e *disconnectedError) Unwrap() error { return repl.ErrDisconnected }

// transportError converts a failure to send or receive into the cause of the cancellation of ctx,
// or else into a disconnectedError without the layers that package net/http adds.
func transportError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if inner, ok := errors.AsType[*os.SyscallError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	return &disconnectedError{err}
}

// send makes one HTTP request. The caller must close the response's body.
func (e *endpoint) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, e.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.token != "" {
		req.Header.Set("Authorization", "Bearer "+e.token)
	}
	response, err := e.httpClient.Do(req)
	if err != nil {
		return nil, transportError(ctx, err)
	}
	return response, nil
}

// call makes one JSON-RPC call, and decodes its result into result.
func call[P, R any](ctx context.Context, e *endpoint, method string, params P, result *R) error {
	raw, err := json.Marshal(params, wireOptions)
	if err != nil {
		return err
	}
	body, err := json.Marshal(rpcRequest{Version: jsonRPCVersion, ID: jsontext.Value("1"), Method: method, Params: raw})
	if err != nil {
		return err
	}
	if len(body) > maxRequestBytes {
		return errTooLarge
	}

	response, err := e.send(ctx, http.MethodPost, "/", body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return decodeResponse(response, result)
}

// decodeResponse reads a JSON-RPC response into result, or returns the error that it carries.
func decodeResponse[R any](response *http.Response, result *R) error {
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return transportError(response.Request.Context(), err)
	}
	var reply rpcResponse
	err = json.Unmarshal(body, &reply, wireOptions)
	switch {
	case err != nil || reply.Version != jsonRPCVersion:
		return fmt.Errorf("the answer (%s) is not that of a game served for ecsctl", response.Status)
	case reply.Error != nil && reply.Error.Code == codeNoSession:
		return &disconnectedError{reply.Error}
	case reply.Error != nil:
		return reply.Error
	}
	return json.Unmarshal(reply.Result, result, wireOptions)
}
