package gitsrc_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/agent"

	"github.com/moddiff/moddiff/gitsrc"
	"github.com/moddiff/moddiff/gitsrc/internal/gitserver"
)

func serveAgent(t *testing.T, server *gitserver.SSH) (variable string) {
	keys := agent.NewKeyring()
	check(t, keys.Add(agent.AddedKey{PrivateKey: server.Key}))
	listener, err := net.Listen("unix", filepath.Join(t.TempDir(), "a"))
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _, _ = agent.ServeAgent(keys, conn), conn.Close() }()
		}
	}()
	return "SSH_AUTH_SOCK=" + listener.Addr().String()
}

func TestSSH(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("ssh is not installed")
	}
	origin := project(t)
	// Without AcceptEnv, sshd hides the request for version 2 from git.
	modern, plain := gitserver.ServeSSH(t, "AcceptEnv GIT_PROTOCOL"), gitserver.ServeSSH(t, "")
	url, known, withSSH := modern.URL+origin.Dir, modern.KnownHosts+plain.KnownHosts, "PATH="+os.Getenv("PATH")
	socket := serveAgent(t, modern)
	for client, path := range map[string]string{"installed": withSSH, "built-in": "PATH="} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			exercise(t, open(t, url, atHome(t, map[string]string{".ssh/known_hosts": known}, path, socket)), origin)

			opts := atHome(t, map[string]string{".ssh/known_hosts": known, ".ssh/id_ed25519": plain.KeyFile}, path)
			agree(t, open(t, ciCheckout(t, origin, plain.URL+origin.Dir).Dir, opts), origin, "refs/pull/7/merge^1", "go.mod")

			fails := func(url string, opts gitsrc.Options, want string) {
				t.Helper()
				_, err := gitsrc.OpenURL(t.Context(), url, opts)
				wantError(t, err, want)
			}
			fails(url, opts, "publickey")
			fails(plain.URL+"/no/such'repo", opts, "does not appear to be a git repository")
			fails(url, atHome(t, nil, path, socket), "ost key")
			changed := strings.Replace(plain.KnownHosts, ":"+plain.Port, ":"+modern.Port, 1)
			fails(url, atHome(t, map[string]string{".ssh/known_hosts": changed}, path, socket), "ost key")
		})
	}
	t.Run("settings", func(t *testing.T) {
		t.Parallel()
		alias := fmt.Sprintf("Host work\nHostName 127.0.0.1\nPort %s\nUser %s\n", modern.Port, modern.User)
		opts := atHome(t, map[string]string{".ssh/known_hosts": known, ".ssh/config": alias}, withSSH, socket)
		agree(t, open(t, "work:"+origin.Dir, opts), origin, "v1.0.0", "go.mod")

		const command = "ssh -F none -i $HOME/key -o UserKnownHostsFile=$HOME/hosts"
		files := map[string]string{"key": modern.KeyFile, "hosts": known}
		agree(t, open(t, url, atHome(t, files, withSSH, "GIT_SSH_COMMAND="+command)), origin, "v1.0.0", "go.mod")
		files[".gitconfig"] = "[core]\nsshCommand = " + command + "\n"
		agree(t, open(t, url, atHome(t, files, withSSH)), origin, "v1.0.0", "go.mod")
	})
}
