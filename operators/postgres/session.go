package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tidemark/tidemark/operators/outage"
)

// The server's codes for the errors that get a remedy of their own.
const (
	featureNotSupported          = "0A000"
	protocolViolation            = "08P01"
	untranslatableCharacter      = "22P05"
	insufficientPrivilege        = "42501"
	configurationLimitExceeded   = "53400"
	programLimitExceeded         = "54000"
	objectNotInPrerequisiteState = "55000"
)

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == code
}

// session is a connection that is made again whenever it has been lost.
type session struct {
	server     *server
	connection *pgx.Conn
}

// begin overrides the settings of the role and the database that would stop a commit, or change
// what is read or kept. It ends the transaction of a node that has stalled, whose locks would
// hold up its successor. The time zone is left for the table's own defaults and triggers.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;
	SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3;
	SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) IS NOT NULL;
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`

// transact commits the work unless it fails. It returns an *outage.Error if another try may succeed.
func (s *session) transact(ctx context.Context, work func(pgx.Tx) error) error {
	if s.connection == nil {
		if err := s.connect(ctx); err != nil {
			return err
		}
	}
	begun := false
	err := pgx.BeginTxFunc(ctx, s.connection, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		begun = true
		return work(tx)
	})
	isStandby := !begun && hasCode(err, featureNotSupported)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err != nil && (isStandby || s.connection.IsClosed() || ok && isPassing(refusal)) {
		// The next connection may reach another server, such as a standby that was promoted.
		s.close()
		return &outage.Error{Cause: err}
	}
	return err
}

func (s *session) connect(ctx context.Context) error {
	config, err := s.server.config()
	if err != nil {
		return err
	}
	if s.connection, err = pgx.ConnectConfig(ctx, config); err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !isPassing(refusal) {
		return fmt.Errorf("%v refused the connection: %s; check the URL's user, password and database", s.server, refusal.Message)
	}
	// Each address and each TLS mode that was tried adds a line.
	text := err.Error()
	return &outage.Error{Cause: errors.New(strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:]))}
}

func (s *session) close() {
	if s.connection != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		// The socket is closed whether or not the server hears the goodbye.
		_ = s.connection.Close(ctx)
		s.connection = nil
	}
}

// isPassing covers broken connections, deadlocks, a server that is short of
// resources, stopping, starting or read-only, and statements that were cancelled.
func isPassing(refusal *pgconn.PgError) bool {
	return refusal.Code != protocolViolation && refusal.Code != configurationLimitExceeded && slices.ContainsFunc([]string{"08", "40", "53", "57", "25006", "25P03", "55P03"}, func(prefix string) bool {
		return strings.HasPrefix(refusal.Code, prefix)
	})
}

// refused words the server's refusal of something, and leaves other errors as they are.
func refused(err error, what, remedy string) error {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || isPassing(refusal) {
		return err
	}
	cause := refusal.Message
	if refusal.Detail != "" {
		cause += fmt.Sprintf(" (%.300s)", strings.TrimSuffix(refusal.Detail, "."))
	}
	return fmt.Errorf("PostgreSQL refused %s: %.600s; %s", what, cause, remedy)
}
