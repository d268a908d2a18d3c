package main

import (
	"fmt"
	"strings"
)

// verdict returns the cell that says whether a target is met.
func verdict(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": MISSED"
}

// header starts a markdown table, whose rows are printed as they are measured.
func header(titles ...string) {
	row(titles...)
	fmt.Println("|" + strings.Repeat(" --- |", len(titles)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
