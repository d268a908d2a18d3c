package goauth

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/web"
)

const maxOutput = 1 << 20

var (
	errTimeout = errors.New("it gave no answer in 30 s")
	errFormat  = errors.New(`its output is not URLs, a blank line, headers and a blank line: see "go help goauth"`)
)

// run returns the headers that the method's program gives, by URL prefix.
func (m *method) run(
	ctx context.Context, env []string, u *url.URL, refusal *web.Response,
) (headers map[string]http.Header, err error) {
	switch {
	case m.command != nil:
		args, input := m.command, ""
		if u != nil {
			args = append(slices.Clip(args), u.String())
			input = describe(refusal)
		}
		var out string
		if out, err = output(ctx, env, "", args, input); err == nil {
			headers, err = parseHeaders(out)
		}
		if err != nil {
			return nil, fmt.Errorf("%s failed: %w", text.Line(args[0]), err)
		}
	case m.gitDir != "" && u != nil: // git can only be asked about a URL
		out, err := output(ctx, env, m.gitDir, []string{"git", "credential", "fill"}, "url="+u.String()+"\n")
		if err != nil {
			return nil, fmt.Errorf("git credential fill found no login: %w", err)
		}
		fields := map[string]string{}
		for line := range strings.Lines(out) {
			key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
			fields[key] = value
		}
		// git names the path only under credential.useHttpPath.
		prefix := url.URL{Scheme: fields["protocol"], Host: fields["host"], Path: fields["path"]}
		if prefix.Path != "" {
			prefix.Path, prefix.RawPath = u.Path, u.RawPath
		}
		headers = map[string]http.Header{prefix.String(): Basic(url.UserPassword(fields["username"], fields["password"]))}
	}
	return headers, nil
}

// describe returns the head of a reply, as a command gets it on stdin.
func describe(resp *web.Response) string {
	var b strings.Builder
	fmt.Fprintf(&b, "HTTP/1.1 %s\n", web.StatusText(resp.Status))
	_ = resp.Header.Write(&b) // a Builder does not fail
	return strings.ReplaceAll(b.String(), "\r\n", "\n") + "\n"
}

// output drops what the program says on stderr, which may hold a secret.
func output(ctx context.Context, env []string, dir string, args []string, input string) (_ string, err error) {
	program := args[0]
	if filepath.Base(program) == program {
		if program, err = environ.LookPath(env, program); err != nil {
			return "", exec.ErrNotFound
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, web.DefaultStall, errTimeout)
	defer cancel()
	var out limitedBuffer
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	cmd.Env = append(slices.Clip(env), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &out
	cmd.WaitDelay = time.Second
	// A helper may leave a daemon behind that holds its output open.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", cmp.Or(out.err, context.Cause(ctx), err)
	}
	return string(out.data), nil
}

type limitedBuffer struct {
	data []byte
	err  error
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxOutput {
		b.err = fmt.Errorf("its output is %w", &web.TooLargeError{Limit: maxOutput})
		return 0, b.err
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func parseHeaders(out string) (map[string]http.Header, error) {
	headers := map[string]http.Header{}
	r := textproto.NewReader(bufio.NewReader(strings.NewReader(out)))
	for prefixes := []string(nil); ; {
		line, err := r.ReadLine()
		switch {
		case errors.Is(err, io.EOF) && prefixes == nil:
			return headers, nil
		case err != nil, line != "" && !strings.Contains(line, "://"):
			return nil, errFormat
		case line != "":
			prefixes = append(prefixes, line)
		case prefixes != nil:
			header, err := r.ReadMIMEHeader()
			if err != nil {
				return nil, errFormat // err would quote the line
			}
			for _, prefix := range prefixes {
				headers[prefix] = http.Header(header)
			}
			prefixes = nil
		}
	}
}
