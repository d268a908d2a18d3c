// Package licensetest gives tests real licence texts: those of this module's own dependencies.
package licensetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Read returns the text of "MIT", "BSD-3-Clause", "Apache-2.0", "Apache-2.0 with appendix" or "MPL-2.0".
// The current directory must be in this module.
func Read(name string) (string, error) {
	file := map[string][2]string{
		"MIT":          {"github.com/yuin/goldmark", "LICENSE"},
		"BSD-3-Clause": {"golang.org/x/mod", "LICENSE"},
		"Apache-2.0":   {"github.com/spf13/cobra", "LICENSE.txt"},
		"MPL-2.0":      {"github.com/hashicorp/go-retryablehttp", "LICENSE"},

		"Apache-2.0 with appendix": {"github.com/go-git/go-git/v5", "LICENSE"},
	}[name]
	cmd := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", file[0])
	dir, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("the licence %s: %v: %w", name, cmd, err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), file[1]))
	return string(data), err
}

// Text is [Read] that fails the test on an error.
func Text(tb testing.TB, name string) string {
	tb.Helper()
	text, err := Read(name)
	if err != nil {
		tb.Fatal(err)
	}
	return text
}
