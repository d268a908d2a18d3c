package moddiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/module"
)

// A Source gives the go.mod files of published module versions.
// It is called from many goroutines at once.
type Source interface {
	// GoMod returns the go.mod of m. If sum is not empty, it is the "h1:" hash
	// that go.sum has for the file. A source may use it to choose between
	// copies and may fail with a [*ChecksumError]; the caller checks the
	// result in any case.
	//
	// The text of any other error is shown under the chain of requirements
	// that leads to m. It has one line for each place that was asked.
	GoMod(ctx context.Context, m module.Version, sum string) ([]byte, error)
}

// A Prefetcher is a [Source] that can start on files before they are asked for.
type Prefetcher interface {
	// Prefetch names go.mod files that will probably be needed, with their
	// hashes. All are of module paths that the graph has. It returns at once,
	// does not change sums, and a wrong guess has no effect on any result.
	Prefetch(ctx context.Context, sums map[module.Version]string)
}

// A Verifier is a [Source] that checks the files which go.sum lacks against a checksum database.
type Verifier interface {
	// ChecksumDB identifies the database that is asked about a module path, or
	// returns "" if none is. A result is reused only under the same database.
	ChecksumDB(path string) string
}

// A ChecksumError reports a file that differs from what go.sum or the checksum
// database recorded, or an answer of that database which fails its proof.
// [Options.AllowIncomplete] never skips one.
type ChecksumError struct {
	Module    module.Version
	Want, Got string
	Origin    string // where the file came from, if known
	Database  string // the name of the checksum database, if Want is not from go.sum
	BadProof  error  // what is wrong with its answer; if set, there are no hashes
}

func (e *ChecksumError) Error() string {
	record := "go.sum"
	if e.Database != "" {
		record = "the checksum database " + e.Database
	}
	if e.BadProof != nil {
		return fmt.Sprintf("security error: the answer of %s does not verify: %v", record, e.BadProof)
	}
	return fmt.Sprintf("checksum mismatch: %s has %s\n%s has %s", record, e.Want, cmp.Or(e.Origin, "the file"), e.Got)
}

// IsChecksumError reports whether err wraps a [ChecksumError]. Such a file is never taken for one that is unavailable.
func IsChecksumError(err error) bool {
	_, ok := errors.AsType[*ChecksumError](err)
	return ok
}
