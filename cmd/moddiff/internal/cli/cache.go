package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moddiff/moddiff/internal/cache"
	"github.com/moddiff/moddiff/internal/text"
)

var errNoCache = errors.New("there is no cache, because there is no home directory\nSet MODDIFF_CACHE to a directory.")

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show the cache's directory and size",
		Long: `Show the directory and size of moddiff's own cache. It is in MODDIFF_CACHE, by
default "moddiff" in the user's cache directory, and is trimmed automatically.`,
		Example: `  moddiff cache
  moddiff cache clean`,
		Args: between(0, 0),
		RunE: func(*cobra.Command, []string) error {
			size, err := a.cacheSize()
			if err == nil {
				fmt.Fprintf(&a.out, "%s\n%s\n", text.Line(a.cacheDir()), size)
			}
			return err
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "clean",
		Short: "Remove what moddiff wrote to its cache",
		Long:  "Remove what moddiff wrote to its cache. Other files, and Go's own cache, stay.",
		Args:  between(0, 0),
		RunE: func(*cobra.Command, []string) error {
			size, err := a.cacheSize()
			if err != nil {
				return err
			}
			if err := cache.Open(a.cacheDir()).Clean(); err != nil {
				return fmt.Errorf("cannot clean the cache: %w", err)
			}
			fmt.Fprintf(&a.out, "Removed %s from %s\n", size, text.Line(a.cacheDir()))
			return nil
		},
	})
	return cmd
}

func (a *app) cacheSize() (string, error) {
	if a.cacheDir() == "" {
		return "", errNoCache
	}
	files, size, err := cache.Open(a.cacheDir()).Size()
	if err != nil {
		return "", fmt.Errorf("cannot read the cache: %w", err)
	}
	return byteCount(size) + " in " + text.Count(files, "file"), nil
}

func byteCount(size int64) string {
	switch {
	case size >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(size)/1e6)
	case size >= 1e3:
		return fmt.Sprintf("%.1f kB", float64(size)/1e3)
	}
	return fmt.Sprintf("%d B", size)
}
