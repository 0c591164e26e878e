package kernel

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/google/uuid"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errRandomBound = errors.New("the bound is not from 1 to 2147483647; give the number of values to choose from")

func sqlRandomFunctions() []*Entry {
	bigint := sqltype.Of(sqltype.BigInt)
	below := func(pick func(c *call, row int, bound int64) int64) kernel {
		return perRow(func(c *call, row int) {
			if bound := c.args[len(c.args)-1].int(row); bound < 1 || bound > math.MaxInt32 {
				c.fail(row, errRandomBound)
			} else {
				c.out.AppendInt(pick(c, row, bound))
			}
		})
	}
	return []*Entry{
		sqlFunction("RAND", "RAND(); RAND(seed)", "A `DOUBLE` from 0 up to 1, which differs on a replay. Equal seeds give equal numbers. The seed cannot be a constant.",
			seededRule(1, sqlTakes(sqltype.Of(sqltype.Double), 0, bigint)),
			takes().gives(batch.Float, perRow(func(c *call, _ int) { c.out.AppendFloat(rand.Float64()) })),
			oneInt.gives(batch.Float, perRow(func(c *call, row int) { c.out.AppendFloat(newJavaRandom(c.args[0].int(row)).double()) }))).volatile(),
		sqlFunction("RAND_INTEGER", "RAND_INTEGER(bound); RAND_INTEGER(seed, bound)", "An `INT` from 0 to `bound - 1`, likewise.",
			seededRule(2, sqlTakes(sqltype.Of(sqltype.Int), 1, bigint, bigint)),
			oneInt.gives(batch.Int, below(func(_ *call, _ int, bound int64) int64 { return rand.Int64N(bound) })),
			twoInts.gives(batch.Int, below(func(c *call, row int, bound int64) int64 { return newJavaRandom(c.args[0].int(row)).below(bound) }))).volatile(),
		sqlFunction("UUID", "UUID()", "A random UUID of version 4, as text.", sqlTakes(sqltype.Sized(sqltype.Char, 36), 0),
			takes().gives(batch.String, perRow(func(c *call, _ int) { c.out.AppendString(uuid.NewString()) }))).volatile(),
	}
}

// seededRule refuses a constant seed, which is the first of so many arguments.
func seededRule(count int, rule SQLRule) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) == count && call.Args[0].Constant != nil {
			return Typing{}, fmt.Errorf("%s with a constant seed is not supported, since which row gets which number would depend on timing; "+
				"leave the seed out, or seed each row with a column, such as its id", call.Name)
		}
		return rule(call)
	}
}

// javaRandom is the linear congruential generator that Java's Random is specified to be.
type javaRandom struct{ state int64 }

const javaMultiplier = 0x5DEECE66D

func newJavaRandom(seed int64) *javaRandom { return &javaRandom{seed ^ javaMultiplier} }

func (r *javaRandom) next(bits int) int64 {
	r.state = (r.state*javaMultiplier + 11) & (1<<48 - 1)
	return r.state >> (48 - bits)
}

func (r *javaRandom) double() float64 { return float64(r.next(26)<<27+r.next(27)) / (1 << 53) }

func (r *javaRandom) below(bound int64) int64 {
	if bound&(bound-1) == 0 {
		return bound * r.next(31) >> 31
	}
	for {
		if n := r.next(31); n-n%bound+bound <= 1<<31 {
			return n % bound
		}
	}
}
