package kernel

// A column with a constant is the commonest pair, so it gets loops with no call in them.

func withConstant(c *call) bool {
	return c.args[0].mask == columnMask && c.args[1].mask == constantMask
}

// linear gives x+k, x-k or x*k as x*scale + shift.
func linear[T int64 | float64](operator byte, k T) (scale, shift T) {
	switch operator {
	case '+':
		return 1, k
	case '-':
		return 1, -k
	}
	return k, 0
}

//go:noinline
func scaledInts(operator byte, general kernel) kernel {
	return func(c *call) {
		if !withConstant(c) {
			general(c)
			return
		}
		// Nothing overflows if all values fit in 32 bits.
		const half = 1 << 31
		k, out := c.args[1].int(0), c.makeInts()
		scale, shift := linear(operator, k)
		sizes := uint64(k + half)
		for row, value := range c.args[0].Ints[:len(out)] {
			out[row], sizes = value*scale+shift, sizes|uint64(value+half)
		}
		if sizes>>32 != 0 {
			general(c)
		}
	}
}

//go:noinline
func scaledFloats(operator byte, general kernel) kernel {
	return func(c *call) {
		if !withConstant(c) {
			general(c)
			return
		}
		out := c.makeFloats()
		scale, shift := linear(operator, c.args[1].float(0))
		// Adding a zero shift would turn -0 into 0.
		if values := c.args[0].Floats[:len(out)]; operator == '*' {
			for row, value := range values {
				out[row] = value * scale
			}
		} else {
			for row, value := range values {
				out[row] = value + shift
			}
		}
	}
}

// compareWithConstant reports whether it has a loop for the comparison.
func compareWithConstant[T int64 | float64](out []int64, values []T, k T, accepted outcomes) bool {
	out = out[:len(values)]
	switch accepted {
	case less:
		for row, value := range values {
			out[row] = bit(value < k)
		}
	case less | equal:
		for row, value := range values {
			out[row] = bit(value <= k)
		}
	case greater:
		for row, value := range values {
			out[row] = bit(value > k)
		}
	case greater | equal:
		for row, value := range values {
			out[row] = bit(value >= k)
		}
	default:
		return false
	}
	return true
}
