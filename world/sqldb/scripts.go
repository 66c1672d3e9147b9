package sqldb

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// storedScripts is the content of the column ecsctl_world.systems. Version 1 of the format stores
// only the list of systems there, and version 2 stores this whole object.
type storedScripts struct {
	Systems     []worldfile.System           `json:"systems"`
	Definitions []worldfile.ScriptDefinition `json:"definitions"`
}

// marshalScripts encodes the systems and definitions of meta in the oldest version that holds them.
func (s *store) marshalScripts(meta *journal.Meta) string {
	systems := worldfile.ExportSystems(s.IDs(), meta)
	if meta.Definitions == nil {
		return s.marshal(systems)
	}
	return s.marshal(storedScripts{systems, worldfile.ExportScriptDefinitions(s.IDs(), meta.Definitions)})
}

// version returns the oldest version of the format that can hold h.
func (h header) version() int {
	if strings.HasPrefix(h.systems, "{") {
		return 2
	}
	return 1
}

// scripts decodes the systems and definitions of h.
func (h header) scripts() (scripts storedScripts, err error) {
	if h.version() == 1 {
		err = json.Unmarshal([]byte(h.systems), &scripts.Systems)
	} else {
		err = json.Unmarshal([]byte(h.systems), &scripts)
	}
	return scripts, err
}

// applyDefinitions gives meta the stored definitions. If they have not changed, meta keeps its own,
// which know the files that they were written in.
func (s *store) applyDefinitions(stored []worldfile.ScriptDefinition, meta *journal.Meta) error {
	if s.marshal(stored) == s.marshal(worldfile.ExportScriptDefinitions(s.IDs(), meta.Definitions)) {
		return nil
	}
	definitions, err := worldfile.ImportScriptDefinitions(s.IDs(), stored)
	if err == nil {
		meta.Definitions = definitions
	}
	return err
}
