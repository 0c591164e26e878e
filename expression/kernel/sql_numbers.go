package kernel

func sqlNumberFunctions() []*Entry { return nil }
