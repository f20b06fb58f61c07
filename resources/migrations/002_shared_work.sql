CREATE TABLE leases (
    resource     {key} PRIMARY KEY,
    holder       {text} NOT NULL,
    token        {int} NOT NULL,
    acquired_at  {int} NOT NULL,
    heartbeat_at {int} NOT NULL,
    expires_at   {int} NOT NULL
) {table};

CREATE TABLE takeovers (
    id         {serial},
    taken_at   {int} NOT NULL,
    resource   {key} NOT NULL,
    old_holder {text} NOT NULL,
    new_holder {text} NOT NULL,
    expired_at {int} NOT NULL
) {table};
CREATE INDEX takeovers_by_time ON takeovers (taken_at, id);

-- Stored deliveries that wait for a lease to end or, with for_lookup, for the provider's answer.
CREATE TABLE deferred (
    delivery   {int} PRIMARY KEY,
    resource   {key} NOT NULL,
    for_lookup {int} NOT NULL,
    announce   {int} NOT NULL
) {table};
CREATE INDEX deferred_by_resource ON deferred (resource);

CREATE TABLE lookups (
    id         {serial},
    resource   {key} NOT NULL UNIQUE,
    provider   {word} NOT NULL,
    due_at     {int} NOT NULL,
    attempts   {int} NOT NULL,
    announce   {int} NOT NULL,
    last_error {text}
) {table};
CREATE INDEX lookups_by_time ON lookups (provider, due_at);

CREATE TABLE conflicts (
    id               {serial},
    met_at           {int} NOT NULL,
    record_id        {key} NOT NULL,
    provider         {word} NOT NULL,
    kind             {word} NOT NULL,
    expected_version {int} NOT NULL,
    found_version    {int},
    loser            {text} NOT NULL,
    winner           {text},
    outcome          {word} NOT NULL
) {table};
CREATE INDEX conflicts_by_time ON conflicts (met_at, id);

-- An operator may insert only the columns from action to reason, so the actor is always their own login.
CREATE TABLE requests (
    id      {serial},
    actor   {word} NOT NULL DEFAULT {login},
    action  {word} NOT NULL,
    target  {key} NOT NULL,
    token   {int} NOT NULL,
    reason  {text} NOT NULL,
    done    {int},
    outcome {text}
) {table};
CREATE INDEX requests_by_state ON requests (done, id);

CREATE TABLE audit (
    id       {serial},
    acted_at {int} NOT NULL,
    actor    {word} NOT NULL,
    action   {word} NOT NULL,
    target   {key} NOT NULL,
    reason   {text} NOT NULL,
    outcome  {text} NOT NULL
) {table};
CREATE INDEX audit_by_time ON audit (acted_at, id);
[sqlite] CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
[sqlite] CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
[postgresql] CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''the audit trail is append-only''; END';
[postgresql] CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION audit_refuse();
[mysql] CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'the audit trail is append-only';
[mysql] CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'the audit trail is append-only';

CREATE TABLE notes (
    id         {serial},
    actor      {word} NOT NULL DEFAULT {login},
    target     {key} NOT NULL,
    written_at {int} NOT NULL,
    kind       {word} NOT NULL,
    body       {text} NOT NULL
) {table};
CREATE INDEX notes_by_target ON notes (target);
