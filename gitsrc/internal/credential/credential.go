// Package credential finds a login for an HTTP server in the places where git looks. It stores none.
package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/gitsrc/internal/process"
	"github.com/moddiff/moddiff/internal/netrc"
)

// Without a terminal, a program that takes longer is taken to be waiting at a prompt.
const (
	helperTimeout  = 15 * time.Second
	askPassTimeout = 3 * time.Second
)

// A Login is a user with a password or token.
type Login struct{ User, Password string }

// A Source offers the logins for one URL.
type Source struct {
	URL         *url.URL
	Config      *config.Config
	Env         process.Env
	Interactive bool

	place   int
	offered bool
	lastErr error // of the last program that failed
}

// Next returns the next login to try. When there is none left, the error says why, and holds no secret.
func (s *Source) Next(ctx context.Context) (Login, error) {
	places := []func(context.Context) Login{s.fromURL, s.fromNetrc, s.fromHelpers, s.fromAskPass, s.fromTerminal}
	for s.place < len(places) {
		login := places[s.place](ctx)
		s.place++
		if login != (Login{}) {
			s.offered = true
			return login, nil
		}
	}
	switch {
	case s.offered:
		return Login{}, errors.New("the credentials were refused")
	case s.lastErr != nil:
		return Login{}, fmt.Errorf("no credentials were found: %w", s.lastErr)
	}
	return Login{}, errors.New("no credentials were found; set up a git credential helper or http.extraHeader")
}

func (s *Source) fromURL(context.Context) Login { return loginOf(s.URL.User) }

func (s *Source) fromNetrc(context.Context) Login { return loginOf(netrc.Read(s.Env).For(s.URL)) }

func loginOf(user *url.Userinfo) Login {
	password, _ := user.Password()
	return Login{user.Username(), password} // a user alone may be a token
}

func (s *Source) user() string {
	return cmp.Or(s.URL.User.Username(), config.Last(s.Config.Credential("username", s.URL)))
}

func (s *Source) fromHelpers(ctx context.Context) Login {
	login := Login{User: s.user()}
	for _, helper := range config.List(s.Config.Credential("helper", s.URL)) {
		line, isShell := strings.CutPrefix(helper, "!")
		if !isShell && !filepath.IsAbs(helper) {
			line = "git credential-" + helper
		}
		out := s.run(ctx, "a credential helper", helperTimeout, s.query(login.User),
			func(ctx context.Context, env process.Env) (*exec.Cmd, error) {
				return env.Shell(ctx, line, "get")
			})
		if quit := login.read(out); quit {
			break
		} else if login.Password != "" {
			return login
		}
	}
	return Login{}
}

func (s *Source) fromAskPass(ctx context.Context) Login {
	program := cmp.Or(s.Env.Get("GIT_ASKPASS"), s.Config.Get("core.askpass"))
	if program == "" || s.offered && s.URL.User == nil {
		return Login{}
	}
	ask := func(what string) string {
		prompt := fmt.Sprintf("%s for '%s://%s': ", what, s.URL.Scheme, s.URL.Host)
		out := s.run(ctx, "the askpass program", askPassTimeout, "",
			func(ctx context.Context, env process.Env) (*exec.Cmd, error) {
				return env.Command(ctx, program, prompt)
			})
		answer, _, _ := strings.Cut(out, "\n")
		return strings.TrimSuffix(answer, "\r")
	}
	user := s.user()
	if user == "" {
		user = ask("Username")
		if user == "" {
			return Login{}
		}
	}
	if password := ask("Password"); password != "" {
		return Login{user, password}
	}
	return Login{}
}

// fromTerminal lets git ask, which knows how to on every system.
func (s *Source) fromTerminal(ctx context.Context) (login Login) {
	if s.Interactive && s.Env.LookPath("git") != "" {
		login.read(s.run(ctx, "git's prompt", 0, s.query(s.user()),
			func(ctx context.Context, env process.Env) (*exec.Cmd, error) {
				return env.With("GIT_ASKPASS=").Command(ctx, "git", "-c", "credential.helper=", "credential", "fill")
			}))
	}
	return login
}

// query describes the URL as git-credential(1) does.
func (s *Source) query(user string) string {
	lines := []string{"protocol=" + s.URL.Scheme, "host=" + s.URL.Host}
	if config.IsTrue(config.Last(s.Config.Credential("usehttppath", s.URL))) {
		lines = append(lines, "path="+strings.Trim(s.URL.Path, "/"))
	}
	if user != "" {
		lines = append(lines, "username="+user)
	}
	var query strings.Builder
	for _, line := range lines {
		// A line break would let the URL ask for another host's password.
		if !strings.ContainsAny(line, "\r\n\x00") {
			query.WriteString(line + "\n")
		}
	}
	return query.String() + "\n"
}

// read takes in a helper's answer, and reports whether it forbids asking other helpers.
func (l *Login) read(answer string) (quit bool) {
	for line := range strings.Lines(answer) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "="); key {
		case "username":
			l.User = value
		case "password":
			l.Password = value
		case "quit":
			quit = config.IsTrue(value)
		}
	}
	return quit
}

// run returns what a program prints, or "" if it fails. What it says
// on stderr is dropped, like its command line: either may hold a secret.
func (s *Source) run(ctx context.Context, what string, timeout time.Duration, input string, prepare preparer) string {
	env := s.Env
	if !s.Interactive {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
		env = env.With("GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	out, err := s.output(ctx, env, input, prepare)
	switch {
	case err == nil:
		return out
	case ctx.Err() != nil:
		s.lastErr = fmt.Errorf("%s gave no answer in %v, and there is no terminal", what, timeout)
	default:
		s.lastErr = fmt.Errorf("%s failed: %w", what, err)
	}
	return ""
}

// A preparer makes the command of a program that gives credentials.
type preparer func(context.Context, process.Env) (*exec.Cmd, error)

func (s *Source) output(ctx context.Context, env process.Env, input string, prepare preparer) (string, error) {
	cmd, err := prepare(ctx, env)
	if err != nil {
		return "", err
	}
	cmd.Stdin = strings.NewReader(input)
	if !s.Interactive {
		process.Detach(cmd)
	}
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // a helper may leave a daemon behind that holds its output open
		return string(out), nil
	}
	return string(out), err
}
