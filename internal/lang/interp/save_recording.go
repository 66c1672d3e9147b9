package interp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"

	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// recordingEncoder writes a recording in base64, because a snapshot is text.
type recordingEncoder struct{ worldCopy }

func (e recordingEncoder) Encode(ctx context.Context, out io.Writer) error {
	text := base64.NewEncoder(base64.StdEncoding, out)
	return cmp.Or(e.worldCopy.Encode(ctx, text), text.Close())
}

// archiveCopy is the file of an open recording. Saving copies that file, because the world's history
// may hold only a part of it.
type archiveCopy struct{ content io.Reader }

func (archiveCopy) Bytes() int { return 0 }

func (c archiveCopy) Encode(_ context.Context, out io.Writer) error {
	_, err := io.Copy(out, c.content)
	return err
}

// copyRecording copies the world with its history, and warns of what that lacks. The caller holds the lock.
func (r *runner) copyRecording() (recordingEncoder, error) {
	if r.moment != nil {
		return recordingEncoder{}, errors.New("inside at, save writes one moment, so it needs a FILE.json")
	}
	if seeker := r.world.Seeker(); seeker != nil {
		return recordingEncoder{archiveCopy{seeker.Archive().Content()}}, nil
	}
	copied, err := recfile.TakeCopy(r.ctx, r.world)
	if err != nil {
		return recordingEncoder{}, err
	}
	if copied.Omitted > 0 {
		r.warn("the recording leaves out the oldest %s, to stay within the game's memory budget",
			names.Count(copied.Omitted, "transaction"))
	}
	if copied.Unrecorded != nil {
		r.warn("these were not being recorded all the time, so the recording may lack their changes: %s",
			journal.ListTables(copied.Unrecorded))
	}
	return recordingEncoder{copied}, nil
}
