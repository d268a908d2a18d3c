package proxytest

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// A Fault answers a request in place of a server, whose answer would be body.
type Fault func(w http.ResponseWriter, r *http.Request, body []byte)

// Status answers with that status.
func Status(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(code) }
}

// RetryAfter answers with that status and Retry-After header.
func RetryAfter(code int, value string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Retry-After", value)
		w.WriteHeader(code)
	}
}

// Reply answers with status 200 and that text.
func Reply(text string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ []byte) { _, _ = io.WriteString(w, text) }
}

// LoginPage answers with status 200 and a form.
func LoginPage(w http.ResponseWriter, _ *http.Request, _ []byte) {
	_, _ = io.WriteString(w, "<!DOCTYPE html>\n<html><body><form>Sign in to continue</form></body></html>\n")
}

// Reset resets the connection.
func Reset(w http.ResponseWriter, _ *http.Request, _ []byte) {
	conn := hijack(w)
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	conn.Close()
}

// CutShort announces the whole body, sends half and hangs up.
func CutShort(w http.ResponseWriter, _ *http.Request, body []byte) {
	sendHalf(w, body)
	panic(http.ErrAbortHandler)
}

// CutAtLine announces no length, sends the body's first line and hangs up.
// Nothing in HTTP tells that from a whole reply.
func CutAtLine(w http.ResponseWriter, r *http.Request, body []byte) {
	Unframed(w, r, body[:bytes.IndexByte(body, '\n')+1])
}

// Unframed sends the whole body as HTTP/1.0 may, ending it by hanging up.
func Unframed(w http.ResponseWriter, _ *http.Request, body []byte) {
	conn := hijack(w)
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\n"+string(body))
}

// Stall sends nothing until the client gives up.
func Stall(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() }

// StallInBody sends half of the body, and no more until the client gives up.
func StallInBody(w http.ResponseWriter, r *http.Request, body []byte) {
	sendHalf(w, body)
	<-r.Context().Done()
}

// RedirectLoop redirects a request to itself.
func RedirectLoop(w http.ResponseWriter, r *http.Request, _ []byte) {
	http.Redirect(w, r, r.URL.String(), http.StatusFound)
}

// Endless sends comment lines until the client gives up.
func Endless(w http.ResponseWriter, _ *http.Request, _ []byte) {
	lines := bytes.Repeat([]byte("// and on\n"), 10000)
	for {
		if _, err := w.Write(lines); err != nil {
			return
		}
	}
}

// Drip sends that many blank lines every 10 ms, and the body after that long.
func Drip(lines int, d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, body []byte) {
		for end := time.Now().Add(d); time.Now().Before(end) && r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			_, _ = w.Write(bytes.Repeat([]byte("\n"), lines))
			_ = http.NewResponseController(w).Flush()
		}
		_, _ = w.Write(body)
	}
}

func sendHalf(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
}

func hijack(w http.ResponseWriter) net.Conn {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return conn
}
