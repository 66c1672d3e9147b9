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
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// positionError converts err to a [*textfile.PositionError]. The error comes from a decoder whose input
// began at the offset base in data.
func positionError(data []byte, base int64, err error) error {
	offset, message := locateError(data, base, err)
	before := data[:min(offset, int64(len(data)))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return &textfile.PositionError{
		Line:    bytes.Count(before, []byte{'\n'}) + 1,
		Column:  utf8.RuneCount(before[lineStart:]) + 1,
		Message: message,
	}
}

// locateError returns the offset in data that err refers to, and a message for the user.
func locateError(data []byte, base int64, err error) (offset int64, message string) {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return int64(len(bytes.TrimRight(data, " \t\r\n"))), "the file is cut short"
	}

	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		message = "bad JSON: " + syntax.Err.Error()
		if errors.Is(err, jsontext.ErrDuplicateName) {
			message = fmt.Sprintf("the key %q is given twice", syntax.JSONPointer.LastToken())
		}
		return base + syntax.ByteOffset, message
	}

	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if valueErr, ok := errors.AsType[*codec.Error](semantic); ok {
			return nextToken(data, base+valueErr.Offset), valueErr.Error()
		}
		return base + semantic.ByteOffset, describeSemanticError(semantic)
	}

	if valueErr, ok := errors.AsType[*codec.Error](err); ok {
		return nextToken(data, base+valueErr.Offset), err.Error()
	}
	return base, err.Error()
}

// nextToken returns the offset of the first token at or after offset.
func nextToken(data []byte, offset int64) int64 {
	return int64(len(data) - len(bytes.TrimLeft(data[offset:], " \t\r\n,:")))
}

// describeSemanticError rewords an error about Go types for a user who sees only the file.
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
