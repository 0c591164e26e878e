package typed_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// keyState is what a script can do to one key. A real operator gives one, and so does a naive model.
type keyState interface {
	get() (int, bool)
	set(value int)
	items() []int
	append(value int)
	entry(key int) (int, bool)
	setEntry(key, value int)
	deleteEntry(key int)
	length() int
	all(yield func(key, value int) bool)
	// bump adds to the value, the first item and an entry, after it has called between. It does that in place if it can.
	bump(key int, between func())
	clear(which int)
	addTimer(timer int, at int64)
	removeTimer(timer int, at int64)
	clearTimer(timer int)
}

// The timers, in the order that they are declared.
const (
	firstTimer = iota
	secondTimer
	wallTimer
	timers
)

// script does what a seed says to a key's state, and returns all that it has seen there.
func script(s keyState, seed uint64, at, now int64, inTimer bool) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var seen []any
	some := func() int { return 1 + random.IntN(2)*random.IntN(2)*random.IntN(2)*random.IntN(150) }
	key := func() int { return random.IntN(1+random.IntN(200)) - 20 }
	when := func(timer int) int64 {
		if timer == wallTimer {
			return now + random.Int64N(40) - 3
		} else if inTimer {
			return at + 1 + random.Int64N(30)
		}
		return at + random.Int64N(1+random.Int64N(200)) - 3
	}
	for range 1 + random.IntN(4) {
		switch choice, timer := random.IntN(22), random.IntN(timers); {
		case choice < 2:
			seen = append(seen, fmt.Sprint(s.get()))
		case choice < 4:
			s.set(random.IntN(5))
		case choice < 5:
			seen = append(seen, s.items())
		case choice < 7:
			for range some() {
				s.append(random.IntN(100))
			}
		case choice < 9:
			for range min(some(), 8) {
				seen = append(seen, fmt.Sprint(s.entry(key())))
			}
		case choice < 12:
			for range some() {
				s.setEntry(key(), random.IntN(5))
			}
		case choice < 13:
			s.deleteEntry(key())
		case choice < 14:
			seen = append(seen, s.length())
		case choice < 15:
			s.all(func(k, value int) bool {
				switch seen = append(seen, k, value); random.IntN(60) / 2 {
				case 0, 1:
					s.setEntry(k+random.IntN(5), 7)
				case 2, 3:
					s.deleteEntry(k + random.IntN(5))
				case 4:
					s.append(k)
				case 5:
					if random.IntN(10) == 0 {
						s.clear(2)
					}
				}
				return random.IntN(100) > 0
			})
		case choice < 16:
			s.bump(key(), func() { s.addTimer(wallTimer, now+20) })
		case choice < 17:
			s.clear(random.IntN(3))
		case choice < 19 && !inTimer:
			for range some() {
				s.addTimer(timer, when(timer))
			}
		case choice < 20:
			s.addTimer(timer, when(timer))
		case choice < 21:
			s.removeTimer(timer, when(timer))
		case random.IntN(2) == 0:
			s.clearTimer(timer)
		}
	}
	return fmt.Sprint(seen)
}

type modelItem struct {
	value   int
	expires int64
}

type modelKey struct {
	value   []modelItem
	list    []modelItem
	entries map[int]modelItem
}

type modelAlarm struct {
	at    int64
	key   string
	timer int
}

// model keeps times in seconds.
type model struct {
	keys map[string]*modelKey
	// alarms has the number of the wall-clock round in which each was set.
	alarms map[modelAlarm]int
	round  int
	// plain is set if items cannot be changed in place.
	plain bool
	// lifetime is 0 if nothing expires.
	lifetime, watermark, now int64
	lines                    []string

	*modelKey
	key string
	at  int64
}

func (m *model) expiry() int64 {
	if m.lifetime == 0 {
		return eventtime.End
	}
	return m.at + m.lifetime
}

func (m *model) live(i modelItem) bool { return i.expires > m.at }

func (m *model) get() (int, bool) {
	if len(m.value) == 0 || !m.live(m.value[0]) {
		return 0, false
	}
	return m.value[0].value, true
}

func (m *model) set(value int) {
	set := modelItem{value, m.expiry()}
	for _, old := range m.value {
		set.expires = max(set.expires, old.expires)
	}
	m.value = []modelItem{set}
}

func (m *model) items() (values []int) {
	for _, i := range m.list {
		if m.live(i) {
			values = append(values, i.value)
		}
	}
	return values
}

func (m *model) append(value int) { m.list = append(m.list, modelItem{value, m.expiry()}) }

func (m *model) entry(key int) (int, bool) {
	if i, ok := m.entries[key]; ok && m.live(i) {
		return i.value, true
	}
	return 0, false
}

func (m *model) setEntry(key, value int) {
	m.entries[key] = modelItem{value, max(m.expiry(), m.entries[key].expires)}
}

func (m *model) deleteEntry(key int) { delete(m.entries, key) }

func (m *model) liveKeys() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.entries)), func(key int) bool { return !m.live(m.entries[key]) })
}

func (m *model) length() int { return len(m.liveKeys()) }

func (m *model) all(yield func(key, value int) bool) {
	for _, key := range m.liveKeys() {
		if value, ok := m.entry(key); ok && !yield(key, value) {
			return
		}
	}
}

func (m *model) bump(key int, between func()) {
	if between(); m.plain {
		return
	}
	for _, items := range [][]modelItem{m.value, m.list} {
		if i := slices.IndexFunc(items, m.live); i >= 0 {
			items[i].value++
		}
	}
	if i, ok := m.entries[key]; ok && m.live(i) {
		m.entries[key] = modelItem{i.value + 1, i.expires}
	}
}

func (m *model) clear(which int) {
	[]func(){func() { m.value = nil }, func() { m.list = nil }, func() { clear(m.entries) }}[which]()
}

func (m *model) clamp(timer int, at int64) modelAlarm {
	if timer != wallTimer {
		at = max(at, m.at)
	}
	return modelAlarm{at, m.key, timer}
}

func (m *model) addTimer(timer int, at int64) {
	if _, pending := m.alarms[m.clamp(timer, at)]; !pending {
		m.alarms[m.clamp(timer, at)] = m.round
	}
}

func (m *model) removeTimer(timer int, at int64) {
	a := modelAlarm{at, m.key, timer}
	if _, pending := m.alarms[a]; !pending {
		a = m.clamp(timer, at)
	}
	delete(m.alarms, a)
}

func (m *model) clearTimer(timer int) {
	maps.DeleteFunc(m.alarms, func(a modelAlarm, _ int) bool { return a.key == m.key && a.timer == timer })
}

// handle frees what the watermark has passed, and then runs a script.
func (m *model) handle(key string, at, swept int64, what string, seed uint64) {
	if m.keys[key] == nil {
		m.keys[key] = &modelKey{entries: map[int]modelItem{}}
	}
	m.modelKey, m.key, m.at = m.keys[key], key, at
	expired := func(i modelItem) bool { return i.expires <= swept }
	m.value, m.list = slices.DeleteFunc(m.value, expired), slices.DeleteFunc(m.list, expired)
	maps.DeleteFunc(m.entries, func(_ int, i modelItem) bool { return expired(i) })
	m.lines = append(m.lines, describe(m, key, at, m.now, what, seed))
}

func describe(s keyState, key string, at, now int64, what string, seed uint64) string {
	return fmt.Sprintf("%s of %s at %d: %s", what, key, at, script(s, seed, at, now, what != "row"))
}

func timerSeed(key string, timer int, at, now int64) uint64 {
	return uint64(at*31+now*7)<<16 + uint64(key[len(key)-1])<<4 + uint64(timer)
}

func (m *model) first(wanted func(a modelAlarm, round int) bool) (first modelAlarm, ok bool) {
	for a, round := range m.alarms {
		if wanted(a, round) && (!ok || cmp.Or(cmp.Compare(a.at, first.at), cmp.Compare(a.key, first.key), a.timer-first.timer) < 0) {
			first, ok = a, true
		}
	}
	delete(m.alarms, first)
	return first, ok
}

func (m *model) advance(watermark int64) {
	for {
		a, ok := m.first(func(a modelAlarm, _ int) bool { return a.timer != wallTimer && a.at <= watermark })
		if !ok {
			break
		}
		m.handle(a.key, a.at, m.watermark, fmt.Sprint("timer ", a.timer), timerSeed(a.key, a.timer, a.at, m.now))
	}
	m.watermark = watermark
}

func (m *model) wake(now time.Time) {
	m.now = now.Unix()
	for m.round++; ; {
		a, ok := m.first(func(a modelAlarm, round int) bool { return a.timer == wallTimer && a.at <= m.now && round != m.round })
		if !ok {
			break
		}
		m.handle(a.key, m.watermark, m.watermark, fmt.Sprint("timer ", a.timer), timerSeed(a.key, a.timer, m.watermark, m.now))
	}
	m.round++
	m.advance(m.watermark)
}
