module example.com/shop

go 1.22

require (
	example.com/router v1.5.0
	example.com/store v0.8.2
)

require (
	example.com/metrics v0.2.0 // indirect
	example.com/trace v1.2.0 // indirect
)
