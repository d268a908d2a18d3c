package main

import _ "example.com/router/routertest"
