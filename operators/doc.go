// Package operators holds the built-in operators: a package for each family and each
// connector, and builtin, which lists them all. It is not part of the stable API.
//
// It may import runtime and what that may, and knows nothing of job files or the cluster.
package operators
