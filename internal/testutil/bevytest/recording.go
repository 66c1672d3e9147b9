package bevytest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
)

// exchange is a request and the game's response. A recording is a gzipped JSON array of exchanges.
type exchange struct {
	// Writes counts the earlier requests that may have changed the game.
	Writes   int             `json:"writes"`
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response"`
}

func loadRecording(path string) ([]exchange, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var exchanges []exchange
	err = json.NewDecoder(reader).Decode(&exchanges)
	return exchanges, err
}

func saveRecording(path string, exchanges []exchange) error {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression) // The level is valid.
	if err := errors.Join(json.NewEncoder(writer).Encode(exchanges), writer.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, compressed.Bytes(), 0o644)
}
