package glue

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Detect returns the options for a game of the given kind, whose package is in dir.
func Detect(dir, kind string) (Options, error) {
	if !slices.Contains(Kinds, kind) {
		return Options{}, names.Unknown("kind of game", kind, Kinds)
	}
	pkg, err := build.ImportDir(dir, 0)
	if _, isEmpty := errors.AsType[*build.NoGoError](err); isEmpty {
		return Options{}, errors.New("there is no Go package here; run this in the directory that has the game's loop")
	}
	if err != nil {
		return Options{}, fmt.Errorf("cannot read the package here: %w", err)
	}
	usesArkTools := kind == "ark" && bytes.Contains(readGoMod(dir), []byte("github.com/mlange-42/ark-tools"))
	return Options{Kind: kind, Package: pkg.Name, ArkTools: usesArkTools}, nil
}

// readGoMod returns the go.mod of the module that dir is in, or nil.
func readGoMod(dir string) []byte {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	for {
		text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err == nil || dir == filepath.Dir(dir) {
			return text
		}
		dir = filepath.Dir(dir)
	}
}

// Write writes the files into dir. Unless force is set, it writes none if one exists already.
func Write(dir string, options Options, force bool) error {
	files, err := Generate(options)
	if err != nil {
		return err
	}
	for _, f := range files {
		if _, err := os.Lstat(filepath.Join(dir, f.Name)); !force && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s exists already; add --force to replace it", f.Name)
		}
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(dir, f.Name), f.Text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
