package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// An rpcHandler handles one JSON-RPC call. Its params and its result are raw JSON.
type rpcHandler func(s *Server, ctx context.Context, params jsontext.Value) (jsontext.Value, error)

// typedHandler returns a handler that decodes the params for fn, and encodes its result.
func typedHandler[P, R any](fn func(*Server, context.Context, P) (R, error)) rpcHandler {
	return func(s *Server, ctx context.Context, raw jsontext.Value) (jsontext.Value, error) {
		var params P
		if raw != nil {
			if err := json.Unmarshal(raw, &params, wireOptions); err != nil {
				return nil, &rpcError{Code: codeInvalidParams, Message: "bad params: " + describeDecodeError(err)}
			}
		}
		result, err := fn(s, ctx, params)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result, wireOptions)
	}
}

// describeDecodeError returns a message for the client that does not mention Go types.
func describeDecodeError(err error) string {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err.Error()
	case semantic.Err != nil:
		return semantic.Err.Error()
	case semantic.JSONPointer == "":
		return "want one JSON object"
	}
	return fmt.Sprintf("%s has the wrong kind of value", semantic.JSONPointer)
}

// serveRPC answers an HTTP request whose body is one JSON-RPC call.
func (s *Server) serveRPC(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, errTooLarge.Error())
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "the request did not arrive whole")
		return
	}

	var req rpcRequest
	if err := json.Unmarshal(body, &req, jsontext.AllowInvalidUTF8(true)); err != nil {
		respond(w, http.StatusBadRequest, rpcResponse{Error: badRequestError(err)})
		return
	}

	if problem := req.problem(); problem != "" {
		failure := &rpcError{Code: codeInvalidRequest, Message: "bad request: " + problem}
		response := rpcResponse{Error: failure}
		if req.hasValidID() {
			response.ID = req.ID
		}
		respond(w, http.StatusOK, response)
		return
	}

	copies := &message.Copies{}
	defer copies.Close()
	result, err := s.dispatch(message.WithCopies(r.Context(), copies), req)
	if isNotification := req.ID == nil; isNotification {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	respond(w, http.StatusOK, rpcResponse{ID: req.ID, Result: result, Error: toRPCError(err)}, copies.Encoders...)
}

// problem says why req is not a valid JSON-RPC request, or returns "".
func (req rpcRequest) problem() string {
	switch {
	case req.Version != jsonRPCVersion:
		return `want "jsonrpc":"2.0"`
	case req.Method == "":
		return "the method is missing"
	case !req.hasValidID():
		return "the id must be a string, a number or null"
	case !isAbsentOr(req.Params, '{', '[', 'n'):
		return "the params must be an object"
	}
	return ""
}

func (req rpcRequest) hasValidID() bool { return isAbsentOr(req.ID, '"', '0', 'n') }

// isAbsentOr reports whether a JSON member is missing, or has one of the given kinds.
func isAbsentOr(member jsontext.Value, kinds ...jsontext.Kind) bool {
	return member == nil || slices.Contains(kinds, member.Kind())
}

// readBody reads a request's body, within the limits on its size and on the time that it may take.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	// Every kind of connection that the server accepts supports deadlines.
	controller := http.NewResponseController(w)
	_ = controller.SetReadDeadline(time.Now().Add(ioTimeout))

	if r.ContentLength > maxRequestBytes {
		return nil, &http.MaxBytesError{Limit: maxRequestBytes}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		return nil, err
	}

	// If the deadline stayed, it would cancel the request's context during a long command.
	_ = controller.SetReadDeadline(time.Time{})
	return body, nil
}

// badRequestError returns the JSON-RPC error for a body that could not be decoded.
func badRequestError(err error) *rpcError {
	code := codeInvalidRequest
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); isSyntax {
		code = codeParseError
	}
	return &rpcError{Code: code, Message: "bad request: " + describeDecodeError(err)}
}

// toRPCError returns the JSON-RPC form of a handler's error, or nil if err is nil.
func toRPCError(err error) *rpcError {
	if err == nil {
		return nil
	}
	if rpcErr, ok := errors.AsType[*rpcError](err); ok {
		return rpcErr
	}
	return &rpcError{Code: codeFailed, Message: err.Error()}
}

var errTooLarge = fmt.Errorf("a request may be at most %d MiB", maxRequestBytes>>20)

// dispatch calls the handler of the request's method. It turns a panic into an error, so that no
// request can crash the game.
func (s *Server) dispatch(ctx context.Context, req rpcRequest) (result jsontext.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &rpcError{Code: codeInternal, Message: fmt.Sprintf("internal error: %v", cause)}
		}
	}()

	handler := rpcHandlers[req.Method]
	if handler == nil {
		return nil, &rpcError{Code: codeUnknownMethod, Message: fmt.Sprintf("there is no method %.40q", req.Method)}
	}
	return handler(s, ctx, req.Params)
}

// refuse answers with an error that is not about any one call, and closes the connection.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Connection", "close")
	respond(w, status, rpcResponse{Error: &rpcError{Code: codeRefused, Message: message}})
}

// respond writes a response. If that has snapshots, worlds has an encoder for each.
func respond(w http.ResponseWriter, status int, response rpcResponse, worlds ...message.Encoder) {
	response.Version = jsonRPCVersion
	var body bytes.Buffer
	if err := json.MarshalWrite(&body, response, wireOptions); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	body.WriteByte('\n')
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// An error means that the client has gone, and there is no one left to tell.
	_ = writeWithWorlds(context.Background(), timeoutWriter{w}, body.Bytes(), worlds)
}
