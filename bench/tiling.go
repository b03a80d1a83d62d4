package main

func tiling(b *bench) {
	r := b.repeat(func(binary string) sample {
		s := b.startEmpty(binary)
		defer s.remove()
		before := s.residentMiB()
		took := timePost(s.Client, "/tiling", `{"size":4096,"defect":[1234,567]}`)
		return sample{"time": took, "growth": s.peakMiB() - before}
	})
	figure("5,592,405 tiles as JSON, ms", r["time"])
	figure("MiB by which the server grew", r["growth"])
}
