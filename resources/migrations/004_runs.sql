ALTER TABLE requests ADD COLUMN details {bytes};

-- The state is that of core/recovery/run.h. The counts repeat what it holds, for lists and sums.
CREATE TABLE runs (
    id         {serial},
    created_at {int} NOT NULL,
    kind       {word} NOT NULL,
    actor      {word} NOT NULL,
    automatic  {int} NOT NULL,
    status     {word} NOT NULL,
    scope      {text} NOT NULL,
    reason     {text} NOT NULL,
    matched    {int} NOT NULL,
    changed    {int} NOT NULL,
    unchanged  {int} NOT NULL,
    skipped    {int} NOT NULL,
    failed     {int} NOT NULL,
    remaining  {int} NOT NULL,
    calls      {int} NOT NULL,
    state      {bytes} NOT NULL
) {table};
CREATE INDEX runs_by_time ON runs (created_at, id);
CREATE INDEX runs_by_status ON runs (status, id);

CREATE TABLE run_items (
    run       {int} NOT NULL,
    num       {int} NOT NULL,
    outcome   {word} NOT NULL,
    done      {int} NOT NULL,
    note      {text} NOT NULL,
    record_id {key},
    provider  {word},
    kind      {word},
    label     {text} NOT NULL,
    changes   {text} NOT NULL,
    messages  {text} NOT NULL,
    detail    {bytes} NOT NULL,
    PRIMARY KEY (run, num)
) {table};

-- Records as a preview's items so far would leave them, and a backfill's events until all have come.
CREATE TABLE run_states (
    run      {int} NOT NULL,
    resource {key} NOT NULL,
    state    {bytes} NOT NULL,
    PRIMARY KEY (run, resource)
) {table};

-- When the reconciler may next ask about a record that stays open.
CREATE TABLE reconciling (
    num     {int} PRIMARY KEY,
    tries   {int} NOT NULL,
    next_at {int} NOT NULL
) {table};

INSERT INTO counters (name, value) SELECT 'backfilled_stripe', value FROM counters WHERE name = 'created_at';
INSERT INTO counters (name, value) SELECT 'backfilled_apple', value FROM counters WHERE name = 'created_at';
INSERT INTO counters (name, value) SELECT 'backfilled_google', value FROM counters WHERE name = 'created_at';
