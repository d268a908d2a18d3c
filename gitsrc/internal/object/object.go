// Package object decodes the few fields of commits, tags and trees that a reader needs.
//
// go-git's object package does more, but it holds only SHA-1 names, and it links
// OpenPGP and a diff engine, which add 0.6 ms to the start of every run.
package object

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
)

// A Format is the hash function of a repository, given as the length of its IDs.
type Format int

// The formats that git has.
const (
	SHA1   Format = sha1.Size
	SHA256 Format = sha256.Size
)

// FormatNamed returns the format that git's settings and protocol call name.
func FormatNamed(name string) (Format, error) {
	switch name {
	case "", "sha1":
		return SHA1, nil
	case "sha256":
		return SHA256, nil
	}
	return 0, fmt.Errorf("the object format %q is not supported", name)
}

// Hasher returns a hash that yields an object's ID once its content is written to it.
func (f Format) Hasher(t Type, size int64) hash.Hash {
	h := sha1.New()
	if f == SHA256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", t, size)
	return h
}

// Sum returns the ID of o.
func (f Format) Sum(o Object) ID {
	h := f.Hasher(o.Type, int64(len(o.Data)))
	h.Write(o.Data)
	return ID(h.Sum(nil))
}

// An ID is the hash of an object, as raw bytes. The empty ID names no object.
type ID string

// ParseID reads a whole hash of either format, in either case.
func ParseID(s string) (ID, bool) {
	if len(s) != 2*int(SHA1) && len(s) != 2*int(SHA256) {
		return "", false
	}
	raw, err := hex.DecodeString(s)
	if err != nil {
		return "", false
	}
	return ID(raw), true
}

// String returns the ID in lower-case hexadecimal.
func (id ID) String() string { return hex.EncodeToString([]byte(id)) }

// Type tells commits, trees, blobs and tags apart.
type Type = plumbing.ObjectType

// The types of object.
const (
	TypeCommit = plumbing.CommitObject
	TypeTree   = plumbing.TreeObject
	TypeBlob   = plumbing.BlobObject
	TypeTag    = plumbing.TagObject
)

// An Object is undecoded content. Data may be shared, and must not be changed.
type Object struct {
	Type Type
	Data []byte
}

// A Commit is the part of a commit that places it in history.
type Commit struct {
	Tree    ID
	Parents []ID
	Time    int64 // the committer's, in Unix seconds; 0 if unreadable, as in git
}

// ParseCommit decodes a commit, and returns its message beside it.
func ParseCommit(data []byte) (c Commit, message []byte, err error) {
	header, message, _ := bytes.Cut(data, []byte("\n\n"))
	c.Tree, header = cutID(header, "tree ")
	if c.Tree == "" {
		return Commit{}, nil, errors.New("it names no tree")
	}
	for bytes.HasPrefix(header, []byte("parent ")) {
		var parent ID
		parent, header = cutID(header, "parent ")
		if len(parent) != len(c.Tree) {
			return Commit{}, nil, errors.New("it has a malformed parent")
		}
		c.Parents = append(c.Parents, parent)
	}
	for line := range bytes.Lines(header) {
		if bytes.HasPrefix(line, []byte("committer ")) {
			date := bytes.TrimSpace(line[bytes.LastIndexByte(line, '>')+1:])
			seconds, _, _ := bytes.Cut(date, []byte(" "))
			if t, err := strconv.ParseInt(string(seconds), 10, 64); err == nil {
				c.Time = t
			}
			break
		}
	}
	return c, message, nil
}

// ParseTag returns the object that an annotated tag points to.
func ParseTag(data []byte) (ID, error) {
	id, _ := cutID(data, "object ")
	if id == "" {
		return "", errors.New("it names no object")
	}
	return id, nil
}

// cutID takes the line "key hash" off the front of data.
func cutID(data []byte, key string) (ID, []byte) {
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	value, ok := bytes.CutPrefix(line, []byte(key))
	if !ok {
		return "", rest
	}
	id, _ := ParseID(string(value))
	return id, rest
}
