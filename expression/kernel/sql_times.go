package kernel

func sqlTimeFunctions() []*Entry { return nil }
