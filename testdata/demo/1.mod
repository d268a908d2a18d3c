module example.com/shop

go 1.22

require (
	example.com/router v1.4.0
	example.com/store v0.8.1
)

require example.com/trace v1.1.0 // indirect
