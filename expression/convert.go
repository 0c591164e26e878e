package expression

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

var (
	errNotInt   = errors.New("that is not a whole number that fits an int; test it first with matches, or use float()")
	errNotFloat = errors.New("that is not a number; test it first with matches")
)

func defineConversions() {
	functions.add("int", oneInt, batch.Int, identity)
	functions.add("int", params{batch.Bool}, batch.Int, identity)
	functions.add("int", oneFloat, batch.Int, perRow(func(c *call, row int) {
		if whole, fits := truncate(c.args[0].float(row)); fits {
			c.out.AppendInt(whole)
		} else {
			c.fail(row, errNotInt)
		}
	}))
	functions.add("int", oneString, batch.Int, perRow(func(c *call, row int) {
		if value, err := strconv.ParseInt(strings.TrimSpace(c.args[0].text(row)), 10, 64); err == nil {
			c.out.AppendInt(value)
		} else {
			c.fail(row, errNotInt)
		}
	}))

	functions.add("float", oneFloat, batch.Float, identity)
	functions.add("float", oneString, batch.Float, perRow(func(c *call, row int) {
		if value, err := strconv.ParseFloat(strings.TrimSpace(c.args[0].text(row)), 64); err == nil {
			c.out.AppendFloat(value)
		} else {
			c.fail(row, errNotFloat)
		}
	}))

	functions.add("string", oneString, batch.String, identity)
	for _, typ := range (params{batch.Int, batch.Float, batch.Bool, batch.Timestamp}) {
		functions.add("string", params{typ}, batch.String, buildText(func(dst []byte, c *call, row int) []byte {
			return append(dst, bytes.Trim(c.args[0].AppendJSON(dst, row&c.args[0].mask), `"`)...)
		}))
	}
	for _, item := range itemTypes {
		functions.add("string", params{batch.ListOf(item)}, batch.String, buildText(func(dst []byte, c *call, row int) []byte {
			return c.args[0].AppendJSON(dst, row&c.args[0].mask)
		}))
	}
}

func truncate(value float64) (whole int64, fits bool) {
	return int64(value), value >= math.MinInt64 && value < math.MaxInt64
}

func intToFloat(c *call) {
	out, whole := c.makeFloats(), c.args[0]
	for row := range out {
		out[row] = float64(whole.int(row))
	}
}
