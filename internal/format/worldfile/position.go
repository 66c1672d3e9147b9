package worldfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
)

// PositionError is a fault at a place in a file.
type PositionError struct {
	Line, Column int
	Message      string
}

func (e *PositionError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// positionError turns an error from a decoder that began at base into a [*PositionError].
func positionError(data []byte, base int64, err error) error {
	var (
		syntax   *jsontext.SyntacticError
		semantic *json.SemanticError
		wrong    *codec.Error
	)
	offset, message := base, err.Error()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, message = int64(len(bytes.TrimRight(data, " \t\r\n"))), "the file is cut short"
	case errors.As(err, &syntax):
		offset, message = base+syntax.ByteOffset, "bad JSON: "+syntax.Err.Error()
		if errors.Is(err, jsontext.ErrDuplicateName) {
			message = fmt.Sprintf("the key %q is given twice", syntax.JSONPointer.LastToken())
		}
	case errors.As(err, &semantic) && !errors.As(semantic, &wrong):
		offset, message = base+semantic.ByteOffset, describeSemanticError(semantic)
	case wrong != nil || errors.As(err, &wrong):
		if semantic != nil {
			message = wrong.Error()
		}
		rest := data[base+wrong.Offset:]
		offset = int64(len(data) - len(bytes.TrimLeft(rest, " \t\r\n,:")))
	}
	before := data[:min(offset, int64(len(data)))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return &PositionError{bytes.Count(before, []byte{'\n'}) + 1, utf8.RuneCount(before[lineStart:]) + 1, message}
}

// describeSemanticError words an error about Go types for someone who sees only the file.
func describeSemanticError(e *json.SemanticError) string {
	key := e.JSONPointer.LastToken()
	switch {
	case errors.Is(e.Err, json.ErrUnknownName):
		return fmt.Sprintf("unknown key %q", key)
	case e.Err != nil:
		return strings.TrimPrefix(key+": ", ": ") + e.Err.Error()
	case key == "":
		return "this is the wrong kind of value"
	}
	return fmt.Sprintf("%q has the wrong kind of value", key)
}
