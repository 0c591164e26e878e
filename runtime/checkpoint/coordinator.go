package checkpoint

import "google.golang.org/protobuf/proto"

// SealForCoordinator gives a message of a coordinator's log the version and checksum of every stored file.
func SealForCoordinator(message proto.Message) ([]byte, error) { return seal(coordinatorKind, message) }

// UnsealForCoordinator reverses SealForCoordinator. Its errors name the location.
func UnsealForCoordinator(location string, data []byte, message proto.Message) error {
	return unsealOne(location, coordinatorKind, data, message)
}
