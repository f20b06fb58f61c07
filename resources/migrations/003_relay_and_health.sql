CREATE TABLE consumers (
    name          {word} PRIMARY KEY,
    types         {text} NOT NULL,
    test          {int} NOT NULL,
    paused        {int} NOT NULL,
    failing_since {int},
    last_error    {text}
) {table};

-- A row for each message that a consumer has yet to get. It is written with the message, so no cursor can pass it,
-- and under its record's lock, so that seq orders each record's messages.
CREATE TABLE pending (
    seq        {serial},
    consumer   {word} NOT NULL,
    message    {int} NOT NULL,
    owner      {int} NOT NULL,
    created_at {int} NOT NULL,
    state      {word} NOT NULL,
    failures   {int} NOT NULL DEFAULT 0,
    attempts   {int} NOT NULL DEFAULT 0,
    failed_at  {int},
    next_at    {int},
    last_error {text}
) {table};
CREATE INDEX pending_by_state ON pending (consumer, state, seq);
CREATE INDEX pending_by_owner ON pending (owner, message);

CREATE TABLE sent (
    message    {int} NOT NULL,
    consumer   {word} NOT NULL,
    created_at {int} NOT NULL,
    sent_at    {int} NOT NULL,
    skipped    {int} NOT NULL,
    PRIMARY KEY (message, consumer)
) {clustered};
CREATE INDEX sent_by_time ON sent (consumer, sent_at);

-- Each sample is also folded into a coarse row, for the long views.
CREATE TABLE lag_samples (
    consumer   {word} NOT NULL,
    coarse     {int} NOT NULL,
    sampled_at {int} NOT NULL,
    covered    {int} NOT NULL,
    added      {int} NOT NULL,
    delivered  {int} NOT NULL,
    oldest     {int} NOT NULL,
    backlog    {int} NOT NULL,
    p50        {int} NOT NULL,
    p95        {int} NOT NULL,
    p99        {int} NOT NULL,
    PRIMARY KEY (consumer, coarse, sampled_at)
) {clustered};

-- How long each piece of work held its lease.
CREATE TABLE handling (
    id           {serial},
    ended_at     {int} NOT NULL,
    duration     {int} NOT NULL,
    lease_length {int} NOT NULL
) {table};

INSERT INTO counters (name, value) VALUES ('inbox_pruned_to', 0);
