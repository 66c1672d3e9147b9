package repl

import "github.com/ecsctl/ecsctl/internal/lang/protocol"

type Options = protocol.Options
type Request = protocol.Request
type Source = protocol.Source
type Status = protocol.Status
type Completion = protocol.Completion
type Error = protocol.Error
type Result = protocol.Result
type Value = protocol.Value
type Rows = protocol.Rows
type Entity = protocol.Entity
type Component = protocol.Component
type Referrer = protocol.Referrer
type Changes = protocol.Changes
type Change = protocol.Change
type Stop = protocol.Stop
type Note = protocol.Note
type Text = protocol.Text
type Snapshot = protocol.Snapshot
type Saved = protocol.Saved
type Export = protocol.Export
type Include = protocol.Include

const (
	OpSet     = protocol.OpSet
	OpAdd     = protocol.OpAdd
	OpRemove  = protocol.OpRemove
	OpSpawn   = protocol.OpSpawn
	OpDespawn = protocol.OpDespawn
	OpName    = protocol.OpName
	OpDefine  = protocol.OpDefine
	OpSystem  = protocol.OpSystem
)
