// Tidemark is a distributed event-time stream processor.
package main

import "github.com/tidemark/tidemark"

func main() { tidemark.Main() }
