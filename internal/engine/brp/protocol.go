package brp

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// These are the protocol's error codes that get special handling.
const (
	codeNoMethod       = -32601
	codeNoEntity       = -23401
	codeComponentError = -23402
	codeNoResource     = -23502
)

type jsonObject = map[string]any

// request is a JSON-RPC request. Replies are matched by position, so ID is always 0.
type request struct {
	Version string     `json:"jsonrpc"`
	ID      int        `json:"id"`
	Method  string     `json:"method"`
	Params  jsonObject `json:"params,omitempty"`
}

func newRequest(method string, params jsonObject) request {
	return request{Version: "2.0", Method: method, Params: params}
}

// key identifies a request in a cache.
func (r request) key() string {
	text, _ := json.Marshal(r) // Sending the request reports the error.
	return string(text)
}

func (r request) isQuery() bool { return r.Method == "world.query" }

// mayEdit reports whether the request may change the game.
func (r request) mayEdit() bool {
	switch r.Method {
	case "world.query", "world.list_components", "world.get_components", "world.get_resources", "registry.schema", "rpc.discover",
		graphMethod:
		return false
	}
	return true
}

// reply is a JSON-RPC response, or the reason that there was none.
type reply struct {
	Result json.RawMessage `json:"result"`
	Error  *rpcError       `json:"error"`
	// transportErr is set if no response arrived. The game may still have served the request.
	transportErr error
	// rows is the decoded result of a cached query, or nil. It must not be modified.
	rows []queryRow
}

// rpcError is an error that the game sent.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

// hasCode reports whether the game answered with the given error code.
func (r reply) hasCode(code int) bool { return r.Error != nil && r.Error.Code == code }

// err returns the game's error or the transport's, or nil if the request succeeded.
func (r reply) err() error {
	if r.Error != nil {
		return r.Error
	}
	return r.transportErr
}

// decode unmarshals the result, or returns the reply's error. Untyped numbers become
// [json.Number], so that they stay exact.
func (r reply) decode(result any) error {
	if err := r.err(); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(r.Result))
	decoder.UseNumber()
	if err := decoder.Decode(result); err != nil {
		return fmt.Errorf("the game's answer is not what Bevy's protocol says: %w", err)
	}
	return nil
}
