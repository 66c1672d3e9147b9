package remote

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/repl"
)

// protocolVersion is the version of ecsctl's protocol. Adding a method, a JSON member or a kind of
// result does not change it.
const protocolVersion = 1

const jsonRPCVersion = "2.0"

// TokenVariable is the environment variable from which [Dial] takes the token for TCP.
const TokenVariable = "ECSCTL_TOKEN"

type rpcRequest struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params,omitzero"`
}

type rpcResponse struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *rpcError      `json:"error,omitzero"`
}

type rpcError struct {
	Code    int          `json:"code"`
	Message string       `json:"message"`
	Data    *execFailure `json:"data,omitzero"`
}

func (e *rpcError) Error() string { return e.Message }

// The error codes that JSON-RPC defines.
const (
	codeParseError     = -32700
	codeInvalidRequest = -32600
	codeUnknownMethod  = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
)

// The error codes of ecsctl's own.
const (
	// codeFailed means that the method ran and failed.
	codeFailed = 1
	// codeNoSession means that the session has ended, or never existed.
	codeNoSession = 2
	// codeRefused means that the request broke an access rule or a limit.
	codeRefused = 3
)

// execFailure is the data of a failed exec: the command's error with its position, and the results
// of the commands before it.
type execFailure struct {
	CommandError *repl.Error   `json:"place,omitzero"`
	Results      []repl.Result `json:"results"`
}

type helloResult struct {
	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	PID      int    `json:"pid"`
	ReadOnly bool   `json:"readOnly"`
	// Summary is nil if the game was too busy to give one.
	Summary *worldSummary `json:"world,omitzero"`
}

type worldSummary struct {
	Tick     int64 `json:"tick"`
	Entities int   `json:"entities"`
	Paused   bool  `json:"paused"`
}

type openParams struct {
	ReadOnly bool `json:"readOnly,omitzero"`
	HandOver bool `json:"handOver,omitzero"`
}

type openResult struct {
	Session string  `json:"session"`
	Lease   float64 `json:"lease"` // The lease is in seconds.
}

// sessionParams names the session that a call belongs to. Some methods work without one.
type sessionParams struct {
	Session string `json:"session,omitzero"`
}

type renewParams struct {
	sessionParams
	// Hold asks the server to delay its answer, and to end the session if the client hangs up.
	Hold bool `json:"hold,omitzero"`
}

type execParams struct {
	sessionParams
	repl.Request
	// Text shadows Request.Text, so that a missing text can be told from an empty one.
	Text *string `json:"text"`
	// HandOver applies only to a call with no session.
	HandOver bool `json:"handOver,omitzero"`
}

type execResult struct {
	Results []repl.Result `json:"results"`
}

type completeParams struct {
	sessionParams
	Text string `json:"text"`
}
