package recording

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// minKeyframeSpacing is the least amount of event text between two keyframes. Tests lower it.
var minKeyframeSpacing int64 = 1 << 20

// keyframeStore keeps copies of the world, as gzipped world files in one temporary file. It writes
// each in the background, while the replay goes on.
type keyframeStore struct {
	// last is the position of the newest keyframe, and spacing the amount of event text that is to follow it.
	last    int
	spacing int64

	writing sync.WaitGroup
	// The remaining fields may be used only after waiting for writing.

	// file is nil until the first keyframe.
	file *os.File
	// offsets says where in the file the keyframe of each position begins.
	offsets map[int]int64
	err     error
}

// NextKeyframe implements [engine.Seeker].
func (s *Session) NextKeyframe() (position int, ok bool) {
	textBefore := s.index.textBefore
	spacing := max(s.keyframes.spacing, minKeyframeSpacing)
	position, _ = slices.BinarySearch(textBefore, textBefore[s.keyframes.last]+spacing)
	return position, position < len(textBefore)-1
}

// AddKeyframe implements [engine.Seeker].
func (s *Session) AddKeyframe(tx *journal.Tx) error {
	world, err := worldfile.CopyOf(tx)
	if err != nil {
		return err
	}
	store := s.keyframes
	if err := store.wait(); err != nil {
		return err
	}
	position := tx.Meta.Replayed
	store.last = position
	// Replaying this much text takes about as long as loading the keyframe.
	store.spacing = int64(world.Bytes()) / 2
	store.writing.Go(func() { store.err = store.write(position, world) })
	return nil
}

// wait returns once the newest keyframe has been written.
func (k *keyframeStore) wait() error {
	k.writing.Wait()
	if k.err != nil {
		return fmt.Errorf("writing a keyframe to the temporary folder: %w", k.err)
	}
	return nil
}

func (k *keyframeStore) write(position int, world *worldfile.Copy) (err error) {
	if k.file == nil {
		k.file, err = os.CreateTemp("", "ecsctl-keyframes-")
		if err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves it behind. Elsewhere, close removes it.
		_ = os.Remove(k.file.Name())
		k.offsets = map[int]int64{}
	}
	k.offsets[position], err = k.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(k.file)
	member, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // The level is valid.
	return cmp.Or(world.Encode(context.Background(), member), member.Close(), out.Flush())
}

// open returns the world file of the keyframe at a position.
func (k *keyframeStore) open(position int) (io.Reader, error) {
	if err := k.wait(); err != nil {
		return nil, err
	}
	offset := k.offsets[position]
	member, err := gzip.NewReader(io.NewSectionReader(k.file, offset, math.MaxInt64-offset))
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return member, nil
}

func (k *keyframeStore) close() {
	k.writing.Wait()
	if k.file != nil {
		_ = k.file.Close() // Its content is no longer needed.
		_ = os.Remove(k.file.Name())
	}
}
