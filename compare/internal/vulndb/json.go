package vulndb

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/moddiff/moddiff/internal/textfile"
)

// A sizeLimit bounds an uncompressed file. Its values, counted by their commas,
// are what takes memory: a tiny gzip file can hold millions of empty objects.
type sizeLimit struct{ mebibytes, values int }

var (
	indexLimit = sizeLimit{16, 500_000}
	entryLimit = sizeLimit{4, 50_000}
)

// unmarshal goes by the content, not the name: a server that labels a .gz file
// with Content-Encoding has it arrive uncompressed.
func unmarshal[T any](data []byte, into *T, limit sizeLimit) error {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		var err error
		data, err = gunzip(data, int64(limit.mebibytes)<<20+1)
		if err != nil {
			return fmt.Errorf("cannot uncompress it: %w", err)
		}
	}
	if len(data) > limit.mebibytes<<20 || bytes.Count(data, []byte(",")) > limit.values {
		return fmt.Errorf("it is over the limit of %d MiB or %d values", limit.mebibytes, limit.values)
	}
	data = bytes.TrimSpace(textfile.SkipBOM(data))
	if bytes.HasPrefix(data, []byte("<")) {
		return errors.New("it is an HTML page, not JSON: does the server want a login?")
	}
	err := json.Unmarshal(data, into)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("not in the database's format: unexpected %s at byte %d", e.Value, e.Offset)
	}
	if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	return nil
}

// gunzip returns up to most bytes of what data holds.
func gunzip(data []byte, most int64) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, most))
}
