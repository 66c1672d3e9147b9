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
)

// method answers one call, given its params.
type method func(s *Server, ctx context.Context, params jsontext.Value) (jsontext.Value, error)

// typed makes a method of a function with Go types on both sides.
func typed[P, R any](fn func(*Server, context.Context, P) (R, error)) method {
	return func(s *Server, ctx context.Context, raw jsontext.Value) (jsontext.Value, error) {
		var params P
		if raw != nil {
			if err := json.Unmarshal(raw, &params, wire); err != nil {
				return nil, &rpcError{Code: codeParams, Message: "bad params: " + explain(err)}
			}
		}
		result, err := fn(s, ctx, params)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result, wire)
	}
}

// explain words a decoding error without our Go types.
func explain(err error) string {
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err.Error()
	case wrong.Err != nil:
		return wrong.Err.Error()
	case wrong.JSONPointer == "":
		return "want one JSON object"
	}
	return fmt.Sprintf("%s has the wrong kind of value", wrong.JSONPointer)
}

func (s *Server) serveRPC(w http.ResponseWriter, r *http.Request) {
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Now().Add(ioTimeout)) // supported on every connection that we accept
	var body []byte
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= maxRequest {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		refuse(w, http.StatusRequestEntityTooLarge, errTooLarge.Error())
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "the request did not arrive whole")
		return
	}
	_ = deadlines.SetReadDeadline(time.Time{}) // or it would cancel a long wait

	var req rpcRequest
	if err := json.Unmarshal(body, &req, jsontext.AllowInvalidUTF8(true)); err != nil {
		code := codeRequest
		if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
			code = codeParse
		}
		respond(w, http.StatusBadRequest, rpcResponse{Error: &rpcError{Code: code, Message: "bad request: " + explain(err)}})
		return
	}
	response := rpcResponse{ID: req.ID}
	if response.Result, err = s.call(r.Context(), req); err != nil {
		var ok bool
		if response.Error, ok = errors.AsType[*rpcError](err); !ok {
			response.Error = &rpcError{Code: codeFailed, Message: err.Error()}
		}
	}
	if req.ID == nil && req.Version == "2.0" {
		w.WriteHeader(http.StatusNoContent) // a notification
		return
	}
	respond(w, http.StatusOK, response)
}

var errTooLarge = fmt.Errorf("a request may be at most %d MiB", maxRequest>>20)

func (s *Server) call(ctx context.Context, req rpcRequest) (result jsontext.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &rpcError{Code: codeInternal, Message: fmt.Sprintf("internal error: %v", cause)}
		}
	}()
	answer := methods[req.Method]
	switch {
	case req.Version != "2.0":
		return nil, &rpcError{Code: codeRequest, Message: `bad request: want "jsonrpc":"2.0"`}
	case answer == nil:
		return nil, &rpcError{Code: codeMethod, Message: fmt.Sprintf("there is no method %.40q", req.Method)}
	}
	return answer(s, ctx, req.Params)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Connection", "close")
	respond(w, status, rpcResponse{Error: &rpcError{Code: codeRefused, Message: message}})
}

func respond(w http.ResponseWriter, status int, response rpcResponse) {
	response.Version = "2.0"
	var body bytes.Buffer
	if err := json.MarshalWrite(&body, response, wire); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	body.WriteByte('\n')
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	send(w, body.Bytes())
}

// send gives up on a client that stops reading. A failed write ends the request's context.
func send(w http.ResponseWriter, data []byte) {
	for part := range slices.Chunk(data, 1<<20) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(ioTimeout))
		if _, err := w.Write(part); err != nil {
			return
		}
	}
}
