// Package glue writes the Go files that attach ecsctl to a game with its own ECS, for `ecsctl init`.
//
// Each kind of game gets two files with the same API. One is behind the build tag ecsctl, and uses
// package world/host. Its twin does nothing and imports none of ecsctl, for release builds.
//
// The templates are Go source, but this module never compiles those for Ark and Donburi, because it
// does not depend on either library.
package glue

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"slices"
	"text/template"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Kinds lists the kinds of game.
var Kinds = []string{"ark", "donburi", "maps", "structs"}

//go:embed templates
var templateFiles embed.FS

// Options describes the game.
type Options struct {
	// Kind is one of [Kinds].
	Kind string
	// Package is the name of the package that the files go into.
	Package string
	// ArkTools is set if an Ark game uses the scheduler of ark-tools.
	ArkTools bool
}

// File is a generated Go file.
type File struct {
	Name string
	Text []byte
}

// Generate returns the files for a game.
func Generate(options Options) ([]File, error) {
	if !slices.Contains(Kinds, options.Kind) {
		return nil, names.Unknown("kind of game", options.Kind, Kinds)
	}
	templates, err := template.ParseFS(templateFiles, "templates/*.tmpl")
	if err != nil {
		return nil, err
	}

	files := []File{{Name: "ecsctl.go"}, {Name: "ecsctl_off.go"}}
	for i := range files {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, files[i].Name+".tmpl", options); err != nil {
			return nil, err
		}
		if files[i].Text, err = format.Source(text.Bytes()); err != nil {
			return nil, fmt.Errorf("cannot write %s for package %q: %w", files[i].Name, options.Package, err)
		}
	}
	return files, nil
}
