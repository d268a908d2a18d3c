// Package environ answers, from a list of "KEY=value" strings, the questions
// that packages os and os/exec answer from the environment of the process.
package environ

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Lookup returns the value of key, and whether it is set.
// The last entry wins, and on Windows case does not matter.
func Lookup(env []string, key string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		name, value, ok := strings.Cut(entry, "=")
		if ok && (name == key || runtime.GOOS == "windows" && strings.EqualFold(name, key)) {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of the first of keys that is set and not empty.
func Get(env []string, keys ...string) string {
	for _, key := range keys {
		if value, _ := Lookup(env, key); value != "" {
			return value
		}
	}
	return ""
}

// Home is [os.UserHomeDir], or "" if there is none.
func Home(env []string) string {
	if runtime.GOOS == "windows" {
		return Get(env, "USERPROFILE")
	}
	return Get(env, "HOME")
}

// CacheDir is [os.UserCacheDir], or "" if there is none.
func CacheDir(env []string) string {
	return userDir(env, "LocalAppData", "Library/Caches", "XDG_CACHE_HOME", ".cache")
}

// ConfigDir is [os.UserConfigDir], or "" if there is none.
func ConfigDir(env []string) string {
	return userDir(env, "AppData", "Library/Application Support", "XDG_CONFIG_HOME", ".config")
}

func userDir(env []string, windowsKey, darwinDir, xdgKey, xdgDir string) string {
	belowHome := xdgDir
	switch runtime.GOOS {
	case "windows":
		return Get(env, windowsKey)
	case "darwin":
		belowHome = darwinDir
	default:
		// The XDG specification says to ignore a relative path.
		if dir := Get(env, xdgKey); filepath.IsAbs(dir) {
			return dir
		}
	}
	if home := Home(env); home != "" {
		return filepath.Join(home, belowHome)
	}
	return ""
}

// LookPath finds a program in the directories of env's PATH. It skips
// relative ones, where the repository under examination could supply the program.
func LookPath(env []string, name string) (string, error) {
	suffixes := []string{""}
	if runtime.GOOS == "windows" && filepath.Ext(name) == "" {
		suffixes = []string{".com", ".exe", ".bat", ".cmd"}
	}
	for _, dir := range filepath.SplitList(Get(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, suffix := range suffixes {
			file := filepath.Join(dir, name+suffix)
			info, err := os.Stat(file)
			if err == nil && info.Mode().IsRegular() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0) {
				return file, nil
			}
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
