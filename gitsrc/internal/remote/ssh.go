package remote

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
	"github.com/moddiff/moddiff/internal/text"
)

// sshDialer runs the ssh that git would, so that all of the user's
// settings apply. Only if there is none does it use the built-in client.
func sshDialer(u *url.URL, s Settings) func(context.Context) (*conn, error) {
	line := cmp.Or(s.Env.Get("GIT_SSH_COMMAND"), s.Config.Get("core.sshcommand"))
	program := cmp.Or(s.Env.Get("GIT_SSH"), "ssh")
	if line == "" && program == "ssh" && s.Env.LookPath(program) == "" {
		return func(ctx context.Context) (*conn, error) { return dialBuiltinSSH(ctx, u, s) }
	}
	env := s.Env.With("GIT_PROTOCOL=" + s.protocol())
	if !s.Interactive {
		env = env.With("SSH_ASKPASS_REQUIRE=never")
	}
	return func(ctx context.Context) (*conn, error) {
		// The connection outlives the request that made it.
		ctx, kill := context.WithCancel(context.WithoutCancel(ctx))
		var cmd *exec.Cmd
		var err error
		if line != "" {
			cmd, err = env.Shell(ctx, line, sshArgs(u, s, firstWord(line), nil)...)
		} else {
			cmd, err = env.Command(ctx, program, sshArgs(u, s, program, homeArgs(s.Env))...)
		}
		if err != nil {
			kill()
			return nil, err
		}
		if !s.Interactive {
			process.Detach(cmd)
		}
		return startSSH(cmd, kill)
	}
}

func firstWord(line string) string {
	line = strings.TrimSpace(line)
	end := " "
	if strings.HasPrefix(line, `"`) || strings.HasPrefix(line, "'") {
		line, end = line[1:], line[:1]
	}
	word, _, _ := strings.Cut(line, end)
	return word
}

// sshArgs returns the arguments for a program, with options only if it is known to be OpenSSH or PuTTY.
func sshArgs(u *url.URL, s Settings, program string, openSSH []string) []string {
	var args []string
	portFlag := "-p"
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	variant := cmp.Or(s.Env.Get("GIT_SSH_VARIANT"), s.Config.Get("ssh.variant"), "auto")
	if variant == "auto" {
		variant = name
	}
	switch variant {
	case "ssh":
		args = append(append(args, openSSH...), "-o", "SendEnv=GIT_PROTOCOL")
		if !s.Interactive {
			args = append(args, "-o", "BatchMode=yes")
		}
	case "plink", "putty", "tortoiseplink":
		portFlag = "-P"
		if !s.Interactive || variant == "tortoiseplink" {
			args = append(args, "-batch")
		}
	}
	if u.Port() != "" {
		args = append(args, portFlag, u.Port())
	}
	host := u.Hostname()
	if u.User != nil {
		host = u.User.Username() + "@" + host
	}
	return append(args, host, uploadPack(u))
}

func uploadPack(u *url.URL) string {
	return "git-upload-pack '" + strings.ReplaceAll(u.Path, "'", `'\''`) + "'"
}

// homeArgs shows OpenSSH the files in $HOME/.ssh. It looks in the
// account's directory, which in a CI job's container is often another.
func homeArgs(env process.Env) []string {
	if own := account().HomeDir; own == "" || env.Home() == "" || filepath.Clean(own) == filepath.Clean(env.Home()) {
		return nil
	}
	var args []string
	dir := filepath.Join(env.Home(), ".ssh")
	settings, err := os.ReadFile(filepath.Join(dir, "config"))
	if err == nil {
		args = append(args, "-F", filepath.Join(dir, "config"))
	}
	name := filepath.Join(dir, "known_hosts")
	if exists(name) && !strings.Contains(strings.ToLower(string(settings)), "userknownhostsfile") {
		args = append(args, "-o", `UserKnownHostsFile="`+name+`" ~/.ssh/known_hosts`)
	}
	for _, name := range defaultKeys(dir) {
		args = append(args, "-i", name)
	}
	return args
}

// account returns the user as the system knows them, or the zero User.
func account() user.User {
	if u, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
		return *u
	}
	return user.User{}
}

func defaultKeys(dir string) []string {
	var names []string
	for _, name := range []string{"id_rsa", "id_ecdsa", "id_ed25519"} {
		name = filepath.Join(dir, name)
		if exists(name) {
			names = append(names, name)
		}
	}
	return names
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func startSSH(cmd *exec.Cmd, kill func()) (*conn, error) {
	stderr := &stderrTail{}
	cmd.Stderr = stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		kill()
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return &conn{stdout, stdin, stderr.ending(kill, func() error {
		_, _ = stdin.Close(), stdout.Close()
		return cmd.Wait()
	})}, nil
}

// stderrTail keeps the end of what ssh and the program behind it write to stderr.
type stderrTail struct{ text []byte }

func (w *stderrTail) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	w.text = w.text[max(0, len(w.text)-600):]
	return len(p), nil
}

// ending returns the end of a [conn]. hangUp must wait until nothing more is written to w.
func (w *stderrTail) ending(kill func(), hangUp func() error) func() error {
	return sync.OnceValue(func() error {
		defer kill()
		grace := time.AfterFunc(200*time.Millisecond, kill) // time enough to say what went wrong
		defer grace.Stop()
		err := hangUp()
		if said := strings.Join(strings.Fields(string(w.text)), " "); err != nil && said != "" {
			return errors.New("ssh: " + text.Line(strings.TrimPrefix(said, "ssh: ")))
		}
		return nil
	})
}
