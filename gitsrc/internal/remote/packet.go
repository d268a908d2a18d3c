package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

// A faultError is a temporary fault, so that the request is worth repeating.
type faultError struct{ error }

func (e faultError) Unwrap() error              { return e.error }
func (faultError) Retry() (time.Duration, bool) { return 0, true }

var (
	errCutShort = faultError{errors.New("the reply was cut short")}
	errNotGit   = faultError{errors.New("the reply is not in git's protocol")}
)

// A refusalError is what a server said in place of an answer.
type refusalError string

func (e refusalError) Error() string {
	return "the server refused: " + text.Line(strings.TrimSpace(string(e)))
}

// packets reads git's pkt-line framing. go-git's scanner takes the
// delimiter of protocol version 2 for an error, and a reply cut short for a whole one.
type packets struct {
	r           io.Reader
	read, limit int64
	buf         []byte
}

// next returns the next packet, valid until the next call, or io.EOF at a flush.
func (p *packets) next() ([]byte, error) {
	head, err := p.fill(4)
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseUint(string(head), 16, 16)
	switch {
	case err != nil || size == 2 || size == 3:
		return nil, errNotGit
	case size == 0:
		return nil, io.EOF
	case size == 1: // between sections
		return nil, nil
	}
	data, err := p.fill(int(size) - 4)
	if err != nil {
		return nil, err
	}
	if refusal, ok := bytes.CutPrefix(data, []byte("ERR ")); ok {
		return nil, refusalError(refusal)
	}
	return data, nil
}

func (p *packets) fill(n int) ([]byte, error) {
	p.read += int64(n)
	if p.read > p.limit {
		return nil, &web.TooLargeError{Limit: p.limit}
	}
	if n > cap(p.buf) {
		p.buf = make([]byte, max(n, 2*cap(p.buf)))
	}
	for got := 0; got < n; {
		m, err := p.r.Read(p.buf[got:n])
		if got += m; got < n && errors.Is(err, io.EOF) {
			return nil, errCutShort
		} else if got < n && err != nil {
			return nil, err
		}
	}
	return p.buf[:n], nil
}

func (p *packets) line() (string, error) {
	data, err := p.next()
	return strings.TrimSuffix(string(data), "\n"), err
}

// each calls f with every line up to a flush.
func (p *packets) each(f func(line string) error) error {
	for {
		line, err := p.line()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := f(line); err != nil {
			return err
		}
	}
}

// A packBand reads the pack out of the packets that also carry progress and errors.
type packBand struct {
	packets *packets
	rest    []byte
	err     error
}

func (b *packBand) Read(p []byte) (int, error) {
	for len(b.rest) == 0 && b.err == nil {
		var data []byte
		if data, b.err = b.packets.next(); b.err != nil || len(data) == 0 {
			continue
		}
		switch sideband.Channel(data[0]) {
		case sideband.PackData:
			b.rest = data[1:]
		case sideband.ErrorMessage:
			b.err = refusalError(data[1:])
		}
	}
	if len(b.rest) == 0 {
		return 0, b.err
	}
	n := copy(p, b.rest)
	b.rest = b.rest[n:]
	return n, nil
}

// A message is a request that is being written.
type message struct{ strings.Builder }

// linef adds a packet. It leaves out one that is too long for the protocol, as no name that exists is.
func (m *message) linef(format string, args ...any) {
	_ = pktline.NewEncoder(m).EncodeString(fmt.Sprintf(format, args...) + "\n")
}

func (m *message) flush()   { m.Write(pktline.FlushPkt) }
func (m *message) delimit() { m.WriteString("0001") }
