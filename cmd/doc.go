// Package cmd holds the plain binary, tidemark, and the packages behind its commands: cli,
// profile, and starter for init. They are not part of the stable API.
//
// They may import cluster, jobs, operators and what those may. Only the binary imports the root.
package cmd
