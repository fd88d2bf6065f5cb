company: Benchmark Shop
encoder: none  # the requests are its own examples, and a process starts sooner without one
