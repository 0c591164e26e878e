package checkpoint

import "google.golang.org/protobuf/proto"

// EncodeLogRecord gives a message of a coordinator's log the version and checksum of every stored file.
func EncodeLogRecord(message proto.Message) ([]byte, error) {
	return encodeFile(coordinatorKind, message)
}

// DecodeLogRecord reverses EncodeLogRecord. Its errors name the location.
func DecodeLogRecord(location string, data []byte, message proto.Message) error {
	return decodeOne(location, coordinatorKind, data, message)
}
