// Package format1 is the migration of operators' state from storage format 1, in which
// each checkpoint had whole tables. It turns those into rows of the state store's.
package format1
