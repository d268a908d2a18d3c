package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

// A Gitea is the real program, running on loopback with SQLite.
type Gitea struct {
	URL, API string

	tb           testing.TB
	program, dir string
}

const giteaPassword = "only-for-this-test"

// The settings keep it from contacting any other host.
const giteaConfig = `RUN_USER = %[1]s
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[oauth2]
ENABLED = false
[log]
LEVEL = Warn
`

// StartGitea runs the gitea that MODDIFF_GITEA names, or else the one on PATH.
// It skips the test if there is neither.
func StartGitea(tb testing.TB) *Gitea {
	tb.Helper()
	named := os.Getenv("MODDIFF_GITEA")
	program, err := exec.LookPath(cmp.Or(named, "gitea"))
	if err != nil && named == "" {
		tb.Skip("not tested against a real Gitea: gitea is not on PATH, and MODDIFF_GITEA is not set")
	}
	gittest.Check(tb, err)
	me, err := user.Current()
	gittest.Check(tb, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	gittest.Check(tb, err)
	port := listener.Addr().(*net.TCPAddr).Port
	g := &Gitea{URL: fmt.Sprintf("http://127.0.0.1:%d", port), tb: tb, program: program, dir: tb.TempDir()}
	g.API = g.URL + "/api/v1"
	gittest.Check(tb, os.WriteFile(filepath.Join(g.dir, "app.ini"), fmt.Appendf(nil, giteaConfig, me.Username, port), 0o600))
	g.run("migrate")

	var log bytes.Buffer
	server := g.command("web")
	server.Stdout, server.Stderr, server.WaitDelay = &log, &log, time.Second
	listener.Close() // held until now, so that no other test takes the port
	gittest.Check(tb, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it ends by being killed
		close(exited)
	}()
	tb.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended already
		<-exited
		if tb.Failed() {
			tb.Logf("Gitea's log:\n%s", &log)
		}
	})
	for deadline := time.After(2 * time.Minute); ; {
		if resp, err := http.Get(g.API + "/version"); err == nil {
			resp.Body.Close()
			return g
		}
		select {
		case <-exited:
			tb.Fatal("Gitea ended at its start")
		case <-deadline:
			tb.Fatal("Gitea did not start")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (g *Gitea) command(args ...string) *exec.Cmd {
	places := []string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}
	cmd := exec.Command(g.program, append(places, args...)...)
	cmd.Dir = g.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir, "USER=" + os.Getenv("USER")}
	return cmd
}

func (g *Gitea) run(args ...string) {
	g.tb.Helper()
	if out, err := g.command(args...).CombinedOutput(); err != nil {
		g.tb.Fatalf("gitea %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

// AddUser makes an account.
func (g *Gitea) AddUser(login string) {
	g.tb.Helper()
	g.run("admin", "user", "create", "--username", login, "--password", giteaPassword,
		"--email", login+"@example.com", "--must-change-password=false")
}

// Token makes an access token with the given scopes.
func (g *Gitea) Token(login string, scopes ...string) string {
	g.tb.Helper()
	var token struct{ SHA1 string }
	g.Call(login, "POST /users/"+login+"/tokens", object{"name": strings.Join(scopes, " "), "scopes": scopes}, &token)
	return token.SHA1
}

// PushURL returns a repository's URL with a user's credentials.
func (g *Gitea) PushURL(login, project string) string {
	return strings.Replace(g.URL, "://", "://"+login+":"+giteaPassword+"@", 1) + "/" + project + ".git"
}

// Call makes a request, such as "GET /user", as a user. It must succeed.
// The reply is decoded into result unless that is nil.
func (g *Gitea) Call(login, request string, payload map[string]any, result any) {
	g.tb.Helper()
	method, path, _ := strings.Cut(request, " ")
	data, err := json.Marshal(payload)
	gittest.Check(g.tb, err)
	req, err := http.NewRequest(method, g.API+path, bytes.NewReader(data))
	gittest.Check(g.tb, err)
	req.SetBasicAuth(login, giteaPassword)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	gittest.Check(g.tb, err)
	defer resp.Body.Close()
	data, err = io.ReadAll(resp.Body)
	gittest.Check(g.tb, err)
	if resp.StatusCode >= 300 {
		g.tb.Fatalf("%s: %s\n%s", request, resp.Status, data)
	}
	if result != nil {
		gittest.Check(g.tb, json.Unmarshal(data, result))
	}
}
