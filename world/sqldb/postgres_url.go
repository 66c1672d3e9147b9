package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const defaultConnectTimeout = 10 * time.Second

// errBadURL replaces the driver's parse errors, which quote parts of the URL and so could reveal
// the password.
var errBadURL = errors.New("want postgres://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with valid options and with any of @ / ? # % in the password percent-encoded")

// openPostgres implements [dialect.openPool].
func openPostgres(target string, _ bool) (pool *sql.DB, settings string, err error) {
	_, rest, _ := strings.Cut(target, "://")
	if hasUnescapedPassword(rest) {
		return nil, "", errBadURL
	}
	config, err := pgx.ParseConfig("postgres://" + rest)
	if err != nil || strings.Contains(config.Host, "@") {
		return nil, "", errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, defaultConnectTimeout)
	// This mode leaves no statement on the server. conn prepares statements itself where it can.
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec

	params := startupParams(config.RuntimeParams)
	if err := params.applyClientOptions(config); err != nil {
		return nil, "", err
	}
	params["application_name"] = cmp.Or(params["application_name"], params.take("fallback_application_name"), "ecsctl")
	params["client_encoding"] = cmp.Or(params["client_encoding"], "UTF8")
	settings = params.takeSettings()
	return stdlib.OpenDB(*config), settings, nil
}

var (
	// hostList matches hosts that have no port or a numeric one.
	hostList = regexp.MustCompile(`^((\[[^\]]*\]|[^:,\[]*)(:\d*)?(,|$))*$`)
	// pathAndOptions matches the end of a URL in which @ appears only in the values of options.
	pathAndOptions = regexp.MustCompile(`^[^?#@]*\?([a-z_]+=[^&#]*(&|$))+$`)
)

// hasUnescapedPassword reports whether a URL, given without its scheme, seems to have /, ? or #
// in its password. The driver would take parts of such a password for the host or the database.
func hasUnescapedPassword(url string) bool {
	end := strings.IndexAny(url, "/?#")
	if end < 0 || !strings.Contains(url[:end], ":") || !strings.Contains(url[end:], "@") {
		return false
	}
	hosts := url[strings.LastIndex(url[:end], "@")+1 : end]
	return !hostList.MatchString(hosts) || !pathAndOptions.MatchString(url[end:])
}

// startupParams holds the options of a URL that the driver does not know. It sends them to the
// server when it connects, and the server refuses any that is meant for the client.
type startupParams map[string]string

// take removes an option and returns its value.
func (p startupParams) take(name string) string {
	value := p[name]
	delete(p, name)
	return value
}

// takeNumber is like take, for an option that is a whole number.
func (p startupParams) takeNumber(name string, fallback int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(p.take(name), strconv.Itoa(fallback)))
	if err != nil {
		return 0, fmt.Errorf("the option %s must be a whole number", name)
	}
	return n, nil
}

// ignoredOptions are the options of libpq that only tune, so a connection is as safe without them.
var ignoredOptions = []string{"gsslib", "gssdelegation", "load_balance_hosts", "sslcompression", "tcp_user_timeout"}

// unsupportedOptions are the options of libpq that demand a protection which the driver lacks. Each
// comes with the values that demand nothing.
var unsupportedOptions = map[string][]string{
	"gssencmode":               {"disable", "prefer"},
	"requirepeer":              nil,
	"requiressl":               {"0"},
	"ssl_max_protocol_version": {"TLSv1.3"},
	"ssl_min_protocol_version": {"TLSv1", "TLSv1.1", "TLSv1.2"},
	"sslcrl":                   nil,
	"sslcrldir":                nil,
}

// applyClientOptions takes the options that libpq handles in the client, and applies them to config.
func (p startupParams) applyClientOptions(config *pgx.ConnConfig) error {
	for _, name := range ignoredOptions {
		delete(p, name)
	}
	for name, harmless := range unsupportedOptions {
		if value := p.take(name); value != "" && !slices.Contains(harmless, value) {
			return fmt.Errorf("ecsctl cannot give the protection that the option %s asks for", name)
		}
	}
	if address := p.take("hostaddr"); address != "" {
		if net.ParseIP(address) == nil {
			return errors.New("the option hostaddr must be one IP address")
		}
		if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network == "unix" {
			config.Host = address
		}
		config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{address}, nil }
	}
	return p.applyKeepAlives(config)
}

func (p startupParams) applyKeepAlives(config *pgx.ConnConfig) error {
	enabled, enabledErr := p.takeNumber("keepalives", 1)
	idle, idleErr := p.takeNumber("keepalives_idle", 0)
	interval, intervalErr := p.takeNumber("keepalives_interval", 0)
	count, countErr := p.takeNumber("keepalives_count", 0)

	dialer := &net.Dialer{
		Timeout:   config.ConnectTimeout,
		KeepAlive: -1, // This turns the probes off, unless KeepAliveConfig enables them.
		KeepAliveConfig: net.KeepAliveConfig{
			Enable:   enabled != 0,
			Idle:     time.Duration(idle) * time.Second,
			Interval: time.Duration(interval) * time.Second,
			Count:    count,
		},
	}
	config.DialFunc = dialer.DialContext
	return errors.Join(enabledErr, idleErr, intervalErr, countErr)
}

// schemaName matches one item of a search_path, quoted or not.
var schemaName = regexp.MustCompile(`"(?:[^"]|"")*"|[^,\s]+`)

// takeSettings takes the settings that ecsctl relies on, and returns the statements that make them
// for one transaction. A pooler refuses them at startup, and may change servers between transactions.
func (p startupParams) takeSettings() string {
	timeout := cmp.Or(p.take("lock_timeout"), strconv.FormatInt(lockTimeout.Milliseconds(), 10))
	settings := "SET LOCAL lock_timeout = " + quote(timeout)

	var schemas []string
	for _, name := range schemaName.FindAllString(p.take("search_path"), -1) {
		if len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			schemas = append(schemas, quote(strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)))
		} else {
			schemas = append(schemas, quote(strings.ToLower(name)))
		}
	}
	if schemas != nil {
		settings += "; SET LOCAL search_path = " + strings.Join(schemas, ", ")
	}
	return settings
}
