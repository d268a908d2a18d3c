package cli

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	options []string
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return strings.Join(c.options, "|") }

func (c *choice) Set(word string) error {
	if on, err := strconv.ParseBool(word); err == nil && slices.Contains(c.options, "none") { // go-modiff's --link is a boolean
		word = "none"
		if on {
			word = c.options[0]
		}
	}
	if !slices.Contains(c.options, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.options, ", "))
	}
	*c.value = word
	return nil
}

// A repeated is a flag that may be given several times. pflag's own types for
// that allocate 4 kB for each flag of each command, which every run would pay for.
type repeated struct {
	values *[]string
	commas bool // one value may be a list
}

func (r *repeated) String() string { return strings.Join(*r.values, ",") }
func (r *repeated) Type() string   { return "stringArray" } // by which completion offers the flag again

func (r *repeated) Set(value string) (err error) {
	values := []string{value}
	if r.commas && value == "" {
		return nil
	}
	if r.commas {
		values, err = csv.NewReader(strings.NewReader(value)).Read()
	}
	*r.values = append(*r.values, values...)
	return err
}

// A repositoryFlag is --repository. Only versions takes more than the last value.
type repositoryFlag struct{ *flags }

func (f repositoryFlag) String() string { return f.repository }

func (repositoryFlag) Type() string { return "string" }

func (f repositoryFlag) Set(name string) error {
	f.repository = name
	f.repositories = append(f.repositories, name)
	return nil
}
