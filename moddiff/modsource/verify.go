package modsource

import (
	"context"
	"errors"

	"github.com/moddiff/moddiff/internal/gosum"
	"github.com/moddiff/moddiff/moddiff"
	"github.com/moddiff/moddiff/moddiff/internal/checksumdb"
)

// An UnverifiedError reports a file that go.sum lacks, and that the checksum
// database could not be asked about or does not know. The file is unavailable.
// It does not wrap Err: a database's 404 must not pass for that of a proxy.
type UnverifiedError struct {
	Err error
}

func (e *UnverifiedError) Error() string {
	return "cannot verify it with the checksum database, as go.sum has no hash for it: " + e.Err.Error()
}

// withDatabaseSum gives a file that go.sum lacks its hash from the checksum
// database, unless the settings exempt it. An error is that of ctx, an
// [*UnverifiedError] or a [*moddiff.ChecksumError].
func (s *Source) withDatabaseSum(ctx context.Context, want wanted) (wanted, error) {
	if want.sum != "" || s.ChecksumDB(want.Path) == "" {
		return want, nil
	}
	db, err := s.sumDB()
	if err != nil {
		return want, &UnverifiedError{err}
	}
	// Lookups share their requests, so these last as long as the source does.
	var hash string
	done := make(chan struct{})
	go func() {
		defer close(done)
		hash, err = db.Hash(checksumdb.File{Version: want.Version, GoMod: !want.isZip()})
	}()
	select {
	case <-done:
	case <-ctx.Done():
		return want, ctx.Err()
	}
	if _, forged := errors.AsType[*checksumdb.ProofError](err); forged {
		return want, &moddiff.ChecksumError{Module: want.Version, Database: db.name, BadProof: err}
	}
	if err != nil {
		return want, &UnverifiedError{err}
	}
	want.sum, want.database = hash, db.name
	return want, nil
}

// verify checks a go.mod that go.sum lacks against the checksum database. As for
// the go command, that follows the download: a path that no proxy has, such as a
// private one that GOPRIVATE misses, is not named to the database as well.
func (s *Source) verify(ctx context.Context, want wanted, data []byte, origin string) error {
	if want.sum != "" {
		return nil
	}
	want, err := s.withDatabaseSum(ctx, want)
	if err != nil || want.sum == "" {
		return err
	}
	if got := gosum.Hash(data); got != want.sum {
		return want.mismatch(got, origin)
	}
	return nil
}

func isUnverified(err error) bool {
	_, ok := errors.AsType[*UnverifiedError](err)
	return ok
}
