package repl

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/interp"
	"github.com/ecsctl/ecsctl/internal/lang/message"
)

// This file converts between this package's types and their twins in package message.

func internalRequest(req Request) message.Request {
	return message.Request{
		Text:       req.Text,
		Args:       req.Args,
		ReadOnly:   req.ReadOnly,
		Background: req.Background,
		Skip:       req.Skip,
		MaxRows:    req.MaxRows,
		Script:     req.Script,
		File:       req.File,
		Line:       req.Line,
		Reload:     req.Reload,
		Unlisted:   req.Unlisted,
		Sources:    convertAll(req.Sources, func(src Source) message.Source { return message.Source(src) }),
		Recordings: req.Recordings,
		Streams:    req.streams,
	}
}

func publicSources(sources []message.Source) []Source {
	return convertAll(sources, func(src message.Source) Source { return Source(src) })
}

func publicStatus(status message.Status) Status {
	public := Status{
		Tick:        status.Tick,
		MidTick:     status.MidTick,
		Paused:      status.Paused,
		ReadOnly:    status.ReadOnly,
		Entities:    status.Entities,
		Foreign:     status.Foreign,
		Sampled:     status.Sampled,
		Next:        status.Next,
		Version:     status.Version,
		Edits:       status.Edits,
		Rewinds:     status.Rewinds,
		HistoryFrom: status.HistoryFrom,
		Stop:        (*Stop)(status.Stop),
		Notice:      status.Notice,
		Output:      (*Output)(status.Output),
	}
	if status.Capabilities != public.impliedCapabilities() {
		public.Capabilities = Capabilities{set: status.Capabilities}
	}
	return public
}

func publicResult(result message.Result) Result {
	switch result := result.(type) {
	case message.Value:
		return Value(result)
	case message.Rows:
		return Rows(result)
	case message.Stop:
		return Stop(result)
	case message.Note:
		return Note(result)
	case message.Text:
		return Text(result)
	case message.Export:
		return Export(result)
	case message.Include:
		return Include(result)
	case message.Entity:
		return Entity{
			Ref:           result.Ref,
			Components:    convertAll(result.Components, func(c message.Component) Component { return Component(c) }),
			Referrers:     convertAll(result.Referrers, func(r message.Referrer) Referrer { return Referrer(r) }),
			ReferrerCount: result.ReferrerCount,
		}
	case message.Changes:
		return Changes{
			Title:   result.Title,
			Changes: convertAll(result.Changes, func(c message.Change) Change { return Change(c) }),
			Summary: result.Summary,
		}
	case message.Snapshot:
		return Snapshot{
			Path:      result.Path,
			Force:     result.Force,
			World:     result.World,
			Version:   result.Version,
			Database:  result.Database,
			Recording: result.Recording,
			origin:    result.Origin,
			encoder:   result.Encoder,
		}
	default:
		return Note{Text: fmt.Sprintf("a bug in ecsctl lost a result of type %T", result), Warning: true}
	}
}

// publicError converts an error that has a source position to an [*Error].
// It returns any other error unchanged.
func publicError(err error) error {
	err = interp.ClientError(err)
	if failure, ok := errors.AsType[*message.Error](err); ok {
		return publicCommandError(failure)
	}
	return err
}

// convertAll converts each item. A nil slice stays nil, because JSON tells it from an empty one.
func convertAll[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
