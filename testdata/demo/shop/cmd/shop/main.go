package main

import (
	_ "example.com/router"
	_ "example.com/store"
)

func main() {}
