package starter

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/advice"
)

// chooseDateOrder settles the order of day and month from the dates that show it, or has the user settle it.
func (d *draft) chooseDateOrder() {
	if d.time == nil {
		return
	}
	orders, plain := dateReadings[1:], true
	var dates []*field
	for _, f := range append([]*field{d.time}, d.otherTimes...) {
		if f.typeName != "timestamp" || f.stated == "timestamp" {
			continue
		}
		fewest := min(f.misfits[asDMY], f.misfits[asMDY], f.misfits[asYMD])
		agreed := slices.DeleteFunc(slices.Clone(orders), func(r reading) bool { return f.misfits[r] > fewest })
		if len(agreed) == 0 {
			d.keepAsText(f, "dates in another order than the other columns'")
			continue
		}
		orders, dates = agreed, append(dates, f)
		plain = plain && (f != d.time || f.misfits[asDate] <= fewest)
	}
	usual := slices.IndexFunc(orders, func(r reading) bool { return readers[r].dateOrder == d.usualOrder })
	switch {
	case len(dates) == 0:
	case usual >= 0 && len(orders) > 1:
		d.dateOrder = d.usualOrder
		d.note("Dates such as %q are read with %s, as this kind of log writes them.", d.time.example, d.say(advice.Setting, "date_order", d.dateOrder))
	case len(orders) == 1:
		d.dateOrder = readers[orders[0]].dateOrder
	case !plain:
		for _, r := range orders {
			d.orders = append(d.orders, readers[r].dateOrder)
		}
		d.ask("%s has dates such as %q, and none shows which number is the day. Remove the %s before the date_order line that is right.", d.time.name, d.time.example, d.mark())
	default:
		for _, f := range dates {
			if f != d.time && !f.fits(asDate) {
				d.keepAsText(f, "dates that do not show which number is the day; set date_order to make it a timestamp")
			} else if f.misfits[asYMD] > 0 && strings.Contains(f.example[:min(3, len(f.example))], ".") {
				d.note("The dates in %s, such as %q, are read with the day first. If the month is first, add %s.", f.name, f.example, d.say(advice.Setting, "date_order", "mdy"))
			}
		}
	}
}

func (d *draft) keepAsText(f *field, why string) {
	f.typeName, f.comment = "string", why
	d.otherTimes = slices.DeleteFunc(d.otherTimes, func(other *field) bool { return other == f })
}
