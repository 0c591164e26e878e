package kernel

func sqlPatternFunctions() []*Entry { return nil }
